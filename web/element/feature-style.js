// How a GeoJSON feature looks and when it is valid, by its properties: those of the simplestyle convention, and
// those of warnings as CAP and the US National Weather Service name them.

import { clamp } from "../ui/format.js";

/** @typedef {{ color?: string, width?: number, fill?: string, fill_opacity?: number, from?: string, until?: string }} Style */

/** Less than simplestyle's 0.6, so that the map can be read through it. */
const FILL_OPACITY = 0.2;
const WARNING_WIDTH = 3;
const MOST_LETTERS = 60;
/** The customary ones. @type {[RegExp, string][]} */
const EVENT_COLORS = [
  [/tornado/i, "#ff0000"],
  [/thunderstorm/i, "#ffa500"],
  [/flood/i, "#00a000"],
];
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?))? ?(Z|[+-]\d\d:?\d\d)?$/;

/** If it is `#rgb` or `#rrggbb`. @param {unknown} color */
export const colorOf = (color) =>
  String(color)
    .toLowerCase()
    .match(/^#([\da-f]{3}){1,2}$/)?.[0];

/** To the second, as Rust reads it. @param {Date} date */
export const timeOf = (date) =>
  date
    .toJSON()
    ?.match(/^\d{4}-.{14}/)?.[0]
    .concat("Z");

/** Of the first that is an ISO 8601 time. One without a zone is in UTC. @param {unknown[]} values */
const firstTime = (...values) =>
  values
    .map((value) => String(value).trim().match(ISO_TIME))
    .map((parts) => parts && timeOf(new Date(`${parts[1]}T${parts[2] ?? "00:00"}${parts[3] ?? "Z"}`)))
    .find(Boolean) ?? undefined;

/** @param {any} properties @param {boolean} isPoint @returns {Style} */
export function styleOf(properties, isPoint) {
  const own = properties ?? {};
  const from = firstTime(own.onset, own.effective, own.polygon_begin);
  const until = firstTime(own.ends, own.expires, own.polygon_end);
  const customary = until && EVENT_COLORS.find(([words]) => words.test(labelOf(own)))?.[1];
  const [width, opacity, fill] = [
    Number(own["stroke-width"]),
    Number(own["fill-opacity"] ?? Number.NaN),
    colorOf(own.fill),
  ];
  return {
    color: colorOf(own[isPoint ? "marker-color" : "stroke"]) ?? customary,
    width: width > 0 ? width : customary ? WARNING_WIDTH : undefined,
    fill,
    fill_opacity: Number.isNaN(opacity) ? (fill || until ? FILL_OPACITY : 0) : clamp(opacity, 0, 1),
    from,
    until,
  };
}

/** @param {any} properties */
export function labelOf(properties) {
  const label =
    [properties?.title, properties?.event, properties?.ps].find((it) => typeof it === "string") ?? "";
  // A lone surrogate is no text to Rust.
  return [...label.replace(/[\s\p{Cc}\p{Cs}]+/gu, " ").trim()].slice(0, MOST_LETTERS).join("");
}
