// Samples of a layer's colours.

/** @import { Stops } from "../palettes.js" */
/** @import { Layer, Pair } from "../types.js" */
import { legendOf } from "../palettes.js";
import { h, icon } from "./dom.js";

/** Narrower bands cannot be told from a smooth bar. */
const MOST_BANDS = 100;

/** A CSS background that runs between two percentages. @param {Stops} stops @param {number[]} ends */
export const gradient = (stops, ends = [0, 100]) =>
  `linear-gradient(90deg,${stops.map(([share, color]) => `${color} ${ends[0] + (ends[1] - ends[0]) * share}%`)})`;

/** @param {Stops} stops @returns {Stops} */
export const mirrored = (stops) => stops.toReversed().map(([share, color]) => [1 - share, color]);

/** @param {Layer} layer */
export const hasPalette = ({ type, color_by }) =>
  type === "volume" || type === "slice" || (type === "isosurface" && !!color_by);

/** @param {Layer} layer */
export function swatch(layer) {
  const node = h("span", "swatch");
  if (hasPalette(layer)) node.style.background = gradient(legendOf(layer.palette ?? "greys").stops);
  else if (layer.type === "isosurface") node.style.background = layer.color ?? "";
  else node.append(icon(layer.type));
  node.style.color = layer.color ?? "";
  return node;
}

/** @param {Stops} stops @param {number} share */
function colorAt(stops, share) {
  const before = stops.findLastIndex(([at]) => at <= share);
  const [[from, a], [to, b]] = [stops[before] ?? stops[0], stops[before + 1] ?? stops[before]];
  const weight = to > from ? (share - from) / (to - from) : 0;
  const channel = (/** @type {string} */ color, /** @type {number} */ n) =>
    Number.parseInt(color.slice(n, n + 2), 16);
  return `rgb(${[1, 3, 5].map((n) => Math.round(channel(a, n) * (1 - weight) + channel(b, n) * weight))})`;
}

/**
 * Each band has the colour of its middle.
 * @param {Stops} stops
 * @param {Pair} range
 * @param {number} interval
 * @param {number} origin One of the bands' edges.
 * @returns {Stops}
 */
export function banded(stops, [low, high], interval, origin) {
  const width = interval / (high - low);
  if (width < 1 / MOST_BANDS) return stops;
  /** @type {Stops} */
  const steps = [];
  const first = origin + Math.floor((low - origin) / interval) * interval;
  for (let edge = (first - low) / (high - low); edge < 1; edge += width) {
    const color = colorAt(stops, edge + width / 2);
    steps.push([Math.max(0, edge), color], [Math.min(1, edge + width), color]);
  }
  return steps;
}
