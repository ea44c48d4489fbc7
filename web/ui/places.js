// Places as the page shows and takes them. An idealised run's are lengths, which degrees only address.

/** @import { Pair, Status } from "../types.js" */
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
import { clamp, number, roundTo, wrapped } from "./format.js";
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

export const KM_PER_DEGREE = 111.2;

/** @param {number} lat */
const kmPerDegreeEast = (lat) => KM_PER_DEGREE * Math.max(1e-3, Math.cos((lat * Math.PI) / 180));

/** East and north, for short ways. @param {Pair} from @param {Pair} to @returns {Pair} */
export const kmBetween = (from, to) => [
  wrapped(to[0] - from[0]) * kmPerDegreeEast((from[1] + to[1]) / 2),
  (to[1] - from[1]) * KM_PER_DEGREE,
];

/** The inverse of that. @param {Pair} from @param {Pair} km @returns {Pair} */
export function offset([lon, lat], [east, north]) {
  const to = clamp(lat + north / KM_PER_DEGREE, -90, 90);
  return [roundTo(lon + east / kmPerDegreeEast((lat + to) / 2), 1e-4), roundTo(to, 1e-4)];
}
