// Palettes, for menus and legends. All of it needs the wasm module to be loaded.

/** @import { Pair, Palette, Palettes, Scene } from "../types.js" */
import { codedError, glue } from "../glue.js";
import { textOf } from "../network/fetch.js";

/** @typedef {[number, string | null][]} Stops */

/** Enough of a file for the parser to see that it is too long, also in UTF-16. */
const MOST_BYTES = 3 << 20;

/**
 * `range` is null unless the colours are tied to values. `stops` are at shares from 0 to 1, as a CSS
 * or canvas gradient takes them; two at one share make a step.
 * @param {Palette} palette
 * @returns {{ range: Pair | null, stops: Stops }}
 */
export function legendOf(palette) {
  const [range, stops] = JSON.parse(glue.describe_palette(JSON.stringify(palette)));
  return { range, stops };
}

/** A GR colour table as a layer's `palette`. @param {Blob} file @returns {Promise<Stops>} */
export async function readPal(file) {
  try {
    return JSON.parse(glue.parse_pal(await textOf(file.slice(0, MOST_BYTES))));
  } catch (cause) {
    throw codedError("bad_palette", `the palette cannot be read: ${/** @type {Error} */ (cause).message}`);
  }
}

/**
 * A link must not depend on the page that made it, so the host's names give way to their colours.
 * @param {Scene} scene
 * @param {Palettes} palettes
 */
export function withPalettes(scene, palettes) {
  if (!Array.isArray(scene.layers)) return scene;
  const layers = scene.layers.map((layer) => {
    const name = layer?.palette;
    const isOwn = typeof name === "string" && Object.hasOwn(palettes, name);
    return isOwn ? { ...layer, palette: palettes[name] } : layer;
  });
  return { ...scene, layers };
}
