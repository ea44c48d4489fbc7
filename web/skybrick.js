// The <skybrick-viewer> element. docs/viewer.md is its reference.

/** @import { Place, Scene, Screen } from "./types.js" */
import { Address } from "./address.js";
import { Driver } from "./driver.js";
import { codedError, loadSheets, loadWasm, sharedGpu, withCode } from "./runtime.js";
import { text } from "./strings.js";
import { Page, panelRoom } from "./ui/page.js";

/** Stands in while the element has no size, so that promises still settle. @type {[number, number]} */
const STAND_IN_SIZE = [640, 400];

/** Browsers that are too old for `Promise.withResolvers` must still be told so. @template T */
function deferred() {
  const result = /** @type {PromiseWithResolvers<T>} */ ({});
  result.promise = new Promise((resolve, reject) => Object.assign(result, { resolve, reject }));
  // The element shows its errors, so a host need not listen.
  result.promise.catch(() => {});
  return result;
}

export class SkybrickViewer extends HTMLElement {
  static observedAttributes = ["src", "memory-mb", "theme"];

  #root = this.attachShadow({ mode: "open" });
  #address = new Address(this);
  /** @type {PromiseWithResolvers<void>} */
  #ready = deferred();
  /** @type {PromiseWithResolvers<Driver>} */
  #started = deferred();
  /** @type {Driver | undefined} */
  #driver;
  /** Ends all that belongs to one stay in the document. @type {AbortController | undefined} */
  #mount;
  #hasReadLink = false;
  #onScreen = false;
  /** What the host last set, to which another dataset goes back. @type {Scene} */
  #given = {};
  /** The scene while there is no driver. @type {Scene} */
  #kept = {};

  constructor() {
    super();
    // What a host set before this class was defined hides the accessors.
    for (const name of ["src", "scene"].filter((name) => Object.hasOwn(this, name))) {
      const value = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      queueMicrotask(() => Reflect.set(this, name, value));
    }
  }

  connectedCallback() {
    this.#start();
  }

  disconnectedCallback() {
    this.#stop();
  }

  /** @param {string} name @param {string | null} before @param {string | null} now */
  attributeChangedCallback(name, before, now) {
    if (before === now) return;
    if (name === "theme") return this.#fit();
    const wasMounted = this.#mount;
    this.#stop();
    if (name === "src") this.#kept = this.#given;
    if (wasMounted) this.#start();
  }

  get src() {
    return this.getAttribute("src") ?? "";
  }

  set src(url) {
    this.setAttribute("src", url);
  }

  /** Resolves when the dataset is described, the device is up and the scene has its defaults. */
  get ready() {
    return this.#ready.promise;
  }

  /** @returns {Scene} */
  get scene() {
    return this.#driver?.completedScene() ?? structuredClone(this.#kept);
  }

