// Keeps the host's tiles under the picture. Their script is fetched only once it names some.

/** @import { Driver } from "./driver.js" */
/** @import { Strings } from "../strings.js" */
/** @import { Problem } from "../types.js" */

export class Drape {
  /** @type {Problem[]} */
  problems = [];
  /** Resolves once the driver has the tiles for the last frame. */
  loaded = Promise.resolve();
  /** How often the driver has been given others. */
  edition = 0;
  #driver;
  #text;
  #optionsFor;
  #template = "";
  /** @type {Driver["shown"]} */
  #frame;
  /** @type {Promise<import("./tiles.js").Tiles> | undefined} */
  #tiles;

  /** @param {Driver} driver @param {Strings} text @param {(url: string) => Promise<RequestInit>} optionsFor @param {AbortSignal} signal */
  constructor(driver, text, optionsFor, signal) {
    this.#driver = driver;
    this.#text = text;
    this.#optionsFor = optionsFor;
    signal.addEventListener("abort", () => this.#close());
  }

  /** @param {string} template */
  update(template) {
    if (template !== this.#template) {
      this.#close();
      [this.#template, this.#frame, this.problems] = [template, undefined, []];
      this.#show();
    }
    const { shown, hurried } = this.#driver;
    if (!template || hurried || shown === this.#frame) return;
    this.#frame = shown;
    this.#tiles ??= import("./tiles.js").then(
      ({ Tiles }) => new Tiles(template, this.#text, this.#optionsFor),
    );
    // Tiles that are on their way for an earlier frame may be those of this one.
    this.loaded = Promise.all([this.loaded, this.#load(this.#tiles)]).then(() => {});
  }

  #close() {
    this.#tiles?.then(
      (tiles) => tiles.close(),
      () => {},
    );
    this.#tiles = undefined;
  }

  /** @param {Promise<import("./tiles.js").Tiles>} tiles */
  async #load(tiles) {
    const driver = this.#driver;
    try {
      const ground = await driver.ask((engine) => engine.read("ground_in_view"));
      const mosaic = ground && driver.shown?.scene.map && (await (await tiles).cover(ground));
      if (mosaic && tiles === this.#tiles) this.#show(mosaic.drape, mosaic.failure);
    } catch (thrown) {
      if (tiles === this.#tiles && !this.problems.length) this.#show(undefined, Object(thrown).message);
    }
  }

  /** @param {import("../types.js").Changes["drape"]} drape @param {string} [failure] */
  #show(drape = [new Uint8Array(), 0, new Float64Array(4)], failure = undefined) {
    if (!this.#driver.isOpen) return;
    // Its first cause stands, so that a host that keeps failing gives one notice.
    if (!failure) this.problems = [];
    else this.problems[0] ??= { code: "fetch_failed", message: this.#text.noTiles(failure) };
    this.edition++;
    this.#driver.change({}, { drape });
  }
}
