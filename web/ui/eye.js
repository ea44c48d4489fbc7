// Finds a tropical cyclone's eye: the hole beside the strongest echo, with echo on all its sides.

/** @import { Driver } from "../element/driver.js" */
/** @import { Layer } from "../types.js" */
import { extremeOf, valueAt } from "../element/queries.js";
import { roundTo } from "./format.js";

/** It is sought on a lattice of about 8 km, out to this many steps from the strongest echo. */
const REACH = 9;
const STEP_DEGREES = 0.072;
/** In dB: a shallower hole is no eye. */
const LEAST_DEPTH = 10;

/** Without an eye, the place of the strongest echo in view. @param {Driver} driver @param {Partial<Layer>} echo */
export async function findEye(driver, echo) {
  const peak = await extremeOf(driver, "maximum", echo);
  if (!peak) return null;
  const { value, ...place } = peak;
  const at = (/** @type {number} */ column, /** @type {number} */ row) => ({
    lon: roundTo(peak.lon + ((column - REACH) * STEP_DEGREES) / Math.cos((peak.lat * Math.PI) / 180), 0.01),
    lat: roundTo(peak.lat + (row - REACH) * STEP_DEGREES, 0.01),
  });
  const steps = [...Array(2 * REACH + 1).keys()];
  const echoAt = async (/** @type {number} */ column, /** @type {number} */ row) =>
    (await valueAt(driver, echo, { ...place, ...at(column, row) })) || 0;
  const rows = await Promise.all(steps.map((row) => Promise.all(steps.map((column) => echoAt(column, row)))));

  const rim = (/** @type {number[]} */ line, /** @type {number} */ n) =>
    Math.min(Math.max(...line.slice(0, n + 1)), Math.max(...line.slice(n)));
  const holes = rows.flatMap((line, row) =>
    line.map((own, column) => {
      const across = rows.map((other) => other[column]);
      return { column, row, depth: Math.min(rim(line, column), rim(across, row)) - own };
    }),
  );
  const deepest = Math.max(...holes.map(({ depth }) => depth));
  if (deepest < LEAST_DEPTH) return at(REACH, REACH);
  const floor = holes.filter(({ depth }) => depth > 0.85 * deepest);
  const mean = (/** @type {"column" | "row"} */ side) =>
    floor.reduce((sum, hole) => sum + hole[side], 0) / floor.length;
  return at(mean("column"), mean("row"));
}
