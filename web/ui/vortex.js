// The preset of the polar vortex, which brings its own view.

/** @import { Driver } from "../element/driver.js" */
/** @import { Draft, Layer } from "../types.js" */
import { hasAloft } from "./describe.js";
import { roundTo } from "./format.js";
import { valueUnit } from "./units.js";

/** In hPa: the view's bottom, how high the data must reach, and the view's highest top. */
const [BOTTOM, LOWEST_TOP, HIGHEST_TOP] = [300, 30, 1];
const CONTOURS_HPA = 10;
/** The subtropical jets lie below this. */
const JET_BOTTOM_HPA = 100;
/** In m/s. The jet strengthens upwards: the first speed whose level the view reaches. */
const JET_SPEEDS = [
  [5, 60],
  [10, 50],
  [LOWEST_TOP, 40],
];
const NORTHERN_WINTER = [10, 11, 12, 1, 2, 3];

/** Its latitude. @param {Draft} scene */
const winterPole = ({ time }) => (NORTHERN_WINTER.includes(Number(time?.slice(5, 7))) ? 90 : -90);

/** @param {Driver} driver */
const topOf = ({ status }) => Math.max(status.top_hpa ?? Infinity, HIGHEST_TOP);

/** Gives its layers, or is missing. @param {Driver} driver @param {Draft} scene */
export function vortex(driver, scene) {
  const [{ manifest }, top, { circles_earth, south, north }] = [driver, topOf(driver), driver.status.reach];
  const variable = ["wind_speed", "eastward_wind"].find((name) => hasAloft(manifest, name));
  const hasPole = winterPole(scene) > 0 ? north > 60 : south < -60;
  if (!(variable && circles_earth && hasPole && top <= LOWEST_TOP && scene.vertical.axis === "pressure"))
    return;
  const [, speed] = JET_SPEEDS.find(([level]) => top <= level) ?? JET_SPEEDS[0];
  const { own, shown } = valueUnit("m/s", scene);
  /** @type {Layer} */
  const jet = {
    type: "isosurface",
    variable,
    value: own(roundTo(shown(speed), 10)),
    color: "#f09a36",
    clip: { level: [JET_BOTTOM_HPA, top] },
  };
  /** @type {Layer} */
  const heights = {
    type: "contours",
    variable: "geopotential_height",
    axis: "level",
    at: Math.max(CONTOURS_HPA, top),
  };
  return () => (hasAloft(manifest, "geopotential_height") ? [jet, heights] : [jet]);
}

/** Beside other layers, it only raises the top. @param {Driver} driver @param {Draft} scene @param {boolean} isAdded */
export function viewVortex(driver, scene, isAdded) {
  const [bottom = BOTTOM, top = Infinity] = isAdded ? (scene.vertical.range ?? []) : [];
  scene.vertical = { axis: "pressure", range: [bottom, Math.min(top, topOf(driver))] };
  if (isAdded) return;
  const camera = { lon: Math.round(scene.camera.lon ?? 0), lat: winterPole(scene) };
  Object.assign(scene, { projection: "globe", centre: undefined, camera });
}

/** Other presets would find nothing in that view. @param {Draft} scene */
export const viewsVortex = ({ vertical: { axis, range } }) =>
  axis === "pressure" && range?.[0] === BOTTOM && range[1] <= LOWEST_TOP;
