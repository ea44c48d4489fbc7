// The element's attributes and members.

import { codedError } from "../glue.js";
import { MEMBERS } from "../protocol.js";
import { speak } from "../strings.js";
/** @import { Overlay, GeoJson, Layer, Palettes, Place, RequestHook, Scene } from "../types.js" */
/** @import { ViewerMembers } from "../skybrick.js" */
import { Lifecycle } from "./lifecycle.js";
import { pickAt, valueAt } from "./queries.js";
import { showStep } from "./story.js";

const SOURCE_ATTRIBUTES = ["src", "catalogue", "series"];

/** A server has no elements, but may import this. */
const Base = globalThis.HTMLElement ?? Object;

/** @param {unknown} table */
const spelled = (table) =>
  JSON.stringify(table, (_, value) => (value instanceof Function ? `${value}` : value));

/** @implements {ViewerMembers} */
export class SkybrickViewer extends Base {
  static observedAttributes = [
    ...SOURCE_ATTRIBUTES,
    ..."memory-mb theme hide lang group sync overlay borders tiles tiles-credit default-scene story-class".split(
      " ",
    ),
  ];

  #life = new Lifecycle(this);
  /** @type {Palettes} */
  #palettes = {};
  /** @type {RequestHook | undefined} */
  #request;

  constructor() {
    super();
    // A host may have set them before this class was defined.
    for (const name of ["request", ...MEMBERS].filter((name) => Object.hasOwn(this, name))) {
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      queueMicrotask(() => Reflect.set(this, name, value));
    }
  }

  connectedCallback() {
    this.#life.start();
  }

  disconnectedCallback() {
    this.#life.stop();
  }

  /** @param {string} name @param {string | null} before @param {string | null} now */
  attributeChangedCallback(name, before, now) {
    if (before === now) return;
    if (SOURCE_ATTRIBUTES.includes(name)) {
      this.#life.startOver();
    } else if (name === "overlay") {
      this.overlays = now ? [{ data: now }] : [];
    } else if (name === "borders") {
      this.borders = now;
    } else if (name === "default-scene") {
      if (now) this.scene = JSON.parse(now);
    } else if (name === "tiles") {
      this.#life.running?.drape.update(this.tiles);
      this.#life.running?.driver.refresh();
    } else if (name === "lang") {
      this.#life.followLanguage();
    } else {
      this.#life.running?.surroundings.fit();
      this.#life.running?.group.join();
      this.#life.running?.driver.refresh();
    }
  }

  get src() {
    return this.getAttribute("src") ?? "";
  }

  set src(url) {
    this.setAttribute("src", url ?? "");
  }

  get catalogue() {
    return this.getAttribute("catalogue") ?? "";
  }

  set catalogue(url) {
    this.setAttribute("catalogue", url ?? "");
  }

  get catalogueEntries() {
    return this.#life.datasets.entries;
  }

  get datasetUrl() {
    return this.#life.datasets.url;
  }

  set datasetUrl(url) {
    this.#life.choose(url, "api");
  }

  get ready() {
    return this.#life.ready.promise;
  }

  /** @returns {Scene} */
  get scene() {
    return this.#life.scene;
  }

