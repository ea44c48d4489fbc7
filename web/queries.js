// Questions about a layer's data, which need not be one of the scene's layers. Values are in the
// variable's own unit, and are of the scene's time and member.

/** @import { Extreme, Profile, Storm } from "./analysis.js" */
/** @import { Driver } from "./driver.js" */
/** @import { Histogram, Hit, Layer, Pair, Place } from "./types.js" */

/** @param {Driver} driver @param {string} question @param {Partial<Layer>} layer @param {Place} [place] */
async function ask(driver, question, layer, place) {
  const answer = driver.core.ask(question, JSON.stringify(layer ?? null), JSON.stringify(place ?? null));
  driver.refresh();
  return JSON.parse(await answer);
}

/**
 * Of its values in the vertical range; null until its data are at hand.
 * @param {Driver} driver @param {Partial<Layer>} layer @returns {Histogram | null}
 */
export const histogramOf = (driver, layer) => JSON.parse(driver.core.histogram(JSON.stringify(layer)));

/**
 * The exact value, or NaN where it is missing.
 * @param {Driver} driver @param {Partial<Layer>} layer @param {Place} place @returns {Promise<number>}
 */
export const valueAt = async (driver, layer, place) =>
  (await ask(driver, "value", layer, place)) ?? Number.NaN;

/**
 * Gives a hit the exact value of a statistic, of which rays see only a lattice, and that of the variable
 * that colours an isosurface.
 * @param {Driver} driver @param {Hit | null} hit @returns {Promise<Hit | null>}
 */
export async function withExactValues(driver, hit) {
  const layer = hit && driver.status.layers[hit.layer]?.layer;
  if (!hit || !layer) return hit;
  const isColored = layer.type === "isosurface" && layer.color_by;
  const [value, color_value] = await Promise.all([
    layer.statistic && ask(driver, "value", layer, hit),
    isColored && ask(driver, "color_value", layer, hit),
  ]);
  return Object.assign(hit, { value: value ?? hit.value }, isColored && { color_value });
}

/**
 * Of what the layer shows in view; null if that is nothing.
 * @param {Driver} driver @param {"maximum" | "minimum"} end @param {Partial<Layer>} layer @returns {Promise<Extreme | null>}
 */
export const extremeOf = (driver, end, layer) => ask(driver, end, layer);

/** Null unless the place is in the picture. @param {Driver} driver @param {Place} place @returns {Pair | null} */
export const pixelOfPlace = (driver, place) => JSON.parse(driver.core.pixelOf(JSON.stringify(place)));

/** @param {Driver} driver @param {Partial<Layer>} layer @param {Place} place @returns {Promise<Storm>} */
export const stormAt = (driver, layer, place) => ask(driver, "storm", layer, place);

/**
 * @param {Driver} driver @param {Partial<Layer>} layer @param {{ lon: number, lat: number }} place
 * @returns {Promise<Profile>}
 */
export const profileAt = (driver, layer, { lon, lat }) =>
  ask(driver, "profile", layer, { lon, lat, height_m: 0 });
