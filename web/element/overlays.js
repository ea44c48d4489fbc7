// The host's GeoJSON on the map, and its borders in place of the built-in ones.

/** @import { Driver } from "./driver.js" */
/** @import { Lines } from "./geojson.js" */
/** @import { Strings } from "../strings.js" */
/** @import { GeoJson, Overlay, Problem } from "../types.js" */
import { Backoff } from "../backoff.js";
import { codedError } from "../glue.js";
import { FetchFailure, fetchJson } from "../network/fetch.js";
import { colorOf, timeOf } from "./feature-style.js";
import { linesOf, MOST_POINTS } from "./geojson.js";

const [MOST_MB, MOST_STYLES, MOST_OVERLAYS] = [64, 64, 64];
const [WIDTH, MOST_WIDTH] = [1.5, 16];
/** As `borders`, it draws none. */
const NONE = "none";
/** A file of more points is a base map, which does not change. */
const MOST_RENEWED_POINTS = 100_000;

/** @param {Lines[]} all */
const sizeOf = (all) => all.reduce((sum, { points }) => sum + points.length / 2, 0);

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
  /** Why some could not be fetched again. @type {Map<string, string>} */
  #stale = new Map();
  /** The next time at which a feature begins or ends. @type {string | undefined} */
  #due;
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
      this.#stale.clear();
      this.#backoff.reset();
    });
    this.problems = [];
    if (this.borders || this.drawings.length) this.#load(true);
  }

  /** Fetches the overlays' files again. One that fails stays as it was, under a notice. */
  async renew() {
    if (!this.#running) return;
    const { text, signal } = this.#running;
    /** Tells whether anything is new. @param {unknown} url */
    const refetch = async (url) => {
      const held = typeof url === "string" && this.#files.get(url);
      const before = held && (await held.catch(() => undefined));
      if (!before || sizeOf(before) > MOST_RENEWED_POINTS) return typeof url === "string" && !before;
      const wasStale = this.#stale.has(url);
      try {
        const lines = await this.#fetch(url, text, signal);
        if (this.#files.get(url) === held) this.#files.set(url, Promise.resolve(lines));
        return this.#stale.delete(url) || JSON.stringify(lines) !== JSON.stringify(before);
      } catch (cause) {
        this.#stale.set(url, Object(cause).message);
        return !wasStale;
      }
    };
    const news = await Promise.all(this.drawings.map((overlay) => refetch(overlay?.data)));
    if (news.includes(true) || Date.parse(this.#due ?? "") <= Date.now()) this.#load(false);
  }

  /** @param {boolean} showsBuiltIn */
  #load(showsBuiltIn) {
    if (!this.#running) return;
    const { driver, text, signal } = this.#running;
    const round = ++this.#round;
    // A host with its own borders may be forbidden to show others, even for a moment or after a failure.
    if (this.borders && showsBuiltIn)
      driver.change({}, { overlays: [new Float32Array(), JSON.stringify([0, null, []])] });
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
    const lines = this.#files.get(data) ?? this.#fetch(data, text, signal);
    this.#files.set(data, lines);
    lines.catch(() => this.#files.delete(data));
    return lines;
  }

  /** @param {string} url @param {Strings} text @param {AbortSignal} signal */
  async #fetch(url, text, signal) {
    /** @type {RequestInit} */
    const options = { ...(await this.#optionsFor(url)), signal, cache: "no-cache" };
    return linesOf(await fetchJson(url, options, MOST_MB), text);
  }

  /**
   * The first of `overlays` is the borders.
   * @param {Driver} driver
   * @param {Overlay[]} overlays
   * @param {PromiseSettledResult<Lines[]>[]} results
   * @param {Strings} text
   */
  #show(driver, overlays, results, text) {
    /** @type {[number[][], [number, Omit<Lines, "points">][], Set<string>]} */
    const [parts, drawings, looks] = [[], [], new Set()];
    let [count, borderCount] = [0, 0];
    this.problems = [];
    for (const [index, result] of results.entries()) {
      const { data, color, width } = overlays[index] ?? {};
      const lines = result.status === "fulfilled" ? result.value : [];
      const size = sizeOf(lines);
      const ownLooks = index
        ? lines.map((it) => `${index} ${it.color} ${it.width} ${it.fill} ${it.fill_opacity}`)
        : [];
      const cause =
        (result.status === "rejected" && result.reason.message) ||
        (color !== undefined && !colorOf(color) && text.notAColor(String(color))) ||
        (count + size > 2 * MOST_POINTS && text.tooManyPoints(MOST_POINTS)) ||
        (new Set([...looks, ...ownLooks]).size > MOST_STYLES && text.tooManyStyles(MOST_STYLES));
      if (result.status === "rejected" && result.reason instanceof FetchFailure && !result.reason.isTooLarge)
        this.#backoff.schedule();
      if (cause) {
        const name = typeof data === "string" ? data : index ? `overlays[${index - 1}]` : "borders";
        this.problems.push({ code: "bad_geojson", message: text.undrawn(name, cause) });
        continue;
      }
      const stale = typeof data === "string" && this.#stale.get(data);
      if (stale) this.problems.push({ code: "no_updates", message: text.staleOverlay(String(data), stale) });
      for (const look of ownLooks) looks.add(look);
      count += size;
      if (!index) borderCount = size;
      for (const { points, ...own } of lines) {
        parts.push(points);
        const pixels = Math.min(MOST_WIDTH, Math.max(0.25, own.width ?? (Number(width) || WIDTH)));
        if (index)
          drawings.push([points.length / 2, { ...own, color: own.color ?? colorOf(color), width: pixels }]);
      }
    }
    const now = timeOf(new Date()) ?? "";
    const changes = drawings.flatMap(([, { from = "", until = "" }]) => [from, until]);
    this.#due = changes.filter((time) => time > now).sort()[0];
    const described = JSON.stringify([this.borders ? borderCount : null, now, drawings]);
    driver.change({}, { overlays: [new Float32Array(parts.flat()), described] });
  }
}