  set scene(scene) {
    if (!scene || typeof scene !== "object" || Array.isArray(scene))
      throw codedError("bad_scene", text.notAScene);
    if (this.#driver) this.#driver.scene = scene;
    this.#given = this.#kept = JSON.parse(JSON.stringify(scene));
  }

  /** Resolves when the current scene is on screen at full quality. */
  async settled() {
    await (await this.#fittedDriver()).settled();
  }

  /** Draws one full-quality frame from scratch, and resolves when the GPU has finished it. */
  async redraw() {
    await (await this.#fittedDriver()).redraw();
  }

  /** What the GPU drew at a CSS pixel of the element, or null. @param {number} x @param {number} y */
  async pick(x, y) {
    return (await this.#fittedDriver()).pick(x, y);
  }

  /** The exact value, or NaN where it is missing. @param {string} variable @param {Place} place */
  async probe(variable, place) {
    return (await this.#fittedDriver()).probe(variable, place);
  }

  /** A URL that restores the whole scene. */
  link() {
    if (!this.#driver) throw codedError("not_ready", text.notReady);
    this.#driver.completedScene();
    return this.#address.link(this.#driver.fragment());
  }

  /** Observers report a new size only with the next frame, which an answer must not precede. */
  async #fittedDriver() {
    const driver = await this.#started.promise;
    this.#fit();
    return driver;
  }

  async #start() {
    this.#mount = new AbortController();
    const [{ signal }, ready, started] = [this.#mount, this.#ready, this.#started];
    const page = new Page(this, () =>
      this.#driver?.isOpen && this.#driver.shown ? this.#driver.retry() : this.#restart(),
    );
    try {
      const [sheets, gpu, wasm] = await Promise.allSettled([loadSheets(), sharedGpu(), loadWasm()]);
      if (signal.aborted) return;
      this.#root.replaceChildren(page.node);
      if (sheets.status === "rejected") throw sheets.reason;
      this.#root.adoptedStyleSheets = sheets.value;
      if (gpu.status === "rejected") throw gpu.reason;
      if (wasm.status === "rejected") throw wasm.reason;
      if (!this.src) throw codedError("not_a_dataset", text.noSource);

      const src = new URL(this.src, document.baseURI).href;
      const driver = new Driver(gpu.value, page.canvas, src, this.#screen(), this.#settings());
      this.#driver = driver;
      this.#connect(driver, page, signal);
      started.resolve(driver);
      await driver.described();
      ready.resolve();
    } catch (thrown) {
      if (signal.aborted) return;
      const error = withCode(thrown);
      if (!this.#driver) page.fail(error);
      started.reject(error);
      ready.reject(error);
    }
    // Promises that are still open when the element is removed are kept for its return.
    signal.addEventListener("abort", () => (this.#ready = deferred()));
    if (!this.#driver) signal.addEventListener("abort", () => (this.#started = deferred()));
  }

  /** @param {Driver} driver @param {Page} page @param {AbortSignal} signal */
  #connect(driver, page, signal) {
    const fragment = () => driver.fragment();
    const refresh = page.attach(driver, signal);
    driver.onCrash = (error) => page.fail(error);
    driver.onChange = () => {
      refresh();
      const isKept = this.hasAttribute("sync-url") && driver.edited && !driver.hurried;
      if (isKept) this.#address.write(fragment);
    };

    const fit = () => this.#fit();
    const sizes = new ResizeObserver(fit);
    const sights = new IntersectionObserver((entries) => {
      this.#onScreen = entries[entries.length - 1].isIntersecting;
      fit();
    });
    for (const observer of [sizes, sights]) {
      observer.observe(this);
      signal.addEventListener("abort", () => observer.disconnect());
    }
    const followPixelRatio = () => {
      const ratio = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
      ratio.addEventListener("change", followPixelRatio, { signal, once: true });
      fit();
    };
    followPixelRatio();
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", fit, { signal });
    document.addEventListener("visibilitychange", fit, { signal });

    const followLink = () =>
      page.attempt(() => {
        const scene = this.#address.read();
        if (scene) driver.scene = scene;
      });
    addEventListener("hashchange", followLink, { signal });
    const refusal = Object.keys(this.#kept).length && page.attempt(() => (driver.scene = this.#kept));
    if (refusal) this.#ready.reject(refusal);
    if (!this.#hasReadLink) followLink();
    this.#hasReadLink = true;
  }

  #stop() {
    this.#mount?.abort();
    this.#mount = undefined;
    this.#address.cancelWrite();
    this.#root.replaceChildren();
    if (!this.#driver) return;
    if (this.#driver.isOpen) this.#kept = this.#driver.scene;
    this.#driver.close();
    this.#driver = undefined;
    this.#started = deferred();
  }

  #restart() {
    this.#stop();
    this.#start();
  }

  #fit() {
    const isVisible = this.#onScreen && !document.hidden && this.clientWidth * this.clientHeight > 0;
    this.#driver?.setScreen(this.#screen(), isVisible);
  }

  /** @returns {Screen} */
  #screen() {
    const { clientWidth: width, clientHeight: height } = this;
    const theme = this.getAttribute("theme");
    const isDark =
      theme === "dark" || (theme !== "light" && matchMedia("(prefers-color-scheme: dark)").matches);
    const size = width && height ? /** @type {[number, number]} */ ([width, height]) : STAND_IN_SIZE;
    return {
      size,
      pixel_ratio: devicePixelRatio,
      covered_right: panelRoom(size[0]),
      theme: isDark ? "dark" : "light",
    };
  }

  #settings() {
    const asked = Math.round(Number(this.getAttribute("memory-mb")));
    const isPhone = matchMedia("(pointer: coarse)").matches && Math.min(screen.width, screen.height) < 600;
    const memory_mb = asked > 0 ? Math.min(asked, 2048) : isPhone ? 192 : 512;
    return { memory_mb, prefetch: !Reflect.get(navigator, "connection")?.saveData };
  }
}

if (!customElements.get("skybrick-viewer")) customElements.define("skybrick-viewer", SkybrickViewer);
