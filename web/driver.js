// The Rust viewer as the element and its controls use it. With loop.js, its native twin is src/host/offscreen.rs.

/** @import { Gpu } from "./skybrick-viewer.js" */
/** @import { Command, Gesture, Hit, Layer, Manifest, Pair, Place, Problem, Scene, Screen, Shown, Source, Status, ViewerEvents } from "./types.js" */
import { MemoryShare } from "./budget.js";
import { problemsOf } from "./events.js";
import { Loader } from "./loader.js";
import { Loop } from "./loop.js";
import { Pace } from "./pace.js";
import { valueAt, withExactValues } from "./queries.js";
import { codedError, glue, withCode } from "./runtime.js";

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

  #loop;
  #canvas;
  #text;
  #notices;
  #openCore;
  #loader;
  /** @type {Manifest | null} */
  #manifest = null;
  /** Those of other datasets. @type {Map<string, Manifest>} */
  #manifests = new Map();
  #pace = new Pace((scale) => {
    if (this.isOpen) this.#send({ set_drag_scale: scale ?? null });
    this.refresh();
  });
  #screen;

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
    this.#loop = new Loop(this.#openCore, gpu, {
      update: (isAwaited) => this.#update(isAwaited),
      draw: () => {
        this.#pace.startFrame();
        return this.core.draw();
      },
      onFrame: (finished) => {
        finished.then(() => {
          this.#pace.endFrame();
          this.#loop.lease.noteFrame();
        });
        this.#noteFrame();
      },
      error: () => this.status.error,
      need: (isNeeded) => this.memory.need(isNeeded),
      onDeviceFailure: () => {
        // The canvas is blank meanwhile.
        this.status = { ...this.status, state: "loading" };
        this.onChange();
      },
      onCrash: (thrown) => {
        this.#finish(withCode(thrown));
        this.onCrash(withCode(thrown));
      },
    });
    this.#loader = new Loader(this.core, this, hooks);
    this.memory = new MemoryShare(
      (mb) => {
        this.#send({ set_memory_mb: Math.floor(mb) });
        this.#fit();
      },
      () => this.#read().gpu_bytes,
    );
    this.status = this.#read();
    this.memory.need(false);
  }

  close() {
    if (this.isOpen) this.core.free();
    this.#finish({ code: "closed", message: this.#text.closed });
    // Its pixels would stay until it is collected.
    this.#canvas.width = this.#canvas.height = 0;
  }

  /** Throws once the driver has ended. */
  get core() {
    const { end } = this.#loop;
    if (end) throw codedError(end.code, end.message);
    return this.#openCore;
  }

  get isOpen() {
    return !this.#loop.end;
  }

  /** Whether a gesture lasts. */
  get hurried() {
    return this.#pace.isHurried && this.isOpen;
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

  /** The scene without its defaults. @returns {Scene} */
  get choice() {
    return JSON.parse(this.core.chosenScene());
  }

  set choice(scene) {
    this.core.setChoice(JSON.stringify(scene));
  }

  /** Goes on with another run. @param {string} url */
  setSource(url) {
    this.#send({ set_source: url });
    this.#forgetManifests();
  }

  /** As `Loader.renew`. */
  async renew() {
    const outcome = await this.#loader.renew();
    if (outcome.hasChanged && this.isOpen) this.#forgetManifests();
    return outcome;
  }

  /** As `Core::set_overlays`. @param {number | undefined} borderPoints @param {number[]} points @param {number[]} styles */
  setOverlays(borderPoints, points, styles) {
    this.core.setOverlays(borderPoints, new Float32Array(points), new Float64Array(styles));
    this.refresh();
  }

  /** The scene, after it has taken the defaults that the data at hand allow. */
  completedScene() {
    this.#loop.catchUp();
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
    if (!this.manifest) await this.#loop.until(() => this.manifest);
    return /** @type {Manifest} */ (this.manifest);
  }

  /** @param {Screen} screen @param {boolean} visible */
  setScreen(screen, visible) {
    if (!this.isOpen) return;
    const isNew = JSON.stringify(screen) !== JSON.stringify(this.#screen);
    this.#screen = screen;
    if (isNew) this.#fit();
    this.#loop.setVisible(visible);
  }

  /** @returns {[Pair, Pair]} */
  lonLatLimits() {
    return /** @type {[Pair, Pair]} */ (this.status.lon_lat_limits);
  }

  /** @param {Gesture} gesture */
  moveCamera(gesture) {
    this.#send({ move_camera: gesture });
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
  refresh = () => this.#loop.refresh();

  retry() {
    this.retries++;
    this.#loader.retry();
    this.#loop.lease.retry();
  }

  /** Resolves once the scene has been completed with its defaults. */
  described() {
    return this.#loop.until(() => this.status.time);
  }

  settled() {
    return this.#loop.until(() => this.status.state === "settled");
  }

  async redraw() {
    this.#pace.rest();
    await this.#loop.onGpu(async () => {
      this.#loop.drawNow();
      await this.#loop.until(() => true);
    });
  }

  /** A fresh frame at full quality, in device pixels, with what it shows. */
  snapshot() {
    this.#pace.rest();
    return this.#loop.onGpu(async (gpu) => {
      this.#loop.drawNow();
      // The frame can be read only in the task that drew it.
      const [{ width, height }, { shown }] = [this.#canvas, this];
      const picture = Object.assign(document.createElement("canvas"), { width, height });
      picture.getContext("2d")?.drawImage(this.#canvas, 0, 0);
      await gpu.finished();
      return { picture, shown: /** @type {Shown} */ (shown) };
    });
  }

  /** @param {number} x @param {number} y @returns {Promise<Hit | null>} */
  async pick(x, y) {
    const data = () => JSON.stringify({ ...this.scene, camera: null });
    for (;;) {
      const [json, before] = await this.#loop.onGpu(async (gpu) => {
        const [before, json] = [data(), await this.core.pick(x, y)];
        // A device that fails finds nothing, and says why only later.
        if (json === "null") await gpu.finished();
        return [json, before];
      });
      const hit = JSON.parse(json);
      // What is asked afterwards must be of the same scene.
      if (data() === before) return withExactValues(this, hit);
      const layer = this.status.layers[hit?.layer]?.layer;
      if (!layer?.color_by && !layer?.statistic) return hit;
    }
  }

  /** @param {string | Partial<Layer>} variable @param {Place} place @returns {Promise<number>} */
  probe(variable, place) {
    return valueAt(this, typeof variable === "object" ? variable : { variable: String(variable) }, place);
  }

  /** @param {Command} command */
  #send(command) {
    this.core.send(JSON.stringify(command));
  }

  /** @returns {Status} */
  #read() {
    return JSON.parse(this.core.snapshot());
  }

  /** @param {Problem} reason */
  #finish(reason) {
    this.#loop.close(reason);
    this.#loader.close();
    this.memory.release();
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

  #fit() {
    const { size, pixel_ratio } = this.#screen;
    const allowed = MemoryShare.pixelRatio(size, pixel_ratio);
    this.#send({ set_screen: { ...this.#screen, pixel_ratio: allowed } });
    this.refresh();
  }

  /** @returns {Problem[]} */
  #deviceNotices() {
    const text = this.#text;
    const reduction = MemoryShare.isLowered ? text.lowered : this.isCoarse && text.tooManyPixels;
    if (reduction) return [{ code: "reduced_detail", message: reduction }];
    return this.#loop.lease.wasJustReplaced
      ? [{ code: "device_replaced", message: text.deviceReplaced }]
      : [];
  }

  /** @param {boolean} isAwaited */
  #update(isAwaited) {
    this.core.update(isAwaited);
    this.status = this.#read();
    this.status.notices.push(...this.#deviceNotices(), ...this.#notices(this.status));
    // The controls may ask for a histogram, and so for data.
    this.onChange();
    this.#loader.serve();
  }

  /** Takes what the frame shows. */
  #noteFrame() {
    const [{ core }, { size, pixel_ratio }, { width, height }] = [this, this.#screen, this.#canvas];
    const [isFirst, newManifest] = [!this.shown, core.takeShownManifest()];
    const manifest = newManifest ? JSON.parse(newManifest) : this.shown?.manifest;
    this.shown = { ...this.#read(), manifest };
    this.isCoarse = Math.max(width, height) < Math.max(...size) * pixel_ratio - 1;
    // Filling the controls takes long, and is still in time for the first frame to be painted.
    if (isFirst) requestAnimationFrame(() => this.isOpen && this.onChange());
    else this.onChange();
  }
}
