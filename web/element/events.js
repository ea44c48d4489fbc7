// Tells the host what has happened.

/** @import { Driver } from "./driver.js" */
/** @import { Problem, Status, ViewerEvents } from "../types.js" */

/** @param {Status} status */
export const problemsOf = ({ error, notices, layers }) =>
  [error, ...notices, ...layers.map(({ problem }) => problem)].filter((problem) => !!problem);

export class Announcer {
  #target;
  #scene = "";
  #pending = 0;
  #isSettled = false;
  /** Those that last are told once. @type {Set<string>} */
  #problems = new Set();

  /** @param {EventTarget} target */
  constructor(target) {
    this.#target = target;
  }

  /**
   * Listeners may do anything to the viewer, so they run only once it has finished its step.
   * @template {keyof ViewerEvents} Name
   * @param {Name} name
   * @param {ViewerEvents[Name]} detail
   */
  emit(name, detail) {
    queueMicrotask(() => this.#target.dispatchEvent(new CustomEvent(name, { detail })));
  }

  /** @param {Problem} problem @param {boolean} fatal */
  complain({ code, message }, fatal) {
    this.emit("error", { code, message, fatal });
  }

  /** @param {Driver} driver */
  follow(driver) {
    const { status, scene, source } = driver;
    const json = JSON.stringify(scene);
    const isNewScene = json !== this.#scene && !!scene.layers && (driver.isResolved || driver.hurried);
    if (isNewScene) {
      this.#scene = json;
      this.emit("scenechange", { scene, source });
    }

    const known = this.#problems;
    this.#problems = new Set(status.state === "loading" ? known : []);
    for (const problem of problemsOf(status)) {
      if (!known.has(problem.message) && !this.#problems.has(problem.message))
        this.complain(problem, problem === status.error);
      this.#problems.add(problem.message);
    }

    // What is fetched at rest is for later times.
    const isSettled = status.state === "settled";
    const pending = status.state === "loading" ? status.pending : 0;
    if (pending !== this.#pending) this.emit("progress", { pending });
    const { time, run, full_resolution, layers } = status;
    if (isSettled && (isNewScene || !this.#isSettled))
      this.emit("settled", { time, run, full_resolution, ranges: layers.map(({ range }) => range) });
    [this.#pending, this.#isSettled] = [pending, isSettled];
  }

  reset() {
    [this.#pending, this.#isSettled] = [0, false];
    this.#problems.clear();
  }
}
