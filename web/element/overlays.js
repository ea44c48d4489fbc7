// The host's GeoJSON on the map, and its borders in place of the built-in ones.

/** @import { Driver } from "./driver.js" */
/** @import { Lines } from "./geojson.js" */
/** @import { Strings } from "../strings.js" */
/** @import { GeoJson, Overlay, Problem } from "../types.js" */
import { Backoff } from "../backoff.js";
import { codedError } from "../glue.js";
import { FetchFailure, fetchJson } from "../network/fetch.js";
import { linesOf, MOST_POINTS, rgbOf } from "./geojson.js";

const [MOST_MB, MOST_STYLES, MOST_OVERLAYS] = [64, 64, 64];
const [WIDTH, MOST_WIDTH] = [1.5, 16];
/** As `borders`, it draws none. */
const NONE = "none";

export class Overlays {
  /** @type {Overlay[]} */
  drawings = [];
  /** @type {GeoJson | string | null} */
  borders = null;
  /** @type {Problem[]} */
  problems = [];
  /** Resolves once the driver has all that can be read. */
  loaded = Promise.resolve();
  #optionsFor;
  /** @type {{ driver: Driver, text: Strings, signal: AbortSignal } | undefined} */
  #running;
  /** The files that are in use, so that a change to one does not fetch the others. @type {Map<string, Promise<Lines[]>>} */
  #files = new Map();
  #round = 0;
  #backoff = new Backoff(() => this.#load(false));

  /** @param {(url: string) => Promise<RequestInit>} optionsFor */
  constructor(optionsFor) {
    this.#optionsFor = optionsFor;
  }

  /** @param {Overlay[]} drawings @param {GeoJson | string | null} borders @param {Strings} text */
  set(drawings, borders, text) {
    if (drawings.length > MOST_OVERLAYS) throw codedError("bad_geojson", text.tooManyOverlays(MOST_OVERLAYS));
    const [before, hadBorders] = [this.drawings, this.borders];
    [this.drawings, this.borders] = [[drawings].flat(), borders || null];
    // A framework sets an equal list of files again and again. Objects may have been changed in place.
    const areFiles = [this.borders ?? "", ...this.drawings.map((overlay) => overlay?.data)].every(
      (data) => typeof data === "string",
    );
    if (!(areFiles && JSON.stringify([before, hadBorders]) === JSON.stringify([this.drawings, this.borders])))
      this.#load(hadBorders === null);
  }

  /** @param {Driver} driver @param {Strings} text @param {AbortSignal} signal */
  attach(driver, text, signal) {
    this.#running = { driver, text, signal };
    signal.addEventListener("abort", () => {
      this.#running = undefined;
      this.#files.clear();
      this.#backoff.reset();
    });
    this.problems = [];
    if (this.borders || this.drawings.length) this.#load(true);
  }

  /** @param {boolean} showsBuiltIn */
  #load(showsBuiltIn) {
    if (!this.#running) return;
    const { driver, text, signal } = this.#running;
    const round = ++this.#round;
    // A host with its own borders may be forbidden to show others, even for a moment or after a failure.
    if (this.borders && showsBuiltIn)
      driver.change({}, { overlays: [0, new Float32Array(), new Float64Array()] });
    const overlays = [{ data: this.borders && this.borders !== NONE ? this.borders : [] }, ...this.drawings];
    for (const url of this.#files.keys())
      if (!overlays.some((overlay) => overlay?.data === url)) this.#files.delete(url);
    const reading = Promise.allSettled(overlays.map((overlay) => this.#read(overlay?.data, text, signal)));
    this.loaded = reading.then((results) => {
      if (round !== this.#round) return this.loaded;
      if (!signal.aborted && driver.isOpen) this.#show(driver, overlays, results, text);
    });
  }

  /** @param {unknown} data @param {Strings} text @param {AbortSignal} signal */
  async #read(data, text, signal) {
    if (typeof data !== "string") return linesOf(data, text);
    const fetchLines = async () =>
      linesOf(await fetchJson(data, { ...(await this.#optionsFor(data)), signal }, MOST_MB), text);
    const lines = this.#files.get(data) ?? fetchLines();
    this.#files.set(data, lines);
    lines.catch(() => this.#files.delete(data));
    return lines;
  }

  /**
   * The first of `overlays` is the borders.
   * @param {Driver} driver
   * @param {Overlay[]} overlays
   * @param {PromiseSettledResult<Lines[]>[]} results
   * @param {Strings} text
   */
  #show(driver, overlays, results, text) {
    /** @type {number[][][]} */
    const [parts, styles] = [[], []];
    let [count, borderCount] = [0, 0];
    this.problems = [];
    for (const [index, result] of results.entries()) {
      const { data, color, width } = overlays[index] ?? {};
      const lines = result.status === "fulfilled" ? result.value : [];
      const size = lines.reduce((sum, { points }) => sum + points.length / 2, 0);
      const cause =
        (result.status === "rejected" && result.reason.message) ||
        (color !== undefined && rgbOf(color) === undefined && text.notAColor(String(color))) ||
        (count + size > 2 * MOST_POINTS && text.tooManyPoints(MOST_POINTS)) ||
        (index > 0 && styles.length + lines.length > MOST_STYLES && text.tooManyStyles(MOST_STYLES));
      if (result.status === "rejected" && result.reason instanceof FetchFailure && !result.reason.isTooLarge)
        this.#backoff.schedule();
      if (cause) {
        const name = typeof data === "string" ? data : index ? `overlays[${index - 1}]` : "borders";
        this.problems.push({ code: "bad_geojson", message: text.undrawn(name, cause) });
        continue;
      }
      count += size;
      if (!index) borderCount = size;
      for (const own of lines) {
        parts.push(own.points);
        const pixels = Math.min(MOST_WIDTH, Math.max(0.25, own.width ?? (Number(width) || WIDTH)));
        if (index) styles.push([own.points.length / 2, rgbOf(own.color ?? color) ?? -1, pixels]);
      }
    }
    const [points, looks] = [new Float32Array(parts.flat()), new Float64Array(styles.flat())];
    driver.change({}, { overlays: [this.borders ? borderCount : undefined, points, looks] });
  }
}
