// What can be done to a scene for one storm.

/** @import { Draft, Layer, Pair } from "../../types.js" */
import { setClip } from "../card/cuts.js";
import { roundTo } from "../format.js";
import { offset } from "../places.js";

/** A supercell with its anvil's root and its hook lies within this, and is seen whole from that far. */
const [BOX_KM, VIEW_KM] = [22, 150];
const STORM_EXAGGERATION = 2;
/** In km: a section's reach to each side, and how far from the core the air flows in. */
const [SECTION_KM, INFLOW_KM] = [25, 25];
export const MINUS_20_K = 253.15;

/** A model's surface stays whole, since its cut faces would wall the storm in. @param {Layer} layer */
const isBoxed = ({ type, dataset }) => !dataset && (type === "volume" || type === "isosurface");

/** @param {NonNullable<Draft["storm"]>} storm @returns {Pair} */
export const placeOf = ({ lon, lat, now }) => now ?? [lon, lat];

/** Keeps what is set of the storm before, apart from its place. @param {Draft} scene @param {Pair} place */
export function moveStorm(scene, [lon, lat]) {
  scene.storm = {
    ...scene.storm,
    lon: roundTo(lon, 1e-4),
    lat: roundTo(lat, 1e-4),
    time: scene.time,
    now: undefined,
  };
}

/** Chooses a storm. Rust finds its motion. @param {Draft} scene @param {Pair} place @param {number} [radiusKm] Of one that is larger than a cell. */
export function markStorm(scene, place, radiusKm) {
  const size = radiusKm ? { radius_km: radiusKm, minutes: 360 } : {};
  scene.storm = { lon: 0, lat: 0, follow: scene.storm?.follow, ...size };
  moveStorm(scene, place);
}

/** Cuts the 3-D layers down to a box around it, and looks there. @param {Draft} scene @param {Pair} place */
export function boxStorm(scene, place) {
  markStorm(scene, place);
  const [low, high] = [-BOX_KM, BOX_KM].map((km) => offset(place, [km, km]));
  for (const layer of scene.layers.filter(isBoxed))
    setClip(layer, { lon: [low[0], high[0]], lat: [low[1], high[1]] });
  const [lon, lat] = place.map((degrees) => roundTo(degrees, 1e-4));
  const level = scene.vertical.axis === "height" ? 4000 : undefined;
  Object.assign(scene.camera, { lon, lat, level, distance_km: VIEW_KM });
  scene.vertical.exaggeration = Math.min(scene.vertical.exaggeration ?? Infinity, STORM_EXAGGERATION);
}

/** Gives new layers the box that the scene has around its storm. @param {Draft} scene @param {Layer[]} layers */
export function keepBox(scene, layers) {
  const { lon, lat } = scene.layers.find(({ clip }) => clip?.lon)?.clip ?? {};
  if (scene.storm) for (const layer of layers.filter(isBoxed)) setClip(layer, { lon, lat });
}

/** The way that it goes, or else east, with a length of 1. @param {NonNullable<Draft["storm"]>} storm @returns {Pair} */
function courseOf({ motion: [east, north] = [0, 0] }) {
  const speed = Math.hypot(east, north);
  return speed ? [east / speed, north / speed] : [1, 0];
}

/** Across the view through its core. @param {Draft} scene @param {NonNullable<Draft["storm"]>} storm @returns {Pair[]} */
export function sectionThrough({ camera }, storm) {
  const across = ((camera.chart ? 0 : (camera.heading ?? 0)) * Math.PI) / 180;
  return [-SECTION_KM, SECTION_KM].map((km) =>
    offset(placeOf(storm), [km * Math.cos(across), -km * Math.sin(across)]),
  );
}

/** Ahead of it and to its right, or south of the equator to its left. @param {NonNullable<Draft["storm"]>} storm */
export function inflowOf(storm) {
  const [[east, north], side] = [courseOf(storm), Math.sign(storm.lat)];
  const [lon, lat] = offset(placeOf(storm), [
    INFLOW_KM * (0.5 * east + 0.87 * side * north),
    INFLOW_KM * (0.5 * north - 0.87 * side * east),
  ]);
  return { lon, lat };
}
