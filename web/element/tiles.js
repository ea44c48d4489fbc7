// Fetches a host's XYZ tiles, and joins those in view into one picture.

/** @import { Strings } from "../strings.js" */
/** @import { Changes, Pair } from "../types.js" */
/** @typedef {[limits: [Pair, Pair], kmPerPixel: number]} Ground As `Core::ground_in_view` gives it. */
/** @typedef {{ zoom: number, x: number, y: number, columns: number, rows: number }} Block */
import { fetchBytes } from "../network/fetch.js";
import { clamp } from "../ui/format.js";

const TILE_PIXELS = 256;
/** Tiles each way, and so 2048 pixels. */
const MOST_ACROSS = 8;
const MOST_ZOOM = 18;
const MOST_KEPT = 2 * MOST_ACROSS ** 2;
const MOST_MB = 4;
const EQUATOR_KM = 40_075;
const RADIANS = Math.PI / 180;

/** As a share of the world's square, from the north. @param {number} lat */
const mercatorY = (lat) => clamp(0.5 - Math.asinh(Math.tan(lat * RADIANS)) / (2 * Math.PI), 0, 1);

/** The tiles whose pixels come nearest to the picture's, or coarser ones if those are too many. @param {Ground} ground @returns {Block} */
function blockFor([[lons, [south, north]], kmPerPixel]) {
  const worldPixels = (EQUATOR_KM * Math.cos(((south + north) / 2) * RADIANS)) / kmPerPixel;
  for (let zoom = clamp(Math.round(Math.log2(worldPixels / TILE_PIXELS)), 0, MOST_ZOOM); ; zoom--) {
    const count = 2 ** zoom;
    const [west, east] = lons.map((lon) => (lon / 360 + 0.5) * count);
    const [x, y] = [Math.floor(west), Math.min(count - 1, Math.floor(mercatorY(north) * count))];
    const columns = clamp(Math.ceil(east) - x, 1, count);
    const rows = Math.max(1, Math.ceil(mercatorY(south) * count) - y);
    if (Math.max(columns, rows) > MOST_ACROSS && zoom) continue;
    return { zoom, x: columns === count ? 0 : (x + count) % count, y, columns, rows };
  }
}

export class Tiles {
  #template;
  #optionsFor;
  /** By URL, the last used last. One that the host lacks is kept as its error. @type {Map<string, ImageBitmap | Error>} */
  #kept = new Map();
  #block = "";
  #requests = new AbortController();
  #hasHadTile = false;

  /** @param {string} template @param {Strings} text @param {(url: string) => Promise<RequestInit>} optionsFor */
  constructor(template, text, optionsFor) {
    if (!["{z}", "{x}", "{y}"].every((field) => template.includes(field))) throw new Error(text.notATemplate);
    this.#template = template;
    this.#optionsFor = optionsFor;
  }

  close() {
    this.#requests.abort();
    this.#kept.clear();
  }

  /**
   * Gives nothing if its tiles are those of the call before, or if a later call wants others.
   * @param {Ground} ground
   * @returns {Promise<{ drape?: Changes["drape"], failure?: string } | undefined>}
   */
  async cover(ground) {
    const block = blockFor(ground);
    if (JSON.stringify(block) === this.#block) return;
    this.#block = JSON.stringify(block);
    this.#requests.abort();
    this.#requests = new AbortController();
    const [{ signal }, { zoom, x, y, columns, rows }] = [this.#requests, block];
    const count = 2 ** zoom;
    const cells = Array.from({ length: columns * rows }, (_, n) => [n % columns, Math.floor(n / columns)]);
    const tiles = await Promise.all(
      cells.map(([column, row]) => this.#tile({ z: zoom, x: (x + column) % count, y: y + row }, signal)),
    );
    if (signal.aborted) return;
    if (tiles.every((tile) => tile instanceof Error)) {
      // A host that has given some may well lack all of a region or of a zoom.
      return { failure: tiles.find((error) => !(this.#hasHadTile && Object(error).isMissing))?.message };
    }
    this.#hasHadTile = true;

    const [width, height] = [columns * TILE_PIXELS, rows * TILE_PIXELS];
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })
    );
    for (const [n, tile] of tiles.entries()) {
      const [left, top] = cells[n].map((index) => index * TILE_PIXELS);
      if (!(tile instanceof Error)) pen.drawImage(tile, left, top);
    }
    const bounds = Float64Array.of(x, y, x + columns, y + rows).map((index) => index / count);
    return { drape: [new Uint8Array(pen.getImageData(0, 0, width, height).data.buffer), width, bounds] };
  }

  /** @param {Record<string, number>} fields @param {AbortSignal} signal @returns {Promise<ImageBitmap | Error>} */
  async #tile(fields, signal) {
    const url = this.#template.replace(/\{([zxy])\}/g, (_, name) => `${fields[name]}`);
    const tile = this.#kept.get(url) ?? (await this.#fetch(url, signal).catch((error) => error));
    this.#kept.delete(url);
    if (tile instanceof ImageBitmap || tile.isMissing) this.#kept.set(url, tile);
    if (this.#kept.size > MOST_KEPT) this.#kept.delete([...this.#kept.keys()][0]);
    return tile;
  }

  /** @param {string} url @param {AbortSignal} signal */
  async #fetch(url, signal) {
    const options = { ...(await this.#optionsFor(url)), signal };
    const bytes = await fetchBytes(url, options, { mostMb: MOST_MB, isOnce: true });
    // Some hosts answer "204 No Content" for a tile that they lack.
    if (!bytes.length) throw Object.assign(new Error("HTTP 204"), { isMissing: true });
    const size = { resizeWidth: TILE_PIXELS, resizeHeight: TILE_PIXELS };
    return createImageBitmap(new Blob([bytes]), { ...size, resizeQuality: "high" });
  }
}
