// Runs one Rust viewer for its driver on the page. Its native twin is src/host/offscreen.rs.
//
// Changes only mark the viewer stale. They are taken up together, and not while the GPU is at work,
// so that a slow GPU skips the steps of a drag and does not queue them.

/** @import { Driver } from "../element/driver.js" */
/** @import { Changes, News, Screen, Wanted } from "../types.js" */
/** @import { Backend } from "./backends.js" */
/** @typedef {{ src: string, screen: Screen, prefetch: boolean, isPhone: boolean }} Start */
import { glue, withCode } from "../glue.js";
import { expose, transfer, wrap } from "../workers.js";
import { MemoryShare } from "./budget.js";
import { Lease } from "./device.js";
import { takeObjects } from "./objects.js";

const MOST_IN_FLIGHT = 16;
/** During a drag, the resolution falls until a frame takes this long, but not below this share. */
const [DRAG_FRAME_MS, LEAST_SCALE] = [33, 0.2];
/** Rust keeps these, and they are large. */
const SENT_ONCE = { overlays: undefined, drape: undefined };

export class Engine {
  /** @type {import("comlink").Remote<Driver["listener"]>} */
  #page;
  #core;
  #lease;
  #memory;
  /** All that the page has last said. @type {Changes & { screen: Screen }} */
  #wanted;
  /** The `serial` of the changes that the last update took up. */
  #serial = 0;
  /** Unlike a timer, a message is not delayed in a background tab. */
  #tasks = new MessageChannel();
  #isStale = false;
  #isBusy = false;
  #dragScale = 1;
  #told = { status: "", section: "" };

  /** @param {Backend} backend @param {MessagePort} port @param {Start} start */
  constructor(backend, port, { src, screen, prefetch, isPhone }) {
    this.#page = wrap(port);
    this.#wanted = { serial: 0, screen };
    this.#core = new glue.Core(backend.gpu, src, JSON.stringify(screen), JSON.stringify({ prefetch }));
    this.#lease = new Lease(backend, this.#refresh);
    this.#tasks.port1.onmessage = () => this.#guard(() => this.#isBusy || this.#step());
    this.#memory = new MemoryShare(
      (mb) => this.#fit({ set_memory_mb: mb }),
      () => JSON.parse(this.#core.snapshot()).gpu_bytes,
      isPhone,
    );
    expose(this, port);
  }

  close() {
    this.#tasks.port1.close();
    this.#lease.close();
    this.#memory.release();
    this.#core.free();
  }

