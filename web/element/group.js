// Viewers with the same `group` share their camera with its projection, their time and, if asked, their run.

/** @import { Datasets } from "./datasets.js" */
/** @import { Driver } from "./driver.js" */
/** @import { Scene } from "../types.js" */

/** @typedef {"camera" | "time" | "run"} Topic */
/** @typedef {{ members: Set<Membership>, state: Partial<Record<Topic, string>> }} Group */

/** @type {Map<string, Group>} */
const groups = new Map();

export class Membership {
  #element;
  #driver;
  #datasets;
  #name = "";
  /** @type {Topic[]} */
  #topics = [];
  /** What this viewer had when it last spoke or listened. @type {Group["state"]} */
  #known = {};

  /** @param {Element} element @param {Driver} driver @param {Datasets} datasets @param {AbortSignal} signal */
  constructor(element, driver, datasets, signal) {
    this.#element = element;
    this.#driver = driver;
    this.#datasets = datasets;
    signal.addEventListener("abort", () => this.#leave());
  }

  /** Follows the element's attributes. A newcomer takes what the group has. */
  join() {
    const name = this.#element.getAttribute("group") ?? "";
    const asked = (this.#element.getAttribute("sync") ?? "camera time").split(/\s+/);
    const topics = /** @type {Topic[]} */ (
      ["run", "camera", "time"].filter((topic) => asked.includes(topic))
    );
    if (name === this.#name && `${topics}` === `${this.#topics}`) return;
    this.#leave();
    [this.#name, this.#topics, this.#known] = [name, topics, {}];
    if (!name) return;
    const group = groups.get(name) ?? { members: new Set(), state: {} };
    groups.set(name, group);
    group.members.add(this);
    this.#take(group.state);
  }

  /** What a host's scene leaves out stays the group's. @param {Scene} scene @returns {Scene} */
  fill(scene) {
    const { state } = groups.get(this.#name) ?? {};
    const given = { run: true, camera: scene.camera, time: scene.time || scene.latest };
    const parts = this.#topics
      .filter((topic) => !given[topic])
      .map((topic) => JSON.parse(state?.[topic] ?? "{}"));
    return Object.assign({ ...scene }, ...parts);
  }

  /** Passes on what has changed here. */
  share() {
    const group = groups.get(this.#name);
    if (!group || !this.#driver.isOpen) return;
    const own = this.#state();
    const changed = this.#topics.filter((topic) => own[topic] && own[topic] !== this.#known[topic]);
    this.#known = own;
    const news = Object.fromEntries(changed.map((topic) => [topic, own[topic]]));
    Object.assign(group.state, news);
    for (const other of group.members) if (other !== this) other.#take(news, this.#driver);
  }

  /** Viewers that follow the latest each find their own time. */
  #state() {
    const { camera = {}, projection, centre = null, time, latest } = this.#driver.scene;
    return {
      run: this.#datasets.url,
      camera: Object.keys(camera).length ? JSON.stringify({ camera, projection, centre }) : undefined,
      time: latest || time ? JSON.stringify(latest ? { latest } : { time, latest: false }) : undefined,
    };
  }

  /** @param {Group["state"]} news @param {Driver} [from] */
  #take(news, from) {
    if (!this.#driver.isOpen) return;
    const own = this.#state();
    const topics = this.#topics.filter((topic) => news[topic] && news[topic] !== own[topic]);
    if (!topics.length) return;
    if (topics.includes("run")) this.#datasets.joinRun(String(news.run));
    /** @type {Scene[]} */
    const parts = topics.filter((topic) => topic !== "run").map((topic) => JSON.parse(String(news[topic])));
    this.#driver.setScene(Object.assign(this.#driver.scene, ...parts), "api", false);
    if (from?.source === "user") this.#datasets.pin();
    if (from?.hurried) this.#driver.hurry();
    this.#known = this.#state();
  }

  #leave() {
    const group = groups.get(this.#name);
    if (group?.members.delete(this) && !group.members.size) groups.delete(this.#name);
  }
}
