// Changes of the scene that the user can take back.

/** @import { Driver } from "../element/driver.js" */
/** @import { Draft, Gesture, Scene } from "../types.js" */

const MOST_STEPS = 100;

/**
 * The scene to go to. A loop and new scans move the time too, so only a step that chose it takes it back.
 * @typedef {{ scene: Scene, movesTime: boolean }} Step
 */

export class History {
  /** @type {Step[]} */
  past = [];
  /** @type {Step[]} */
  future = [];
  #driver;
  /** Whether the gesture that lasts already has its step. */
  #isStepOpen = false;

  /** @param {Driver} driver */
  constructor(driver) {
    this.#driver = driver;
  }

  /** Throws if the result is no valid scene. @param {(scene: Draft) => unknown} change */
  edit(change, isDragged = false) {
    const before = this.#driver.scene;
    const scene = /** @type {Draft} */ ({ layers: [], ...structuredClone(before) });
    change(scene);
    this.#driver.scene = scene;
    this.#keep(before, isDragged && this.#driver.hurried);
    if (isDragged) this.#driver.hurry();
  }

  /** @param {Gesture} gesture */
  moveCamera(gesture) {
    const [before, isContinued] = [this.#driver.scene, this.#driver.hurried];
    this.#driver.moveCamera(gesture);
    this.#keep(before, isContinued);
  }

  undo = () => this.#travel(this.past, this.future);
  redo = () => this.#travel(this.future, this.past);

  /** @param {Step[]} from @param {Step[]} to */
  #travel(from, to) {
    const [step, now] = [from.pop(), this.#driver.scene];
    if (!step) return;
    to.push({ ...step, scene: now });
    this.#driver.scene = step.movesTime ? step.scene : { ...step.scene, time: now.time, latest: now.latest };
    this.#isStepOpen = false;
  }

  /** @param {Scene} before @param {boolean} isContinued */
  #keep(before, isContinued) {
    this.#isStepOpen &&= isContinued;
    const now = this.#driver.scene;
    if (JSON.stringify(before) === JSON.stringify(now)) return;
    const step = (this.#isStepOpen && this.past.pop()) || { scene: before, movesTime: false };
    step.movesTime ||= before.time !== now.time || before.latest !== now.latest;
    this.past = [...this.past.slice(1 - MOST_STEPS), step];
    this.future = [];
    this.#isStepOpen = true;
  }
}
