// What each kind of handle does to the scene when it is taken to a place.

/** @import { Draft, Pair, Status } from "../types.js" */
/** @import { Handle } from "./section-handles.js" */
import { clamp, niceStep, roundTo, wrapped } from "./format.js";
import { KM_PER_DEGREE, kmBetween, offset, placesOf } from "./places.js";
import { moveStorm, placeOf } from "./radar/storm.js";
import { altitudeUnit } from "./units.js";

/**
 * `layers` are those that it moves together. `from` is the scene at the start of the drag.
 * @typedef {{ handle: Handle, layers: number[], place: Pair, from: Draft, status: Status }} Move
 */

/** In how many steps a drag and the keys take a level through the vertical range, at least. */
const [DRAG_STEPS, KEY_STEPS] = [100, 30];
/** A wall moves in round steps of at most this share of the camera's distance, which is a few pixels. */
const WALL_STEP = 1 / 400;
/** In m/s. */
const MOST_MOTION = 100;

/** The bottom and the top in the shown unit, the lesser first. @param {Draft} scene */
export const shownRange = (scene) =>
  (scene.vertical.range ?? []).map(altitudeUnit(scene).shown).sort((a, b) => a - b);

/** Whether it moves the surface that layers lie on. @param {Handle} handle */
const isOfSurface = ({ kind }) => kind === "level" || kind === "lon" || kind === "lat";

/** The members of `clip` that it moves. @param {Handle} handle @returns {string[]} */
const cutOf = ({ kind }) =>
  kind.startsWith("box") ? ["lon", "lat"] : (kind.match(/^plane|^quadrant/) ?? []);

/** @param {Handle} handle */
export const isOfLayers = (handle) => isOfSurface(handle) || cutOf(handle).length > 0;

/** The layers that lie on the same level or wall as a handle's, or have the same cut. @param {Draft} scene @param {Handle} handle */
export function matesOf({ layers }, handle) {
  const keys = layers.map(({ axis, at, clip = {} }) =>
    JSON.stringify(isOfSurface(handle) ? [axis, at] : cutOf(handle).map((name) => Reflect.get(clip, name))),
  );
  return [...keys.keys()].filter((n) => isOfLayers(handle) && keys[n] === keys[handle.index]);
}

/**
 * Puts layers on the round level that is nearest to `level`, or `steps` above that.
 * @param {Draft} scene @param {number[]} layers @param {number} level
 */
export function moveLevel(scene, layers, level, steps = 0) {
  const [unit, [low, high]] = [altitudeUnit(scene), shownRange(scene)];
  const shown = unit.shown(level);
  const step = niceStep(
    Math.min(high - low, unit.log ? 5 * shown : Infinity) / (steps ? KEY_STEPS : DRAG_STEPS),
  );
  const at = unit.own(roundTo(shown + (unit.log ? -steps : steps) * step, step));
  const [a, b] = scene.vertical.range ?? [at, at];
  for (const n of layers) scene.layers[n].at = clamp(at, Math.min(a, b), Math.max(a, b));
}

/** A longitude as the card's sliders have it, which run on across 180°. @param {number} lon @param {Status} status */
function inDomain(lon, { lon_lat_limits: [[west, east]] }) {
  const middle = (west + east) / 2;
  return roundTo(middle + wrapped(lon - middle), 1e-6);
}

/** Onto the nearest round meridian or parallel. @param {Draft} scene @param {Move} move @param {"lon" | "lat"} side */
function moveWall(scene, { layers, place: [lon, lat], status }, side) {
  const places = placesOf(status);
  const unit = places.unit(side);
  const step = niceStep(
    (WALL_STEP * (scene.camera.distance_km ?? 1)) / (places.isOnEarth ? KM_PER_DEGREE : 1),
  );
  const at = side === "lon" ? inDomain(lon, status) : lat;
  for (const n of layers) scene.layers[n].at = unit.own(roundTo(unit.shown(at), step));
}

/** A corner stops short of the other. @param {Draft} scene @param {Move} move @param {number} end */
function moveCorner(scene, { layers, place: [lon, lat], status }, end) {
  for (const { clip } of layers.map((n) => scene.layers[n])) {
    for (const [ends, at] of /** @type {[Pair, number][]} */ ([
      [clip?.lon, inDomain(lon, status)],
      [clip?.lat, lat],
    ]))
      if (end ? at > ends[0] : at < ends[1]) ends[end] = at;
  }
}

/** @param {"plane" | "quadrant"} kind @param {boolean} turns @returns {(scene: Draft, move: Move) => void} */
const moveCut =
  (kind, turns) =>
  (scene, { layers, place, status }) => {
    for (const cut of layers.flatMap((n) => scene.layers[n].clip?.[kind] ?? [])) {
      const [east, north] = kmBetween([cut.lon, cut.lat], place);
      if (turns) cut.facing = Math.round((Math.atan2(east, north) * 180) / Math.PI + 360) % 360;
      else [cut.lon, cut.lat] = [inDomain(place[0], status), place[1]];
    }
  };

/** All but `level`. @type {Record<string, (scene: Draft, move: Move) => unknown>} */
export const MOVES = {
  lon: (scene, move) => moveWall(scene, move, "lon"),
  lat: (scene, move) => moveWall(scene, move, "lat"),
  pole: (scene, { place: [lon, lat] }) => (scene.sounding = { ...scene.sounding, lon, lat }),
  waypoint: (scene, { handle, place }) => scene.path?.splice(handle.index, 1, place),
  between: (scene, { handle, place, from }) =>
    (scene.path = from.path?.toSpliced(handle.index + 1, 0, place)),
  path(scene, { handle, place, from }) {
    const by = kmBetween(handle.place, place);
    scene.path = from.path?.map((waypoint) => offset(waypoint, by));
  },
  box_low: (scene, move) => moveCorner(scene, move, 0),
  box_high: (scene, move) => moveCorner(scene, move, 1),
  plane: moveCut("plane", false),
  plane_facing: moveCut("plane", true),
  quadrant: moveCut("quadrant", false),
  quadrant_facing: moveCut("quadrant", true),
  storm: (scene, { place }) => moveStorm(scene, place),
  motion({ storm }, { place }) {
    if (!storm?.minutes) return;
    const speedOf = (/** @type {number} */ km) =>
      clamp(roundTo((1000 * km) / (60 * Number(storm.minutes)), 0.1), -MOST_MOTION, MOST_MOTION);
    storm.motion = /** @type {Pair} */ (kmBetween(placeOf(storm), place).map(speedOf));
  },
};
