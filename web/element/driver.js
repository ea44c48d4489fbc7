// A viewer as the element and its controls use it.
//
// The scene is edited here, at once. Changes go to the engine in numbered batches, and it answers with
// the scene's defaults, its status and each frame. An answer to an earlier scene does not replace a later one.

/** @import { Engine } from "../worker/engine.js" */
/** @import { Changes, Gesture, Histogram, Layer, Manifest, News, Problem, Scene, Screen, Shown, Source, Status, ViewerEvents, Wanted, Watch } from "../types.js" */
import { codedError, glue, withCode } from "../glue.js";
import { Loader } from "../network/loader.js";
import { nextTask } from "../promises.js";
import { expose, transfer, wrap } from "../workers.js";

/** A wheel or a key has no release; its gesture ends after this pause. */
const GESTURE_PAUSE_MS = 200;
/** The frame of a `redraw()` stays for this long, so that the next one need not wait for a better picture of this. */
const REDRAW_STAYS_MS = 2000;

/**
 * @typedef {object} Hooks
 * @property {import("../strings.js").Strings} text
 * @property {(status: Status) => Problem[]} notices Beyond those of the engine.
 * @property {<Name extends keyof ViewerEvents>(name: Name, detail: ViewerEvents[Name]) => void} emit
 */

export class Driver {
  status = /** @type {Status} */ (
    /** @type {Partial<Status>} */ ({ state: "loading", notices: [], layers: [] })
  );
  /** What the last frame shows. @type {Shown | undefined} */
  shown;
  /** The flat section, in the plot that is watched. @type {News["section"]} */
  section;
  /** What the controls have asked for since they were last drawn. @type {Watch} */
  watch = { histograms: {}, datasets: [] };
  /** Whether the scene has been set or changed. */
  edited = false;
  /** Who changed it last. @type {Source} */
  source = "api";
  /** Whether a gesture lasts. */
  hurried = false;
  /** While a loop plays, how many tiers coarser its data are. @type {number | undefined} */
  loop;
  /** How often what had failed was tried again. */
  retries = 0;
  onChange = () => {};
  onUserEdit = () => {};
  /** @type {(error: Problem) => void} */
  onCrash = () => {};
  /** Sends the host an event. */
  emit;

  /** What the engine calls. */
  listener = {
    hear: (/** @type {News} */ news) => this.#guard(() => this.#hear(news)),
    serve: (/** @type {string[]} */ cancelled, /** @type {Wanted[]} */ wanted) =>
      this.#loader.serve(cancelled, wanted),
    crash: (/** @type {Problem} */ problem) => this.#guard(() => Promise.reject(withCode(problem))),
  };

  #canvas;
  #hooks;
  #editor;
  /** The editor's scene without its defaults and with them, as JSON. They outlast a crash. @type {string[]} */
  #scenes;
  #loader;
  #port;
  /** @type {import("comlink").Remote<Engine>} */
  #engine;
  /** Why it has ended. @type {Problem | undefined} */
  #end;
  /** Those that have yet to be sent, and all that stand. @type {[Partial<Changes>, Partial<Changes>]} */
  #changes = [{}, {}];
  /** Of the latest changes, of the last that changed the scene, of those that the status answers, and of the last frame. */
  #serials = { latest: 0, scene: 0, heard: -1, drawn: -1 };
  /** The engine's own. @type {Problem[]} */
  #notices = [];
  /** Without `holds`, a question to the engine. @type {Set<{ holds?(): unknown, serial: number, resolve(value?: any): void, reject(error: Error): void }>} */
  #waiters = new Set();
  /** By URL, and the viewer's own by none. @type {Map<string | undefined, Manifest>} */
  #manifests = new Map();
  #isStale = false;
  #isHeld = false;
  #gestureEnd = 0;
  /** How often a quality has been asked for. */
  #askings = 0;

