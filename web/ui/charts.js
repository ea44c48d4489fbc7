// The layers of the standard charts: the surface, and 850, 500 and 300 hPa.

/** @import { Driver } from "../element/driver.js" */
/** @import { Draft, Layer, Manifest, Pair } from "../types.js" */
import { hasAloft, manifestOf } from "./describe.js";
import { UNBOUNDED } from "./sliders.js";
import { valueUnit } from "./units.js";

export const CHART_UNITS = /** @type {const} */ ({ speed: "kt", temperature: "C" });
/** Of the isotachs, by the unit shown: where a jet begins, the top of the scale, and the step. */
const ISOTACHS = { kt: [60, 180, 20], "m/s": [30, 90, 10] };
/** In 1/s. The extremes of a fine grid would leave all else pale. @type {Pair} */
const VORTICITY_RANGE = [-2e-4, 2e-4];
/** In m, by the level's hPa. @type {Record<number, number>} */
const HEIGHT_STEPS = { 850: 40, 500: 60, 300: 120 };
/** In degrees of latitude. Those steps may leave a smaller domain without a line, so it gets its own. */
const SYNOPTIC_SPAN = 10;
/** In K. */
const TEMPERATURE_BAND = 2;

/** The name of its first 2-D field of a quantity. @param {Manifest | null} manifest @param {string} id */
export const flatField = (manifest, id) =>
  manifest?.variables.find(({ surface }, n) => surface && manifest.quantities[n][0] === id)?.name;

/**
 * Each gives its layers, from the first dataset that has its contours, or is missing.
 * @param {Driver} driver
 * @param {Draft} scene
 */
export function charts(driver, scene) {
  const datasets = [undefined, ...Object.keys(scene.datasets ?? {})].map((dataset) => ({
    dataset,
    manifest: manifestOf(driver, scene, dataset),
  }));

  function surface() {
    const source = datasets.find(({ manifest }) => flatField(manifest, "sea_level_pressure"));
    if (!source) return;
    const { dataset, manifest } = source;
    // A total may have been adding up for days, so a rate says more of the time on show.
    const rain = flatField(manifest, "precipitation_rate") ?? flatField(manifest, "precipitation");
    /** @type {Layer[]} */
    const fills = rain ? [{ type: "slice", dataset, variable: rain }] : [];
    /** @type {Layer} */
    const isobars = { type: "contours", dataset, variable: flatField(manifest, "sea_level_pressure") };
    return () => [...fills, isobars];
  }

  /** @param {number} at In hPa. @param {string} variable That of its colours. @param {() => Partial<Layer>} look */
  function aloft(at, variable, look) {
    const { axis, range: [bottom, top] = [0, 0] } = scene.vertical;
    const source = datasets.find(({ manifest }) => hasAloft(manifest, "geopotential_height"));
    if (!source || axis !== "pressure" || at > bottom || at < top) return;
    const { dataset, manifest } = source;
    const { south, north } = driver.status.reach;
    const interval = north - south < SYNOPTIC_SPAN ? undefined : HEIGHT_STEPS[at];
    const place = /** @type {const} */ ({ dataset, axis: "level", at });
    return () =>
      /** @type {Layer[]} */ (
        [
          hasAloft(manifest, variable) && { type: "slice", variable, ...place, ...look() },
          { type: "contours", variable: "geopotential_height", ...place, interval },
          hasAloft(manifest, "eastward_wind") && { type: "barbs", ...place },
        ].filter(Boolean)
      );
  }

  /** @returns {Partial<Layer>} */
  function isotachs() {
    const { name, own } = valueUnit("m/s", { units: { ...CHART_UNITS, ...scene.units } });
    const [least, most, interval] = ISOTACHS[name === "kt" ? name : "m/s"].map(own);
    return {
      palette: "purples",
      range: [least - 2 * interval, most],
      filter: [least, UNBOUNDED[1]],
      interval,
    };
  }

  return {
    surface: surface(),
    hpa850: aloft(850, "temperature", () => ({ interval: TEMPERATURE_BAND })),
    hpa500: aloft(500, "relative_vorticity", () => ({ range: VORTICITY_RANGE })),
    hpa300: aloft(300, "wind_speed", isotachs),
  };
}
