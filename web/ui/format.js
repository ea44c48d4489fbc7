// Numbers, units, times and colours as the page shows them.

/** @import { Layer } from "../types.js" */
import { palettes } from "../skybrick-viewer.js";
import { text } from "../strings.js";

const DAY = new Intl.DateTimeFormat(text.locale, {
  weekday: "short",
  day: "numeric",
  month: "short",
  year: "numeric",
  timeZone: "UTC",
});

const SHORT_DAY = new Intl.DateTimeFormat(text.locale, { day: "numeric", month: "short", timeZone: "UTC" });

export const LEVEL_UNITS = { pressure: "hPa", height: "m" };

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** The greatest of 1, 2 and 5 times a power of ten that is not above `limit`. @param {number} limit */
export function niceStep(limit) {
  const [digits, power] = limit.toExponential().split("e");
  return Number(`${[5, 2, 1].find((factor) => factor <= Number(digits))}e${power}`);
}

/** @param {number} value @param {number} step */
export const roundTo = (value, step) => Number((Math.round(value / step) * step).toPrecision(12));

/** @param {number} value */
export function number(value, digits = 6) {
  const rounded = Number(Math.abs(value) < 10 ** digits ? value.toPrecision(digits) : value.toFixed());
  const isTiny = rounded !== 0 && Math.abs(rounded) < 1e-3;
  return (isTiny ? rounded.toExponential() : String(rounded)).replaceAll("-", "−");
}

/** Raises exponents, such as ecCodes' `s**-1` and CF's `s-1`. @param {string} written */
export const units = (written) =>
  written.replace(/([a-z])(?:\*\*|\^)?(-?\d)(?![\w.])/gi, (_, unit, power) =>
    [unit, ...[...power].map((sign) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[sign] ?? "⁻")].join(""),
  );

/** @param {number} degrees @param {"lon" | "lat"} axis */
export function angle(degrees, axis) {
  const wrapped = degrees - 360 * Math.round(degrees / 360);
  return `${roundTo(Math.abs(wrapped), 0.01)}°${(axis === "lon" ? "EW" : "NS")[wrapped < 0 ? 1 : 0]}`;
}

/** Milliseconds, or NaN for a date that only a model's calendar has. @param {string} time */
function instant(time) {
  const date = new Date(time);
  return time > "1583" && date.toJSON()?.startsWith(time.slice(0, 10)) ? date.getTime() : Number.NaN;
}

/** @param {string} time */
export function utc(time) {
  if (time === "0000-01-01T00:00:00Z") return text.undated;
  const [date, clock] = time.split("T");
  const day = Number.isNaN(instant(time)) ? date : DAY.format(instant(time)).replace(",", "");
  return `${day}, ${clock.replace(/(:00)?Z/, "")} UTC`;
}

/** @param {string} run @param {string} time */
export function leadTime(run, time) {
  const hours = (instant(time) - instant(run)) / 3.6e6;
  return hours >= 0 ? `+${roundTo(hours, 0.01)} h` : "";
}

/** @type {Map<string | undefined, string[]> | undefined} */
let colors;

export function paletteColors() {
  colors ??= new Map(JSON.parse(palettes()));
  return colors;
}

/** A layer's CSS background; a palette runs between two percentages. @param {Layer} layer */
export function paint(layer, [from, to] = [0, 100]) {
  if (layer.type === "isosurface") return layer.color ?? "";
  const stops = paletteColors().get(layer.palette) ?? [];
  const placed = stops.map((color, n) => `${color} ${from + ((to - from) * n) / (stops.length - 1)}%`);
  return `linear-gradient(90deg,${placed})`;
}

/**
 * The isovalue or the slice's position.
 * @param {Layer} layer
 * @param {string} unit
 * @param {import("../types.js").Axis} axis
 */
export function whereIs(layer, unit, axis) {
  if (layer.type === "isosurface" && layer.value !== undefined)
    return `${number(layer.value)} ${units(unit)}`;
  if (layer.type !== "slice" || layer.at === undefined || !layer.axis) return "";
  return layer.axis === "level" ? `${number(layer.at)} ${LEVEL_UNITS[axis]}` : angle(layer.at, layer.axis);
}

/** Capitalises a first word, but not a path or a URL. @param {string} message */
export const sentence = (message) =>
  message.replace(/^[a-z](?=[a-z]+([ –]|$))/, (letter) => letter.toUpperCase());

/** @param {string} time */
export const shortDay = (time) =>
  Number.isNaN(instant(time)) ? time.slice(5, 10) : SHORT_DAY.format(instant(time));
