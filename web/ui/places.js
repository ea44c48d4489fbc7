// Places as the page shows and takes them. An idealised run's are lengths, which degrees only address.

/** @import { Status } from "../types.js" */
/** @import { Unit } from "./units.js" */
/** @typedef {"lon" | "lat"} Side */
/**
 * @typedef {object} Places
 * @property {boolean} isOnEarth
 * @property {typeof text.axes} axes The captions of a section's axes.
 * @property {(side: Side) => Unit} unit
 * @property {(side: Side, degrees: number) => string} coordinate
 * @property {(place: Record<Side, number>) => string} name
 */
import { text } from "../strings.js";
import { number, roundTo, wrapped } from "./format.js";
import { unit } from "./units.js";

/** @param {Side} side @param {number} degrees */
function angle(side, degrees) {
  const signed = wrapped(degrees);
  return `${roundTo(Math.abs(signed), 0.01)}°${(side === "lon" ? "EW" : "NS")[signed < 0 ? 1 : 0]}`;
}

/** @returns {Places} */
const onEarth = () => ({
  isOnEarth: true,
  axes: text.axes,
  unit: (side) => ({ ...unit(side === "lon" ? "°E" : "°N"), isInset: true }),
  coordinate: angle,
  name: ({ lon, lat }) => `${angle("lat", lat)} ${angle("lon", lon)}`,
});

/** @param {number} kmPerDegree @returns {Places} */
function onPlane(kmPerDegree) {
  const axes = { ...text.axes, lon: "x", lat: "y" };
  /** @param {number} degrees */
  const shown = (degrees) => roundTo(degrees * kmPerDegree, 0.01);
  /** @type {Places["coordinate"]} */
  const coordinate = (side, degrees) => `${axes[side]} = ${number(shown(degrees), 7)} km`;
  return {
    isOnEarth: false,
    axes,
    unit: () => ({ ...unit("km", kmPerDegree), shown, isInset: true }),
    coordinate,
    name: ({ lon, lat }) => `${coordinate("lon", lon)}, ${coordinate("lat", lat)}`,
  };
}

/** @param {Status | undefined} status */
export const placesOf = (status) => (status?.km_per_degree ? onPlane(status.km_per_degree) : onEarth());
