// Turns GeoJSON (RFC 7946) into lines, fills and labels for the map. Points become dots.

/** @import { Style } from "./feature-style.js" */
/** @import { Strings } from "../strings.js" */
import { clamp, wrapped } from "../ui/format.js";
import { labelOf, styleOf } from "./feature-style.js";

export const MOST_POINTS = 500_000;
/** A dot is drawn as so many segments. */
const POINTS_A_DOT = 8;
const MOST_LABELS = 2000;
const MOST_DEPTH = 16;
/** Lines are straight in longitude and latitude, so they bend on a map. */
const MOST_STEP_DEGREES = 1;
const SHAPES = ["LineString", "MultiLineString", "Polygon", "MultiPolygon"];

/**
 * Features that look alike and are valid together, as `Overlay` in src/world/map/overlays.rs.
 * `points` has longitudes and latitudes in turn, and two NaN after each of its `count` lines.
 * @typedef {Style & { points: number[], count: number, polygons: number[][], labels: [number[], string][] }} Lines
 */

/**
 * One entry for each style that the features ask for. Throws the cause if it is not GeoJSON.
 * @param {unknown} json
 * @param {Strings} text
 * @returns {Lines[]}
 */
export function linesOf(json, text) {
  /** @type {Map<string, Lines>} */
  const styles = new Map();
  let [count, labelCount] = [0, 0];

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

  /** @param {number[][]} places @param {Lines} lines */
  function addLine(places, lines) {
    const { points } = lines;
    lines.count++;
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

  /** @param {unknown} properties @param {boolean} isPoint */
  function linesFor(properties, isPoint) {
    const style = styleOf(properties, isPoint);
    const key = JSON.stringify(style);
    const lines = styles.get(key) ?? { ...style, points: [], count: 0, polygons: [], labels: [] };
    styles.set(key, lines);
    return lines;
  }

  /** @param {Lines} lines @param {unknown} properties @param {number[]} place */
  function addLabel(lines, properties, place) {
    const label = labelOf(properties);
    if (label && labelCount++ < MOST_LABELS) lines.labels.push([place, label]);
  }

  /** A line's, or a polygon's rings. @param {number[][][]} rings @param {unknown} properties @param {boolean} isPolygon */
  function addShape(rings, properties, isPolygon) {
    if (!rings.length) return;
    const [lines, [outer]] = [linesFor(properties, false), rings];
    if (isPolygon && lines.fill_opacity) lines.polygons.push([lines.count, rings.length]);
    for (const ring of rings)
      addLine(isPolygon && `${ring[0]}` !== `${ring.at(-1)}` ? [...ring, ring[0]] : ring, lines);
    // Above a polygon, its label leaves the storm within it clear.
    const northmost = outer.reduce((a, b) => (b[1] > a[1] ? b : a));
    addLabel(lines, properties, isPolygon ? northmost : outer[outer.length >> 1]);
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
      for (const place of positions.filter((position) => listOf(position).length).map(placeOf)) {
        addLine([place], linesFor(properties, true));
        addLabel(linesFor(properties, true), properties, place);
      }
    } else if (SHAPES.includes(type)) {
      const isPolygon = type.endsWith("Polygon");
      for (const shape of type.startsWith("Multi") ? listOf(node.coordinates) : [node.coordinates]) {
        const rings = (isPolygon ? listOf(shape) : [shape]).map((ring) => listOf(ring).map(placeOf));
        addShape(
          rings.filter((ring) => ring.length > 1),
          properties,
          isPolygon,
        );
      }
    } else {
      throw new Error(text.notGeoJson(String(type ?? "?").slice(0, 40)));
    }
  }

  add(json, undefined, 0);
  return [...styles.values()];
}
