// Turns GeoJSON (RFC 7946) into lines for the map. Polygons are outlined, and points become dots.

/** @import { Strings } from "../strings.js" */
import { clamp, wrapped } from "../ui/format.js";

export const MOST_POINTS = 500_000;
/** A dot is drawn as so many segments. */
const POINTS_A_DOT = 8;
const MOST_DEPTH = 16;
/** Lines are straight in longitude and latitude, so they bend on a map. */
const MOST_STEP_DEGREES = 1;
/** The arrays around a line of each type. */
const NESTING = { LineString: 0, MultiLineString: 1, Polygon: 1, MultiPolygon: 2 };

/**
 * `points` has longitudes and latitudes in turn, and two NaN after each line.
 * @typedef {{ color?: string, width?: number, points: number[] }} Lines
 */

/** `#rgb` or `#rrggbb` as a number. @param {unknown} color */
export function rgbOf(color) {
  const digits = String(color).match(/^#([\da-f]{3}|[\da-f]{6})$/i)?.[1];
  return digits
    ? Number.parseInt(digits.length === 3 ? digits.replace(/./g, "$&$&") : digits, 16)
    : undefined;
}

/**
 * One entry for each style that the features ask for. Throws the cause if it is not GeoJSON.
 * @param {unknown} json
 * @param {Strings} text
 * @returns {Lines[]}
 */
export function linesOf(json, text) {
  /** @type {Map<string, Lines>} */
  const styles = new Map();
  let count = 0;

  /** @param {unknown} value */
  function listOf(value) {
    if (!Array.isArray(value)) throw new Error(text.badCoordinates);
    return value;
  }

  /** @param {unknown} position */
  function placeOf(position) {
    // Tools that start from a spreadsheet leave numbers in quotes.
    const [lon, lat] = listOf(position).map((part) =>
      typeof part === "string" && part.trim() ? Number(part) : part,
    );
    if (!(Number.isFinite(lon) && Number.isFinite(lat))) throw new Error(text.badCoordinates);
    if (Math.abs(lon) > 720 || Math.abs(lat) > 90.001) throw new Error(text.notDegrees(`${lon}, ${lat}`));
    return [lon, clamp(lat, -90, 90)];
  }

  /** @param {number[][]} places @param {number[]} points */
  function addLine(places, points) {
    for (const [n, [lon, lat]] of places.entries()) {
      const [fromLon, fromLat] = places[n - 1] ?? [lon, lat];
      // A track that was not cut at the seam goes the short way, but a parallel goes all the way round.
      const leap = Math.abs(lon - fromLon);
      const east = leap > 270 && leap < 360 ? wrapped(lon - fromLon) : lon - fromLon;
      const steps = Math.ceil(Math.hypot(east, lat - fromLat) / MOST_STEP_DEGREES) || 1;
      count += places.length > 1 ? steps : POINTS_A_DOT;
      if (count > MOST_POINTS) throw new Error(text.tooManyPoints(MOST_POINTS));
      for (let step = 1; step <= steps; step++)
        points.push(wrapped(fromLon + (east * step) / steps), fromLat + ((lat - fromLat) * step) / steps);
    }
    points.push(Number.NaN, Number.NaN);
  }

  /** As the simplestyle convention has it. @param {any} properties @param {boolean} isPoint */
  function pointsFor(properties, isPoint) {
    const asked = properties?.[isPoint ? "marker-color" : "stroke"];
    const askedWidth = Number(properties?.["stroke-width"]);
    const color = rgbOf(asked) === undefined ? undefined : String(asked).toLowerCase();
    const width = askedWidth > 0 ? askedWidth : undefined;
    const style = styles.get(`${color} ${width}`) ?? { color, width, points: [] };
    styles.set(`${color} ${width}`, style);
    return style.points;
  }

  /** @param {any} node @param {unknown} properties @param {number} depth */
  function add(node, properties, depth) {
    const type = node?.type;
    if (depth > MOST_DEPTH) throw new Error(text.badCoordinates);
    if (type === "FeatureCollection" || type === "GeometryCollection" || Array.isArray(node)) {
      const parts = Array.isArray(node) ? node : listOf(node.features ?? node.geometries);
      for (const part of parts) add(part, properties, depth + 1);
    } else if (type === "Feature") {
      if (node.geometry) add(node.geometry, node.properties, depth + 1);
    } else if (type === "Point" || type === "MultiPoint") {
      const positions = type === "Point" ? [node.coordinates] : listOf(node.coordinates);
      for (const position of positions.filter((position) => listOf(position).length))
        addLine([placeOf(position)], pointsFor(properties, true));
    } else if (Object.hasOwn(NESTING, type)) {
      for (const line of [node.coordinates].flat(Reflect.get(NESTING, type))) {
        const places = listOf(line).map(placeOf);
        const isOpenRing = type.endsWith("Polygon") && `${places[0]}` !== `${places.at(-1)}`;
        if (places.length > 1)
          addLine(isOpenRing ? [...places, places[0]] : places, pointsFor(properties, false));
      }
    } else {
      throw new Error(text.notGeoJson(String(type ?? "?").slice(0, 40)));
    }
  }

  add(json, undefined, 0);
  return [...styles.values()];
}
