// Drives the Rust viewer: update, fetch, draw. src/offscreen.rs is its native twin.
//
// Changes only mark the viewer stale. They are taken up together, and not while the GPU is at work,
// so that a slow GPU skips the steps of a drag and does not queue them.

/** @import { Gpu } from "./skybrick-viewer.js" */
/** @import { Gesture, Histogram, Hit, Label, Layer, Manifest, Pair, Place, Problem, Scene, Screen, Shown, Source, Status, ViewerEvents } from "./types.js" */
import { MemoryShare } from "./budget.js";
import { Lease } from "./device.js";
import { problemsOf } from "./events.js";
import { Loader } from "./loader.js";
import { Pace } from "./pace.js";
import { histogramOf, valueAt, withColorValue } from "./queries.js";
import { codedError, glue, withCode } from "./runtime.js";
import { Waiters } from "./waiters.js";

/**
 * @typedef {object} Hooks
 * @property {import("./strings.js").Strings} text
 * @property {(status: Status) => Problem[]} notices Beyond those of the core.
 * @property {<Name extends keyof ViewerEvents>(name: Name, detail: ViewerEvents[Name]) => void} emit
 */

export class Driver {
  /** @type {Status} */
  status;
  /** What the last frame shows. @type {Shown | undefined} */
  shown;
  /** @type {Label[]} */
  labels = [];
  /** Whether the scene has been set or changed. */
  edited = false;
  /** Who changed it last. @type {Source} */
  source = "api";
  /** Whether the last frame has fewer pixels than the screen. */
  isCoarse = false;
  /** How often what had failed was tried again. */
  retries = 0;
  onChange = () => {};
  onUserEdit = () => {};
  /** @type {(error: Problem) => void} */
  onCrash = () => {};

  /** Sends the host an event. */
  emit;
  memory;