  /**
   * @param {import("../runtime.js").Thread} thread
   * @param {HTMLCanvasElement} canvas
   * @param {string} src
   * @param {Screen} screen
   * @param {Hooks & import("../network/loader.js").Network} hooks
   */
  constructor({ open }, canvas, src, screen, hooks) {
    const { port1, port2 } = new MessageChannel();
    const prefetch = !Reflect.get(navigator, "connection")?.saveData;
    const { width, height } = window.screen;
    const isPhone = matchMedia("(pointer: coarse)").matches && Math.min(width, height) < 600;
    this.#canvas = canvas;
    this.#hooks = hooks;
    this.emit = hooks.emit;
    this.#port = port1;
    this.#editor = new glue.Editor(src);
    this.#scenes = this.#readScenes();
    this.#engine = wrap(port1);
    this.#loader = new Loader(this, hooks);
    expose(this.listener, port1);
    open(transfer(port2, [port2]), { src, screen, prefetch, isPhone }).catch(this.listener.crash);
    this.change({ screen });
  }

  close() {
    if (this.isOpen) this.#editor.free();
    this.#finish({ code: "closed", message: this.#hooks.text.closed });
    // Its pixels would stay until it is collected.
    this.#canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(null);
  }

  get isOpen() {
    return !this.#end;
  }

