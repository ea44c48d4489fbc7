// The scene keeps each variable's own unit; the page shows the one that the user chose.

/** @import { Pair, Place, Scene, ShownUnit } from "../types.js" */
import { glue } from "../glue.js";
import { joined, number, roundTo } from "./format.js";

/**
 * @typedef {object} Unit
 * @property {string} name
 * @property {(own: number) => number} shown Rounded so that a number that was typed comes back.
 * @property {(shown: number) => number} own
 * @property {(own: number, digits?: number) => string} label
 * @property {boolean} [log] Whether a slider goes by the logarithm.
 * @property {boolean} [isInset] Whether a slider stops short of its limits, as the domain's edge has no data.
 * @property {boolean} [isReversed] Whether it rises as the own unit falls, as a flight level does with pressure.
 */

/** @param {number} value @param {number} count */
const digitsOf = (value, count) => Number(value.toPrecision(count));

/** @param {string} name @returns {Unit} */
export function unit(name, scale = 1, offset = 0) {
  const isOwn = scale === 1 && !offset;
  const digits = Number.isInteger(Math.log10(scale)) ? 7 : 4;
  /** @param {number} own */
  const shown = (own) =>
    isOwn ? own : offset ? roundTo(own * scale + offset, 1e-3) : digitsOf(own * scale, digits);
  return {
    name,
    shown,
    own: (value) => (isOwn ? value : digitsOf((value - offset) / scale, 8)),
    label: (own, digits) => `${number(shown(own), digits)} ${name}`.trim(),
  };
}

/** @param {ShownUnit} shown */
export const unitOf = ({ name, scale, offset }) => unit(name, scale, offset);

/** For values in the unit `own`. @param {string} own @param {Scene["units"]} units @returns {ShownUnit} */
export const shownUnit = (own, units = {}) => JSON.parse(glue.shown_unit(own, JSON.stringify(units)));

/** @param {string} own @param {Scene} scene */
export const valueUnit = (own, { units }) => unitOf(shownUnit(own, units));

/** @param {number} from Where a wind comes from, in degrees. @param {number} speed @param {ShownUnit} shown */
export const windFromLabel = (from, speed, { name, scale }) =>
  `${String(Math.round(from) || 360).padStart(3, "0")}° ${Math.round(speed * scale)} ${name}`;

/** Where it comes from, and its speed. @param {Pair} wind Eastward and northward. @param {ShownUnit} speed */
export const windLabel = (wind, speed) =>
  windFromLabel(180 + (Math.atan2(...wind) * 180) / Math.PI, Math.hypot(...wind), speed);

/** For levels in the hPa or m of the scene's axis. @param {Scene} scene @returns {Unit} */
export function altitudeUnit({ vertical, units: chosen }) {
  const axis = vertical?.axis ?? "pressure";
  const of = (number = 1) => JSON.parse(glue.altitude(`"${axis}"`, JSON.stringify(chosen ?? {}), number));
  const [name] = of();
  return {
    name,
    shown: (level) => roundTo(of(level)[1], name === "km" ? 1e-3 : 0.1),
    own: (shown) => digitsOf(of(shown)[2], 6),
    label: (level) => of(level)[3],
    log: name === "hPa",
    isReversed: axis === "pressure" && name !== "hPa",
  };
}

/** A place's level in the chosen unit; a pressure also in hPa and as a flight level. @param {Place} place @param {Scene} scene */
export function levelOf({ pressure_hpa, height_m = 0 }, { units: chosen }) {
  if (!pressure_hpa) return altitudeUnit({ vertical: { axis: "height" }, units: chosen }).label(height_m);
  const all = new Set(/** @type {const} */ ([chosen?.altitude ?? "hPa", "hPa", "FL"]));
  const level = pressure_hpa > 100 ? Math.round(pressure_hpa) : pressure_hpa;
  return joined(
    ...[...all].map((altitude) =>
      altitudeUnit({ units: { altitude } }).label(altitude === "hPa" ? level : pressure_hpa),
    ),
  );
}
