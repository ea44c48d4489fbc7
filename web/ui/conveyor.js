// Finds warm conveyor belts: of many parcels that start low in the middle latitudes, those that rise the most.

/** @import { Driver } from "../element/driver.js" */
/** @import { Draft, Layer } from "../types.js" */
import { flatField } from "./charts.js";
import { hasAloft, hasVerticalMotion } from "./describe.js";
import { clamp } from "./format.js";

const [LEAST_HOURS, HOURS] = [24, 48];
/** In hPa: the usual criterion, and what is left of it where the vertical motion must be inferred. */
const [ASCENT, INFERRED_ASCENT] = [600, 450];
const SEEDS = { level: [975, 790], count: 8000 };
/** Nearer to the equator, air rises in storms of another kind. */
const LATITUDES = [25, 70];

/** Gives its layers, where the data allow them. @param {Driver} driver @param {Draft} scene */
export function conveyorBelt(
  { manifest, status },
  { time = "", camera, vertical: { axis, range = [0, 0] } },
) {
  if (!manifest || axis !== "pressure" || range[0] < 900 || range[1] > 300) return;
  const hoursLeft = (from = "") => (Date.parse(manifest.times.at(-1) ?? "") - Date.parse(from)) / 3.6e6;
  const rises = hasVerticalMotion(manifest);
  const canFollow = hasAloft(manifest, "eastward_wind") && (rises || hasAloft(manifest, "dew_point"));
  const { south, north } = status.reach;
  const lat = LATITUDES.map((it) => clamp((camera.lat ?? 0) < 0 ? -it : it, south, north)).sort(
    (a, b) => a - b,
  );
  if (!canFollow || lat[1] - lat[0] < 10 || !(hoursLeft(manifest.times[0]) >= LEAST_HOURS)) return;

  // It starts as near to the scene's time as still leaves it two days.
  const start = manifest.times.findLast((it) => it <= time && hoursLeft(it) >= HOURS) ?? manifest.times[0];
  const motion = rises ? { ascent: ASCENT } : { ascent: INFERRED_ASCENT, moist: true };
  const isobars = flatField(manifest, "sea_level_pressure");
  const heights = { variable: "geopotential_height", axis: "level", at: Math.min(1000, range[0]) };
  const lines = isobars ? { variable: isobars } : hasAloft(manifest, heights.variable) && heights;
  return () =>
    /** @type {Layer[]} */ ([
      { type: "trajectories", seeds: { ...SEEDS, lat }, start, hours: HOURS, ...motion },
      ...(lines ? [{ type: "contours", ...lines }] : []),
    ]);
}