  set scene(scene) {
    if (!scene || typeof scene !== "object" || Array.isArray(scene))
      throw codedError("bad_scene", this.#life.table.notAScene);
    this.#life.scene = scene;
  }

  get palettes() {
    return this.#palettes;
  }

  set palettes(palettes) {
    this.#palettes = palettes ?? {};
    this.#life.running?.driver.refresh();
  }

  /** @returns {Overlay[]} */
  get overlays() {
    return this.#life.overlays.drawings;
  }

  set overlays(overlays) {
    this.#life.overlays.set(overlays ?? [], this.borders, this.#life.table);
  }

  /** @returns {GeoJson | string | null} */
  get borders() {
    return this.#life.overlays.borders;
  }

  set borders(borders) {
    this.#life.overlays.set(this.overlays, borders ?? null, this.#life.table);
  }

  get tiles() {
    return this.getAttribute("tiles") ?? "";
  }

  set tiles(template) {
    this.setAttribute("tiles", template ?? "");
  }

  get tilesCredit() {
    return this.getAttribute("tiles-credit") ?? "";
  }

  set tilesCredit(credit) {
    this.setAttribute("tiles-credit", credit ?? "");
  }

  get strings() {
    return this.#life.ownStrings;
  }

  set strings(table) {
    const isNew = spelled(table) !== spelled(this.#life.ownStrings);
    this.#life.ownStrings = table;
    if (isNew) this.#life.restart();
  }

  get request() {
    return this.#request;
  }

  set request(hook) {
    const isFirst = !this.#request;
    this.#request = hook;
    if (isFirst && hook && this.#life.hasFailed) this.#life.retry();
  }

  get pageUrl() {
    return this.#life.address.pageUrl;
  }

  set pageUrl(url) {
    this.#life.address.pageUrl = url ?? "";
  }

  /** @returns {Promise<void>} */
  async settled() {
    const driver = await this.#fittedDriver();
    await this.#life.overlays.loaded;
    await driver.settled();
    const drape = this.#life.running?.drape;
    const edition = drape?.edition;
    await drape?.loaded;
    if (edition !== drape?.edition) return this.settled();
    // A panel that comes after the picture may take room from it.
    const loading = this.#life.running?.page.lazy.loading ?? new Set();
    if (loading.size) await Promise.all(loading).then(() => this.settled());
  }

  /** @param {{ quality?: "moving" | "full" }} [options] */
  async redraw({ quality = "full" } = {}) {
    if (!["moving", "full"].includes(quality)) throw new TypeError('quality must be "moving" or "full"');
    // At once, or a scene that was just set would get a frame of its own first.
    const { running } = this.#life;
    running?.surroundings.fit();
    await (running?.driver ?? (await this.#fittedDriver())).redraw(quality === "moving");
  }

  /** @param {number} x @param {number} y */
  async pick(x, y) {
    return pickAt(await this.#fittedDriver(), x, y);
  }

  /** @param {string | Partial<Layer>} variable @param {Place} place */
  async probe(variable, place) {
    const layer = typeof variable === "object" ? variable : { variable: String(variable) };
    return valueAt(await this.#fittedDriver(), layer, place);
  }

  async variables() {
    const { variables } = await this.#manifest();
    return variables.map(({ index, ...variable }) => variable);
  }

  async times() {
    return [...(await this.#manifest()).times];
  }

  async members() {
    return [...(await this.#manifest()).members];
  }

  async screenshot() {
    await this.settled();
    speak(this.#life.table);
    if (!this.#life.running) throw codedError("closed", this.#life.table.closed);
    return this.#life.running.page.screenshot();
  }

  /** @param {number} step */
  async showStep(step) {
    return showStep(await this.#fittedDriver(), step, "api");
  }

  async checkForUpdates() {
    await this.#life.started.promise;
    await this.#life.datasets.check();
  }

  /** @param {{ latest?: boolean }} [options] */
  link({ latest } = {}) {
    if (!this.#life.running) throw codedError("not_ready", this.#life.table.notReady);
    const { scene } = this.#life.running.driver;
    return this.#life.linkTo({ ...scene, latest: latest ?? scene.latest });
  }

  /** @param {string} url */
  openLink(url) {
    this.#life.openLink(url);
  }

  async #manifest() {
    const driver = await this.#fittedDriver();
    if (!driver.manifest) await driver.until(() => driver.manifest);
    return /** @type {import("../types.js").Manifest} */ (driver.manifest);
  }

  /** Observers report a new size only with the next frame, which an answer must not precede. */
  async #fittedDriver() {
    const driver = await this.#life.started.promise;
    this.#life.running?.surroundings.fit();
    return driver;
  }
}
