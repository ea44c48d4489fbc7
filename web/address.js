// A viewer's scene in the fragment of the page's URL.

/** @import { Scene } from "./types.js" */
import { sceneInLink } from "./skybrick-viewer.js";

/** Safari throws beyond 100 changes of the URL in 30 seconds. */
const WRITE_PAUSE_MS = 350;

export class Address {
  #element;
  #pause = 0;
  /** @type {(() => string) | undefined} */
  #due;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
  }

  /** @param {string} fragment */
  link(fragment) {
    const url = new URL(location.href);
    url.hash = this.#index() > 0 ? `${fragment}&${new URLSearchParams({ viewer: this.#name() })}` : fragment;
    return url.href;
  }

  /** The scene that the URL has for this viewer. Throws if it is damaged. @returns {Scene | undefined} */
  read() {
    const named = new URLSearchParams(location.hash.slice(1)).get("viewer");
    const json = (named ? named === this.#name() : this.#index() <= 0) && sceneInLink(location.hash);
    return json ? JSON.parse(json) : undefined;
  }

  /** @param {() => string} fragment */
  write(fragment) {
    this.#due = fragment;
    if (this.#pause) return;
    this.#due = undefined;
    const link = this.link(fragment());
    if (link === location.href) return;
    history.replaceState(history.state, "", link);
    this.#pause = setTimeout(() => {
      this.#pause = 0;
      if (this.#due) this.write(this.#due);
    }, WRITE_PAUSE_MS);
  }

  cancelWrite() {
    this.#due = undefined;
  }

  /** Among the page's viewers. */
  #index() {
    const root = /** @type {ParentNode} */ (this.#element.getRootNode());
    return [...root.querySelectorAll(this.#element.localName)].indexOf(this.#element);
  }

  #name() {
    return this.#element.id || String(this.#index());
  }
}
