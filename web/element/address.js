// A viewer's scene in the fragment of the page's URL.

/** @import { Scene } from "../types.js" */
import { glue } from "../glue.js";

/** `marks` has the other parts of the fragment. @typedef {{ scene: Scene, marks: URLSearchParams }} Link */

/** Safari throws beyond 100 changes of the URL in 30 seconds. */
const WRITE_PAUSE_MS = 350;
/** A link's parts come last, from `scene=` on. What stands before them is the host's. */
const OWN_PARTS = /(?:^|[?&])(scene=\d+\..*)/;

export class Address {
  /** The page that links point at, if it is not this one. */
  pageUrl = "";
  #element;
  #pause = 0;
  /** @type {(() => string) | undefined} */
  #due;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
  }

  /** @param {Scene} scene @param {Record<string, string>} marks */
  link(scene, marks) {
    const url = this.#barePage();
    const parts = new URLSearchParams(marks);
    if (this.#index() > 0 || (this.pageUrl && this.#element.id)) parts.set("viewer", this.#name());
    const hosts = url.hash.slice(1);
    // A router's path must not grow, but it may have a query.
    const joint = !hosts ? "" : /^!?\/[^?]*$/.test(hosts) ? "?" : "&";
    url.hash =
      hosts + joint + [glue.fragment_of(JSON.stringify(scene)), `${parts}`].filter(Boolean).join("&");
    return url.href;
  }

  /**
   * What a link has for this viewer, or else the page's URL. Throws if it is damaged.
   * @param {string} link
   * @returns {Link | undefined}
   */
  read(link) {
    const own = (link || this.#page().hash).replace(/^[^#]*#/, "").match(OWN_PARTS)?.[1];
    if (!own) return undefined;
    // A sentence's punctuation may stick to the end.
    const marks = new URLSearchParams(own.replace(/[\s.,;:!?)\]>'"]+$/, ""));
    const named = marks.get("viewer");
    const isOurs = link || (named ? named === this.#name() : this.#index() <= 0);
    const json = isOurs && glue.scene_in_link(own);
    return json ? { scene: JSON.parse(json), marks } : undefined;
  }

  /** @param {() => string} link */
  write(link) {
    this.#due = link;
    if (this.#pause || this.pageUrl) return;
    this.#due = undefined;
    const url = link();
    if (url === location.href) return;
    history.replaceState(history.state, "", url);
    this.pause();
  }

  /** Puts off the next write. */
  pause() {
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => {
      this.#pause = 0;
      if (this.#due) this.write(this.#due);
    }, WRITE_PAUSE_MS);
  }

  /** Leaves only what is the host's. */
  clear() {
    this.write(() => this.#barePage().href);
  }

  cancelWrite() {
    this.#due = undefined;
  }

  #page() {
    return new URL(this.pageUrl || location.href, location.href);
  }

  #barePage() {
    const url = this.#page();
    url.hash = url.hash.slice(1).replace(OWN_PARTS, "");
    return url;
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