  /** Throws once the driver has ended. */
  get editor() {
    if (this.#end) throw codedError(this.#end.code, this.#end.message);
    return this.#editor;
  }

  /** It has all changes by the time that it is called. */
  get engine() {
    this.#flush();
    return this.#engine;
  }

  /** Whether the scene has the defaults that the data at hand allow. */
  get isResolved() {
    return this.#serials.heard >= this.#serials.scene;
  }

  /** @returns {Scene} */
  get scene() {
    return JSON.parse(this.#scenes[1]);
  }

  /** The user's change. To choose a time is to stop following the latest. */
  set scene(scene) {
    const before = this.scene;
    const leavesLatest = before.latest && scene.time !== before.time;
    this.setScene(leavesLatest ? { ...scene, latest: false } : scene, "user");
  }

  /** @param {Scene} scene @param {Source} source @param {boolean} isEdit Whether somebody asked for it here. */
  setScene(scene, source, isEdit = true) {
    this.#edit(() => this.editor.set_scene(JSON.stringify(scene)), source, isEdit);
  }

  /** The scene without its defaults. @returns {Scene} */
  get choice() {
    return JSON.parse(this.#scenes[0]);
  }

  set choice(scene) {
    this.#edit(() => this.editor.set_choice(JSON.stringify(scene)), "api", false);
  }

  /** @param {Gesture} gesture */
  moveCamera(gesture) {
    const { size: [width, height] = [1, 1], covered_right = 0 } = this.#changes[1].screen ?? {};
    const move = () => this.editor.move_camera(JSON.stringify(gesture), width, height, covered_right);
    this.#edit(move, "user", true);
    this.hurry();
  }

  /** Goes on with another run. @param {string} url */
  setSource(url) {
    this.editor.set_source(url);
    this.#manifests.clear();
    this.status = { ...this.status, runs: [], opening_time: null, newest_scan: null };
    this.#retry({ source: url });
    this.#serials.scene = this.#serials.latest;
  }

  /** As `Loader.renew`. */
  async renew() {
    const outcome = await this.#loader.renew();
    if (outcome.hasChanged) this.source = "api";
    if (outcome.hasChanged) this.#retry();
    return outcome;
  }

  retry() {
    this.retries++;
    this.#retry();
  }

  /** @returns {Manifest | null} */
  get manifest() {
    return this.manifestOf();
  }

  /** Of any dataset: null while it loads. Throws if it cannot be read. @param {string} [url] @returns {Manifest | null} */
  manifestOf(url) {
    const manifest = this.#manifests.get(url) ?? JSON.parse(this.editor.manifest(url) ?? "null");
    if (manifest) this.#manifests.set(url, manifest);
    else if (url) this.watch.datasets.push(url);
    return manifest;
  }

  /** Of its values in the vertical range: undefined until its data are at hand. @param {Partial<Layer>} layer @returns {Histogram | null | undefined} */
  histogram(layer) {
    const key = JSON.stringify(layer);
    this.watch.histograms[key] = layer;
    return this.status.histograms[key];
  }

  /** Trades resolution for speed until the gesture ends. */
  hurry() {
    this.#setHurried(true);
    clearTimeout(this.#gestureEnd);
    this.#gestureEnd = setTimeout(() => this.#isHeld || this.#setHurried(false), GESTURE_PAUSE_MS);
  }

  /** A gesture lasts while a pointer is held, and until its last move has been answered. @param {boolean} isHeld */
  async hold(isHeld) {
    const isReleased = this.#isHeld && !isHeld;
    this.#isHeld = isHeld;
    if (isReleased && this.#waiters.size) await this.answered();
    if (isReleased && !this.#isHeld) this.#setHurried(false);
  }

  /** Sends the engine what is new of these states, and all `events`. @param {Partial<Changes>} states @param {Partial<Changes>} [events] */
  change(states, events = {}) {
    const [unsent, standing] = this.#changes;
    const isNew = (/** @type {[string, unknown]} */ [name, value]) =>
      JSON.stringify(value) !== JSON.stringify(Reflect.get(standing, name));
    const news = { ...Object.fromEntries(Object.entries(states).filter(isNew)), ...events };
    if (!Object.keys(news).length) return;
    if (!unsent.serial) queueMicrotask(() => this.#flush());
    Object.assign(unsent, news, { serial: unsent.serial ?? ++this.#serials.latest });
    Object.assign(standing, states);
  }

  /** Has the controls drawn again. */
  refresh = () => {
    if (!this.#isStale) nextTask().then(() => this.#guard(() => this.#isStale && this.#update()));
    this.#isStale = true;
  };

  /** Rejects if the viewer fails first. @param {() => unknown} holds @returns {Promise<void>} */
  until(holds) {
    return new Promise((resolve, reject) => {
      // Always a new batch, so that the engine's earlier answers come first.
      this.change({ isAwaited: true }, { isAwaited: true });
      this.#waiters.add({ holds, serial: this.#serials.latest, resolve, reject });
      if (this.#end) this.#answerWaiters();
    });
  }

  /** Rejects if the driver ends first. @template T @param {(engine: Driver["engine"]) => Promise<T>} call @returns {Promise<T>} */
  ask(call) {
    return new Promise((resolve, reject) => {
      const waiter = { serial: Infinity, resolve, reject };
      this.#waiters.add(waiter);
      if (this.#end) return this.#answerWaiters();
      call(this.engine)
        .then(resolve, reject)
        .finally(() => this.#waiters.delete(waiter));
    });
  }

  /** Resolves after the engine's answers to all that needs no data. */
  answered() {
    return this.ask((engine) => engine.echo()).catch(() => {});
  }

  settled() {
    return this.#drawAt("smooth", this.#isSettled, 0);
  }

  /** @param {boolean} isMoving */
  redraw(isMoving) {
    this.#setHurried(false);
    this.change({}, { redraw: true });
    const { latest } = this.#serials;
    if (isMoving) return this.#drawAt({ dragged: 1 }, () => this.#serials.drawn >= latest, REDRAW_STAYS_MS);
    return this.#drawAt("exact", this.#isSettled, REDRAW_STAYS_MS);
  }

  /** @param {Driver["loop"]} loop */
  setLoop(loop) {
    this.loop = loop;
    this.change({ loop });
  }

  #isSettled = () => this.status.state === "settled" && this.#serials.heard === this.#serials.latest;

  /** Until that `holds` and so many `ms` more, or until another is asked for. @param {Changes["asked"]} asked @param {() => boolean} holds @param {number} ms */
  #drawAt(asked, holds, ms) {
    const own = ++this.#askings;
    this.change({ asked });
    const release = () => own === this.#askings && this.change({ asked: undefined });
    return this.until(holds).finally(() => setTimeout(release, ms));
  }

  #readScenes() {
    return [this.#editor.choice(), this.#editor.scene()];
  }

  /** @param {() => void} edit @param {Source} source @param {boolean} isEdit */
  #edit(edit, source, isEdit) {
    const before = `${this.#scenes}`;
    edit();
    this.#scenes = this.#readScenes();
    this.source = source;
    this.edited ||= isEdit;
    if (source === "user") this.onUserEdit();
    if (`${this.#scenes}` === before) return this.refresh();
    this.change({}, { scenes: [this.choice, this.scene] });
    this.#serials.scene = this.#serials.latest;
    if (this.status.state === "settled") this.status = { ...this.status, state: "loading" };
  }

  /** @param {Partial<Changes>} [events] They go with it. */
  #retry(events) {
    this.#loader.forgetFailures();
    this.change({}, { ...events, retry: true });
  }

  /** @param {boolean} isDragging */
  #setHurried(isDragging) {
    this.hurried = isDragging && this.isOpen;
    this.change({ isDragging });
  }

  #flush() {
    const [unsent] = this.#changes;
    if (unsent.serial) this.#engine.apply(/** @type {Changes} */ (unsent));
    this.#changes[0] = {};
  }

  /** @param {News} news */
  #hear({ serial, resolution, snapshot, device, frame, section, isInterrupted }) {
    const isCurrent = serial >= this.#serials.scene;
    if (this.#editor.adopt(resolution, isCurrent)) this.#manifests.clear();
    this.#scenes = this.#readScenes();
    if (isInterrupted) this.status = { ...this.status, state: "loading", is_loaded: false };
    if (!snapshot) return isInterrupted && this.#update();
    this.#serials.heard = serial;
    this.status = JSON.parse(snapshot);
    if (!isCurrent && this.status.state === "settled") this.status.state = "loading";
    this.section = section ?? this.section;
    if (frame) this.#serials.drawn = serial;
    if (frame) this.#show(frame);
    const { text } = this.#hooks;
    const reduction = device === "lowered" ? text.lowered : this.shown?.isCoarse && text.tooManyPixels;
    this.#notices = this.status.notices;
    if (reduction) this.#notices.push({ code: "reduced_detail", message: reduction });
    else if (device) this.#notices.push({ code: "device_replaced", message: text.deviceReplaced });
    this.#update();
  }

  /** @param {NonNullable<News["frame"]>} frame */
  #show({ bitmap, manifest, isCoarse }) {
    const [canvas, { width, height }] = [this.#canvas, bitmap];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
    this.shown = {
      ...this.status,
      isCoarse,
      manifest: manifest ? JSON.parse(manifest) : this.shown?.manifest,
    };
  }

  #update() {
    this.#isStale = false;
    if (this.#serials.heard < 0) return;
    this.status.notices = [...this.#notices, ...this.#hooks.notices(this.status)];
    this.watch = { histograms: {}, datasets: [] };
    this.onChange();
    this.change({ watch: structuredClone(this.watch) });
    this.#answerWaiters();
  }

  #answerWaiters() {
    for (const waiter of this.#waiters) {
      if (!this.#end && waiter.serial > this.#serials.heard) continue;
      const error = this.#end ?? (this.isResolved && this.status.error);
      if (error) waiter.reject(codedError(error.code, error.message));
      else if (waiter.holds?.()) waiter.resolve();
      else continue;
      this.#waiters.delete(waiter);
    }
    // Whoever was answered may wait again at once, and the GPU must not have turned to later times.
    const relax = () => this.change({ isAwaited: [...this.#waiters].some(({ holds }) => holds) });
    if (this.#changes[1].isAwaited) nextTask().then(relax);
  }

  /** After a fault nothing more will come, and no promise may be left waiting for it. @param {() => unknown} action */
  async #guard(action) {
    try {
      if (this.isOpen) await action();
    } catch (thrown) {
      this.#finish(withCode(thrown));
      this.onCrash(withCode(thrown));
      reportError(thrown);
    }
  }

  /** @param {Problem} reason */
  #finish(reason) {
    if (this.#end) return;
    [this.#end, this.hurried] = [reason, false];
    this.#loader.close();
    this.#engine.close();
    this.#port.close();
    this.#answerWaiters();
  }
}