  #lease;
  #canvas;
  #text;
  #notices;
  #openCore;
  #loader;
  /** @type {Manifest | null} */
  #manifest = null;
  /** Those of other datasets. @type {Map<string, Manifest>} */
  #manifests = new Map();
  #waiters = new Waiters();
  #pace = new Pace((scale) => {
    if (!this.#end) this.core.setDragScale(scale);
    this.refresh();
  });
  /** Unlike a timer, a message is not delayed in a background tab. */
  #tasks = new MessageChannel();
  #stale = true;
  #screen;
  #visible = false;
  /** Why the core can no longer be used. @type {Problem | undefined} */
  #end;
  #busy = false;
  #frame = 0;

  /**
   * @param {Gpu} gpu
   * @param {HTMLCanvasElement} canvas
   * @param {string} src
   * @param {Screen} screen
   * @param {Hooks & import("./loader.js").Network} hooks
   */
  constructor(gpu, canvas, src, screen, hooks) {
    const settings = { prefetch: !Reflect.get(navigator, "connection")?.saveData };
    this.#canvas = canvas;
    this.#screen = screen;
    this.#text = hooks.text;
    this.#notices = hooks.notices;
    this.emit = hooks.emit;
    this.#openCore = new glue.Core(gpu, canvas, src, JSON.stringify(screen), JSON.stringify(settings));
    this.#lease = new Lease(gpu, this.refresh);
    this.#loader = new Loader(this.core, this, hooks);
    this.memory = new MemoryShare(
      (mb) => {
        this.core.setMemoryMb(mb);
        this.#fit();
      },
      () => JSON.parse(this.core.status()).gpu_bytes,
    );
    this.status = JSON.parse(this.core.status());
    this.#tasks.port1.onmessage = () => this.#step();
    this.#wake();
  }

  close() {
    if (!this.#end) this.core.free();
    this.#finish({ code: "closed", message: this.#text.closed });
    // Its pixels would stay until it is collected.
    this.#canvas.width = this.#canvas.height = 0;
  }

  /** Throws once the driver has ended. */
  get core() {
    if (this.#end) throw codedError(this.#end.code, this.#end.message);
    return this.#openCore;
  }

  get isOpen() {
    return !this.#end;
  }

  /** Whether a gesture lasts. */
  get hurried() {
    return this.#pace.isHurried && !this.#end;
  }

  get hasProblems() {
    return problemsOf(this.status).length > 0;
  }

  /** @returns {Scene} */
  get scene() {
    return JSON.parse(this.core.scene());
  }

  /** The user's change. To choose a time is to stop following the latest. */
  set scene(scene) {
    const before = this.scene;
    const leavesLatest = before.latest && scene.time !== before.time;
    this.setScene(leavesLatest ? { ...scene, latest: false } : scene, "user");
  }

  /** @param {Scene} scene @param {Source} source @param {boolean} isEdit Whether somebody asked for it here. */
  setScene(scene, source, isEdit = true) {
    this.core.setScene(JSON.stringify(scene));
    this.#note(source, isEdit);
    this.refresh();
  }

  /** Goes on with another run. @param {string} url */
  setSource(url) {
    this.core.setSource(url);
    this.#forgetManifests();
  }

  /** As `Loader.renew`. */
  async renew() {
    const outcome = await this.#loader.renew();
    if (outcome.hasChanged && !this.#end) this.#forgetManifests();
    return outcome;
  }

  /** As `Core::set_overlays`. @param {number | undefined} borderPoints @param {number[]} points @param {number[]} styles */
  setOverlays(borderPoints, points, styles) {
    this.core.setOverlays(borderPoints, new Float32Array(points), new Float64Array(styles));
    this.refresh();
  }

  /** The scene, after it has taken the defaults that the data at hand allow. */
  completedScene() {
    if (this.#stale && !this.#lease.gpu.failed()) this.#update();
    return this.scene;
  }

  /** @returns {Manifest | null} */
  get manifest() {
    this.#manifest ??= JSON.parse(this.core.manifest());
    return this.#manifest;
  }

  /** Of any dataset: null while it loads. Throws if it cannot be read. @param {string} url @returns {Manifest | null} */
  manifestOf(url) {
    const manifest = this.#manifests.get(url) ?? JSON.parse(this.core.manifestOf(url));
    if (manifest) this.#manifests.set(url, manifest);
    else this.#loader.serve();
    return manifest;
  }

  async description() {
    if (!this.manifest) await this.#until(() => this.manifest);
    return /** @type {Manifest} */ (this.manifest);
  }

  /** @param {Screen} screen @param {boolean} visible */
  setScreen(screen, visible) {
    const isKnown = JSON.stringify(screen) === JSON.stringify(this.#screen) && visible === this.#visible;
    if (this.#end || isKnown) return;
    [this.#screen, this.#visible] = [screen, visible];
    this.#claimMemory();
    this.#fit();
  }

  /** @param {number} layer @returns {Histogram | null} */
  histogram(layer) {
    return histogramOf(this, this.scene.layers?.[layer] ?? {});
  }

  /** @returns {[Pair, Pair]} */
  lonLatLimits() {
    return JSON.parse(this.core.lonLatLimits());
  }

  /** @param {Gesture} gesture */
  moveCamera(gesture) {
    this.core.moveCamera(JSON.stringify(gesture));
    this.#note("user", true);
    this.hurry();
  }

  /** Trades resolution for speed until the gesture ends. */
  hurry() {
    this.#pace.hurry();
  }

  /** A gesture lasts while a pointer is held. @param {boolean} isHeld */
  hold(isHeld) {
    this.#pace.hold(isHeld);
  }

  /** Asks for an update. */
  refresh = () => {
    if (!this.#stale) this.#wake();
    this.#stale = true;
  };

  retry() {
    this.retries++;
    this.#loader.retry();
    this.#lease.retry();
  }

  /** Resolves once the scene has been completed with its defaults. */
  described() {
    return this.#until(() => this.status.time);
  }

  settled() {
    return this.#until(() => this.status.state === "settled");
  }

  async redraw() {
    this.#pace.rest();
    await this.#onGpu(async () => {
      // Calls that waited together share a frame.
      if (!this.#busy) this.#draw();
      await this.#until(() => true);
    });
  }

  /** A fresh frame at full quality, in device pixels, with what it shows. */
  snapshot() {
    this.#pace.rest();
    return this.#onGpu(async () => {
      if (!this.#busy) this.#draw();
      // The frame can be read only in the task that drew it.
      const [{ width, height }, { shown, labels }] = [this.#canvas, this];
      const picture = Object.assign(document.createElement("canvas"), { width, height });
      picture.getContext("2d")?.drawImage(this.#canvas, 0, 0);
      await this.#lease.gpu.finished();
      return { picture, shown: /** @type {Shown} */ (shown), labels };
    });
  }

  /** @param {number} x @param {number} y @returns {Promise<Hit | null>} */
  async pick(x, y) {
    const data = () => JSON.stringify({ ...this.scene, camera: null });
    for (;;) {
      const [json, before] = await this.#onGpu(async () => {
        const [before, json] = [data(), await this.core.pick(x, y)];
        // A device that fails finds nothing, and says why only later.
        if (json === "null") await this.#lease.gpu.finished();
        return [json, before];
      });
      const hit = JSON.parse(json);
      // Its second value must be of the same scene.
      if (data() === before) return withColorValue(this, hit);
      if (!this.status.layers[hit?.layer]?.layer.color_by) return hit;
    }
  }

  /** @param {string | Partial<Layer>} variable @param {Place} place @returns {Promise<number>} */
  probe(variable, place) {
    return valueAt(this, typeof variable === "object" ? variable : { variable: String(variable) }, place);
  }

  /** @param {Problem} reason */
  #finish(reason) {
    this.#end = reason;
    this.#lease.close();
    this.memory.release();
    this.#tasks.port1.close();
    this.#loader.close();
    this.#answerWaiters();
  }

  /** @param {Source} source @param {boolean} isEdit */
  #note(source, isEdit) {
    this.source = source;
    this.edited ||= isEdit;
    if (source === "user") this.onUserEdit();
  }

  #forgetManifests() {
    this.#manifest = null;
    this.#manifests.clear();
    this.#loader.retry();
    this.source = "api";
    this.refresh();
  }

  #claimMemory() {
    if (!this.#end) this.memory.need(this.#visible || this.#waiters.size > 0);
  }

  #fit() {
    const { size, pixel_ratio } = this.#screen;
    const allowed = MemoryShare.pixelRatio(size, pixel_ratio);
    this.core.setScreen(JSON.stringify({ ...this.#screen, pixel_ratio: allowed }));
    this.refresh();
  }

  /** @returns {Problem[]} */
  #deviceNotices() {
    const text = this.#text;
    const reduction = MemoryShare.isLowered ? text.lowered : this.isCoarse && text.tooManyPixels;
    if (reduction) return [{ code: "reduced_detail", message: reduction }];
    return this.#lease.wasJustReplaced ? [{ code: "device_replaced", message: text.deviceReplaced }] : [];
  }

  /** Once the scene's data are there, and again if the device fails meanwhile. @template T @param {() => Promise<T>} work */
  async #onGpu(work) {
    for (;;) {
      await this.#until(() => this.core.isLoaded());
      const { gpu } = this.#lease;
      const result = await work();
      if (!gpu.failed()) return result;
    }
  }

  #wake() {
    this.#tasks.port2.postMessage(0);
  }

  /** Rejects if the viewer fails first. @param {() => unknown} holds */
  #until(holds) {
    const promise = this.#waiters.add(holds);
    this.#claimMemory();
    if (this.#end) this.#answerWaiters();
    else this.#wake();
    return promise;
  }

  #answerWaiters() {
    this.#waiters.answer(this.#end ?? this.status.error);
    this.#claimMemory();
  }

  #step(inFrame = false) {
    try {
      if (!this.#busy && !this.#end) this.#advance(inFrame);
    } catch (thrown) {
      // After a panic nothing more will come, and no promise may be left waiting for it.
      this.#finish(withCode(thrown));
      this.onCrash(withCode(thrown));
      throw thrown;
    }
  }

  /** @param {boolean} inFrame */
  #advance(inFrame) {
    if (this.#lease.needsReplacing) return void this.#recover();
    if (this.#stale) this.#update();
    const waiting = this.#waiters.size;
    this.#answerWaiters();
    // Those that were answered go first: `redraw` draws this frame itself.
    if (this.#waiters.size < waiting) return this.#wake();
    if (this.#lease.gpu.failed()) return;
    if (!this.core.needsDraw()) {
      if (this.core.waitsForGpu()) this.#awaitGpu();
    } else if (inFrame || (!this.#visible && waiting)) {
      // No animation frame may come while nothing is visible, and a promise must not hang on one.
      this.#draw();
    } else if (this.#visible) {
      this.#frame ||= requestAnimationFrame(() => {
        this.#frame = 0;
        this.#step(true);
      });
    } else if (this.core.waitsForGpu()) {
      this.#awaitGpu();
    }
  }

  #update() {
    this.#stale = false;
    this.core.update();
    this.status = JSON.parse(this.core.status());
    this.status.notices.push(...this.#deviceNotices(), ...this.#notices(this.status));
    // The controls may ask for a histogram, and so for data.
    this.onChange();
    this.#loader.serve();
  }

  #draw() {
    const endFrame = this.#pace.startFrame();
    const drawn = this.core.draw();
    const finished = this.#awaitGpu();
    if (!drawn) return;
    finished.then(endFrame);
    const [{ core }, { size, pixel_ratio }, { width, height }] = [this, this.#screen, this.#canvas];
    const newManifest = core.takeShownManifest();
    const manifest = newManifest ? JSON.parse(newManifest) : this.shown?.manifest;
    this.shown = { ...JSON.parse(core.status()), scene: JSON.parse(core.shownScene()), manifest };
    this.labels = JSON.parse(core.labels());
    this.isCoarse = Math.max(width, height) < Math.max(...size) * pixel_ratio - 1;
    this.onChange();
  }

  /** The update that follows carries on with uploads, or starts to prefetch. */
  async #awaitGpu() {
    this.#busy = true;
    await this.#lease.gpu.finished();
    this.#resume();
  }

  async #recover() {
    this.#busy = true;
    // The canvas is blank meanwhile.
    this.status = { ...this.status, state: "loading" };
    this.onChange();
    await this.#lease.replace((gpu) => this.core.setGpu(gpu));
    this.#resume();
  }

  #resume() {
    this.#busy = false;
    this.#stale = true;
    this.#wake();
  }
}
