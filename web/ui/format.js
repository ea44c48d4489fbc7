// Numbers and times as the page shows them.

import { text } from "../strings.js";

/** They are slow to make. @type {Map<string, Intl.DateTimeFormat>} */
const dayFormats = new Map();

/** @param {number} ms @param {boolean} isFull */
function dayOf(ms, isFull) {
  const key = `${text.locale} ${isFull}`;
  const more = isFull && /** @type {const} */ ({ weekday: "short", year: "numeric" });
  const format =
    dayFormats.get(key) ??
    new Intl.DateTimeFormat(text.locale, { day: "numeric", month: "short", timeZone: "UTC", ...more });
  dayFormats.set(key, format);
  return format.format(ms).replace(",", "");
}

/** Joins what is there. @param {unknown[]} parts */
export const joined = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** Into ±180°. @param {number} degrees */
export const wrapped = (degrees) => degrees - 360 * Math.round(degrees / 360);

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

/** Milliseconds, or NaN for a date that only a model's calendar has. @param {string} time */
function instant(time) {
  const date = new Date(time);
  return time > "1583" && date.toJSON()?.startsWith(time.slice(0, 10)) ? date.getTime() : Number.NaN;
}

/** @param {string} time */
export function utc(time) {
  if (time === "0000-01-01T00:00:00Z") return text.undated;
  const [date, clock] = time.split("T");
  const day = Number.isNaN(instant(time)) ? date : dayOf(instant(time), true);
  return `${day}, ${clock.replace(/(:00)?Z/, "")} UTC`;
}

/** @param {string} run @param {string} time */
export function leadTime(run, time) {
  const hours = (instant(time) - instant(run)) / 3.6e6;
  return hours >= 0 ? `+${roundTo(hours, 0.01)} h` : "";
}

/** Capitalises a first word, but not a path or a URL, and writes times as the title does. @param {string} message */
export const sentence = (message) =>
  message
    .replace(/^[a-z](?=[a-z]+([ –]|$))/, (letter) => letter.toUpperCase())
    .replace(/(?<=\b(?:at|for|showing|of) )\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g, utc);

/** @param {string} time */
export const shortDay = (time) =>
  Number.isNaN(instant(time)) ? time.slice(5, 10) : dayOf(instant(time), false);
