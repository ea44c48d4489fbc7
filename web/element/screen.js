// What a viewer takes from the page around it: size, colours, language, and whether it is in sight.

/** The timeline's height with its margin. */
const TIMELINE_PIXELS = 48;

/** @import { Driver } from "./driver.js" */
/** @import { Pair, Screen } from "../types.js" */
import { h, hexOf } from "../ui/dom.js";
import { panelRoom } from "../ui/page.js";

/** Stands in while the element has no size, so that promises still settle. @type {Pair} */
const STAND_IN_SIZE = [640, 400];
const DARK = "(prefers-color-scheme: dark)";

/** The nearest `lang`, also through shadow roots; the browser's where that is empty. @param {Element} element @returns {string} */
export function languageOf(element) {
  const [marked, root] = [element.closest("[lang]"), element.getRootNode()];
  if (!marked && root instanceof ShadowRoot) return languageOf(root.host);
  return marked?.getAttribute("lang") || navigator.language;
}

export class Surroundings {
  #element;
  #canvas;
  /** Takes the host's colours for the map, and tells of their changes by its transitions. */
  #swatch = h("span", "map-colors");
  /** @type {Driver | undefined} */
  #driver;
  #isOnScreen = false;
  onVisible = () => {};

  /** @param {HTMLElement} element @param {HTMLCanvasElement} canvas */
  constructor(element, canvas) {
    this.#element = element;
    this.#canvas = canvas;
    element.shadowRoot?.append(this.#swatch);
  }

  get isVisible() {
    return this.#isOnScreen && !document.hidden && this.#canvas.clientWidth * this.#canvas.clientHeight > 0;
  }

  /** @returns {Screen} */
  screen() {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const theme = this.#element.getAttribute("theme");
    const isDark = theme === "dark" || (theme !== "light" && matchMedia(DARK).matches);
    for (const transition of this.#swatch.getAnimations()) transition.finish();
    const { color, backgroundColor, borderTopColor } = getComputedStyle(this.#swatch);
    const own = [color, backgroundColor, borderTopColor].map(hexOf);
    const size = width && height ? /** @type {Pair} */ ([width, height]) : STAND_IN_SIZE;
    return {
      size,
      pixel_ratio: devicePixelRatio,
      covered_right: panelRoom(size[0], this.#element),
      covered_bottom: TIMELINE_PIXELS,
      theme: own.some(Boolean) ? { own: [isDark, own] } : isDark ? "dark" : "light",
    };
  }

  fit = () => {
    const [{ isVisible }, memoryMb] = [this, Number(this.#element.getAttribute("memory-mb"))];
    this.#driver?.change({ screen: this.screen(), isVisible, memoryMb });
    if (isVisible) this.onVisible();
  };

  /** @param {Driver} driver @param {AbortSignal} signal */
  watch(driver, signal) {
    this.#driver = driver;
    const sizes = new ResizeObserver(this.fit);
    const sights = new IntersectionObserver((entries) => {
      this.#isOnScreen = entries[entries.length - 1].isIntersecting;
      this.fit();
    });
    for (const observer of [sizes, sights]) {
      observer.observe(this.#canvas);
      signal.addEventListener("abort", () => observer.disconnect());
    }
    const followPixelRatio = () => {
      const ratio = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
      ratio.addEventListener("change", followPixelRatio, { signal, once: true });
      this.fit();
    };
    followPixelRatio();
    matchMedia(DARK).addEventListener("change", this.fit, { signal });
    document.addEventListener("visibilitychange", this.fit, { signal });
    this.#swatch.addEventListener("transitionend", this.fit, { signal });
  }
}
