// Samples of a layer's colours.

import { isPaintable } from "./describe.js";
import { h, icon } from "./dom.js";
/** @import { Stops } from "./palettes.js" */
/** @import { Layer } from "../types.js" */
import { legendOf } from "./palettes.js";

/** A CSS background that runs between two percentages. @param {Stops} stops @param {number[]} ends */
export const gradient = (stops, ends = [0, 100]) =>
  `linear-gradient(90deg,${stops.map(([share, color]) => `${color ?? "transparent"} ${ends[0] + (ends[1] - ends[0]) * share}%`)})`;

/** @param {Layer} layer */
export const hasPalette = (layer) =>
  ["volume", "slice"].includes(layer.type) || (isPaintable(layer) && !!layer.color_by);

/** @param {Layer} layer */
export function swatch(layer) {
  const node = h("span", "swatch");
  if (hasPalette(layer)) node.style.background = gradient(legendOf(layer.palette ?? "greys").stops);
  else if (layer.type === "isosurface") node.style.background = layer.color ?? "";
  else node.append(icon(layer.type));
  node.style.color = layer.color ?? "";
  return node;
}
