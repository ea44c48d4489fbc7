// Goes to a step of the scene's story, with a camera that glides.

/** @import { Driver } from "./driver.js" */
/** @import { Scene, Source } from "../types.js" */
import { codedError } from "../glue.js";
import { pause } from "../promises.js";
import { wrapped } from "../ui/format.js";
import { kmBetween } from "../ui/places.js";

/** @typedef {NonNullable<Scene["camera"]>} Camera */

/** A late frame counts as at most `LONGEST_FRAME_MS`, so that the camera never jumps. */
const [GLIDE_MS, FRAME_MS, LONGEST_FRAME_MS] = [1100, 16, 100];

/** The last glide of each viewer. @type {WeakMap<Driver, object>} */
const glides = new WeakMap();

/** On a long way it rises, so that both ends are in sight. @param {Camera} from @param {Camera} to @param {number} share @returns {Camera} */
function between(from, to, share) {
  /** @param {"lon" | "lat" | "level" | "heading" | "pitch" | "distance_km"} name @param {(a: number, b: number) => number} blend */
  const mix = (name, blend) => {
    const [a, b] = [from[name], to[name]];
    return a === undefined || b === undefined ? b : blend(a, b);
  };
  const [evenly, turning] = [(/** @type {number} */ gap) => gap, wrapped].map(
    (way) => (/** @type {number} */ a, /** @type {number} */ b) => b - way(b - a) * (1 - share),
  );
  const km = Math.hypot(...kmBetween([from.lon ?? 0, from.lat ?? 0], [to.lon ?? 0, to.lat ?? 0]));
  const rise = 4 * share * (1 - share);
  return {
    ...to,
    lon: mix("lon", turning),
    lat: mix("lat", evenly),
    level: mix("level", evenly),
    heading: mix("heading", turning),
    pitch: mix("pitch", evenly),
    distance_km: mix(
      "distance_km",
      (a, b) => a * (b / a) ** share + rise * Math.max(0, km - Math.sqrt(a * b)),
    ),
  };
}

/** A camera holds only within one kind of view. @param {Scene} scene */
const viewOf = ({ projection, camera, vertical }) => `${projection} ${!!camera?.chart} ${vertical?.axis}`;

/** A gesture, or another step, ends the glide where it is. @param {Driver} driver @param {number} step @param {Source} source */
export async function showStep(driver, step, source) {
  const { story, ...before } = driver.scene;
  if (!story?.[step]) throw codedError("bad_scene", `the story has no step ${step}`);
  const [target, glide] = [{ ...story[step], story, step }, {}];
  const isSmooth = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  const isAlike = viewOf({ ...before, ...target }) === viewOf(before) && target.camera?.distance_km;
  glides.set(driver, glide);
  for (let time = 0; isSmooth && isAlike && time < 1; ) {
    const start = performance.now();
    const camera = between(before.camera ?? {}, target.camera ?? {}, time * time * (3 - 2 * time));
    driver.setScene({ ...target, camera }, "api");
    driver.hurry();
    await pause(FRAME_MS);
    time += Math.min(performance.now() - start, LONGEST_FRAME_MS) / GLIDE_MS;
    if (glides.get(driver) !== glide || driver.source === "user" || !driver.isOpen) return;
  }
  driver.setScene(target, source);
}