  /** @param {Changes} changes */
  apply(changes) {
    const { source, scenes, overlays, drape, watch, retry, redraw, screen } = changes;
    const { isVisible, isAwaited, memoryMb } = Object.assign(this.#wanted, changes, SENT_ONCE);
    this.#guard(() => {
      if (source) this.#send({ set_source: source });
      if (scenes) this.#send({ restore_scene: scenes });
      if (overlays) this.#core.set_overlays(...overlays);
      if (drape) this.#core.set_drape(...drape);
      if (watch) this.#send({ watch });
      if (retry) this.#send("retry");
      if (retry) this.#lease.retry();
      if (redraw) this.#send("redraw");
      if (screen) this.#fit();
      this.#memory.ask(memoryMb ?? 0);
      this.#memory.need(!!(isVisible || isAwaited));
      this.#refresh();
    });
  }

  /** Throws unless they are the file's. @param {Wanted} wanted @param {Uint8Array} bytes */
  async take(wanted, bytes) {
    if (wanted.resource === "manifest") glue.check_manifest(bytes);
    await takeObjects(wanted, bytes, () => this.#core);
    this.receive(wanted.key, bytes);
  }

  /** As `Core::receive`. @param {string} key @param {Uint8Array} [bytes] @param {string} [cause] */
  receive(key, bytes, cause) {
    this.#core.receive(key, bytes, cause);
    this.#serve();
    this.#refresh();
  }

  /** Tells whether the manifest has changed, which the page then knows. @param {string} url @param {Uint8Array} bytes */
  renew(url, bytes) {
    if (!this.#core.renew(url, bytes)) return false;
    this.#tell({});
    this.#refresh();
    return true;
  }

  /** Undefined if it must be asked again. @param {number} x @param {number} y */
  async pick(x, y) {
    const { backend } = this.#lease;
    const json = backend.failed() ? undefined : await this.#core.pick(x, y);
    // A device that fails finds nothing, and says why only later.
    if (json === "null") await backend.gpu.finished();
    if (backend.failed()) this.#refresh();
    else return json && JSON.parse(json);
  }

  /** @param {string} layer @param {string} question */
  async ask(layer, question, /** @type {string | undefined} */ time = undefined) {
    this.#refresh();
    return JSON.parse(await this.#core.ask(layer, question, time));
  }

  echo() {}

  /**
   * Calls a method of `Core` that only reads.
   * @param {"locate" | "readings" | "foot_of" | "ground_in_view" | "section_place" | "renewals"} name
   */
  read(name, x = 0, y = 0) {
    return JSON.parse(this.#core[name](x, y));
  }

  #refresh = () => {
    if (!this.#isStale) this.#tasks.port2.postMessage(0);
    this.#isStale = true;
  };

  /** After a panic nothing more will come, and no promise may be left waiting for it. @param {() => unknown} action */
  async #guard(action) {
    try {
      await action();
    } catch (thrown) {
      const { code, message } = withCode(thrown);
      this.#page.crash({ code, message });
    }
  }

  /** @param {unknown} command */
  #send(command) {
    this.#core.send(JSON.stringify(command));
  }

  /** Gives the viewer as much of the screen as its memory allows. @param {object} [command] Goes first. */
  #fit(command) {
    const { screen } = this.#wanted;
    if (command) this.#send(command);
    this.#send({ set_screen: { ...screen, pixel_ratio: MemoryShare.pixelRatio(screen) } });
    this.#refresh();
  }

  #serve() {
    const [cancelled, wanted] = JSON.parse(this.#core.take_requests(MOST_IN_FLIGHT));
    if (cancelled.length + wanted.length) this.#page.serve(cancelled, wanted);
  }

  #quality() {
    const { isDragging, asked, loop } = this.#wanted;
    if (isDragging) return { dragged: Math.round(this.#dragScale * 10) / 10 };
    return asked ?? (loop === undefined ? "smooth" : loop ? { reduced: loop } : "exact");
  }

  #step() {
    const [core, lease] = [this.#core, this.#lease];
    const { serial, isVisible, isAwaited } = this.#wanted;
    this.#isStale = false;
    if (lease.needsReplacing) {
      this.#told.status = "";
      this.#tell({ isInterrupted: true });
      return this.#pauseFor(lease.replace(({ gpu }) => core.set_gpu(gpu)));
    }
    this.#serial = serial;
    this.#send({ set_quality: this.#quality() });
    core.update(!!isAwaited);
    this.#serve();
    this.#report(core.snapshot());
    if (lease.backend.failed()) return lease.needsReplacing && this.#refresh();
    if (core.needs_draw() && (isVisible || isAwaited)) return this.#pauseFor(this.#draw());
    // The update that follows carries on with uploads, or starts to prefetch.
    if (core.waits_for_gpu()) return this.#pauseFor(lease.backend.gpu.finished());
  }

  async #draw() {
    const [core, { backend }, start] = [this.#core, this.#lease, performance.now()];
    const { isDragging, screen } = this.#wanted;
    const drawn = core.draw(backend.gpu)?.catch(({ message }) => backend.gpu.fail(message));
    const snapshot = core.snapshot();
    const [bitmap] = await Promise.all([drawn, backend.gpu.finished()]);
    if (backend.failed() || this.#lease.isClosed) return bitmap?.close();
    // A moving frame's time goes with the square of its scale.
    const fitting = this.#dragScale * Math.sqrt(DRAG_FRAME_MS / (performance.now() - start));
    if (isDragging) this.#dragScale = Math.min(1, Math.max(LEAST_SCALE, (this.#dragScale + fitting) / 2));
    this.#lease.noteFrame();
    const isCoarse =
      Math.max(bitmap.width, bitmap.height) < Math.max(...screen.size) * screen.pixel_ratio - 1;
    this.#report(snapshot, { bitmap, isCoarse, manifest: core.take_shown_manifest() });
  }

  /** Unless nothing is new. @param {string} snapshot @param {News["frame"]} [frame] */
  #report(snapshot, frame) {
    const device = MemoryShare.isLowered ? "lowered" : this.#lease.wasJustReplaced ? "replaced" : undefined;
    const [status, resolution] = [`${this.#serial} ${device} ${snapshot}`, this.#core.take_resolution()];
    if (frame || status + resolution !== this.#told.status)
      this.#tell({ snapshot, device, frame, section: this.#section(snapshot) }, resolution);
    this.#told.status = status + resolution;
  }

  /** The flat section, if it or its plot has changed. @param {string} snapshot */
  #section(snapshot) {
    const [plot, told] = [this.#wanted.watch?.plot, this.#told.section];
    this.#told.section = plot ? `${plot} ${JSON.parse(snapshot).section_edition}` : "";
    if (!plot || told === this.#told.section) return undefined;
    const [across, down, scale] = plot;
    const [width, height] = [across, down].map((side) => Math.ceil(side * scale));
    const [chart, fill] = [
      this.#core.section_chart(across, down),
      this.#core.section_fill(width, height, scale),
    ];
    return chart && fill ? { chart, fill: new ImageData(new Uint8ClampedArray(fill), width) } : undefined;
  }

  /** @param {Omit<News, "serial" | "resolution">} news */
  #tell(news, resolution = this.#core.take_resolution()) {
    const moved = [news.frame?.bitmap, news.section?.fill.data.buffer].filter((it) => !!it);
    this.#page.hear(transfer({ ...news, serial: this.#serial, resolution }, moved));
  }

  /** @param {Promise<unknown>} work */
  async #pauseFor(work) {
    this.#isBusy = true;
    await work;
    this.#isBusy = this.#isStale = false;
    this.#refresh();
  }
}
