// Questions about the picture, and about a layer's data. The layer need not be one of the scene's. Values
// are in the variable's own unit, and are of the scene's member, and of its time unless another is given.

/** @import { Driver } from "./driver.js" */
/** @import { Cell, Diagnosis, Extreme, Hit, Layer, Pair, Particles, Place, Profile, Reading, Storm } from "../types.js" */

/** @param {unknown} value */
const json = (value) => JSON.stringify(value, (_, member) => member ?? undefined) ?? "null";

/** @param {Driver} driver @param {Partial<Layer>} layer @param {unknown} question As Rust's `Question`. @param {string} [time] */
const ask = (driver, layer, question, time) =>
  driver.ask((engine) => engine.ask(json(layer), json(question), time));

/**
 * The exact value, or NaN where it is missing.
 * @param {Driver} driver @param {Partial<Layer>} layer @param {Place} value @param {string} [time] @returns {Promise<number>}
 */
export const valueAt = async (driver, layer, value, time) =>
  (await ask(driver, layer, { value }, time)) ?? Number.NaN;

/**
 * What is drawn at a pixel, once the scene's data are there. A statistic, of which rays see only a
 * lattice, gets its exact value, and an isosurface that of the variable that colours it.
 * @param {Driver} driver @param {number} x @param {number} y @returns {Promise<Hit | null>}
 */
export async function pickAt(driver, x, y) {
  const data = () => JSON.stringify({ ...driver.scene, camera: null });
  await driver.until(() => driver.status.is_loaded);
  const [before, { layers }] = [data(), driver.status];
  const hit = await driver.ask((engine) => engine.pick(x, y));
  if (hit === undefined) return pickAt(driver, x, y);
  const layer = layers[hit?.layer]?.layer;
  const isColored = layer?.type === "isosurface" && layer.color_by;
  if (!(isColored || layer?.statistic)) return hit;
  // What is asked afterwards must be of the same scene.
  if (data() !== before) return pickAt(driver, x, y);
  const [value, color_value] = await Promise.all([
    layer.statistic && ask(driver, layer, { value: hit }),
    isColored && ask(driver, layer, { color_value: hit }),
  ]);
  return Object.assign(hit, { value: value ?? hit.value }, isColored && { color_value });
}

/**
 * The longitude and latitude on the map under a pixel, and the level of the vertical axis beside it.
 * @param {Driver} driver @param {Pair} pixel @returns {Promise<[Pair | null, number | null]>}
 */
export const locate = (driver, pixel) =>
  driver.ask((engine) => engine.read("locate", ...pixel)).catch(() => [null, null]);

/** Of the contours and barbs on levels. @param {Driver} driver @param {Pair} pixel @returns {Promise<Reading[]>} */
export const readingsAt = (driver, pixel) =>
  driver.ask((engine) => engine.read("readings", ...pixel)).catch(() => []);

/** The pixel of the map below a place. @param {Driver} driver @param {Place} place @returns {Promise<Pair | null>} */
export const footOf = (driver, { lon, lat }) =>
  driver.ask((engine) => engine.read("foot_of", lon, lat)).catch(() => null);

/**
 * Of what the layer shows in view; null if that is nothing.
 * @param {Driver} driver @param {"maximum" | "minimum"} end @param {Partial<Layer>} layer @returns {Promise<Extreme | null>}
 */
export const extremeOf = (driver, end, layer) => ask(driver, layer, end);

/** @param {Driver} driver @param {Partial<Layer>} layer @param {Place} storm @returns {Promise<Storm>} */
export const stormAt = (driver, layer, storm) => ask(driver, layer, { storm });

/** @param {Driver} driver @param {Partial<Layer>} layer @param {{ lon: number, lat: number }} place @param {string} [time] @returns {Promise<Profile>} */
export const profileAt = (driver, layer, { lon, lat }, time) =>
  ask(driver, layer, { profile: [lon, lat] }, time);

/** @param {Driver} driver @param {Partial<Layer>} layer @param {{ lon: number, lat: number }} place @returns {Promise<Diagnosis>} */
export const diagnosisAt = (driver, layer, { lon, lat }) => ask(driver, layer, { sounding: [lon, lat] });

/** Of the picture on screen. @param {Driver} driver @returns {Promise<Particles[]>} */
export const particlesOf = (driver) => ask(driver, {}, "particles");

/** The strongest storms of the viewer's own dataset. @param {Driver} driver @returns {Promise<Cell[]>} */
export const cellsOf = (driver) => ask(driver, {}, "cells");

/** Null without a model there. @param {Driver} driver @param {Pair} model_motion The place. @returns {Promise<Pair | null>} */
export const modelMotionAt = (driver, model_motion) => ask(driver, {}, { model_motion });
