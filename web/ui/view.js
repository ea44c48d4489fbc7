// What holds for all layers: units, the projection, the vertical range, and what is drawn on the map.

/** @import { Axis, Pair, Part, Projection, Scene, View } from "../types.js" */
/** @import { Context } from "./page.js" */
import { text } from "../strings.js";
import { isPolar, manifestOf } from "./describe.js";
import { bound, choice, fold, segments, toggle } from "./fields.js";
import { slider } from "./sliders.js";
import { altitudeUnit, unit, valueUnit } from "./units.js";

/** Of the sliders for bottom and top. @type {Record<Axis, Pair[]>} */
const LEVEL_LIMITS = {
  pressure: [
    [1100, 100],
    [900, 1],
  ],
  height: [
    [0, 15_000],
    [500, 25_000],
  ],
};

/** @param {Context} context @returns {Part} */
export function unitControls({ edit }) {
  /** @param {keyof NonNullable<Scene["units"]>} quantity @param {string[]} names */
  const chooser = (quantity, names) =>
    segments(
      text.quantities[quantity],
      names.map((name) => [name, name === "C" ? "°C" : name]),
      (name) => edit((scene) => (scene.units = { ...scene.units, [quantity]: name })),
    );
  /** @type {Part[]} */
  const parts = [
    bound(chooser("speed", ["m/s", "kt"]), ({ scene }) => ({ pressed: [valueUnit("m/s", scene).name] })),
    bound(chooser("temperature", ["K", "C"]), ({ scene }) => ({
      pressed: [scene.units?.temperature ?? "K"],
    })),
    bound(chooser("altitude", ["hPa", "m", "km", "FL"]), ({ scene }) => ({
      pressed: [altitudeUnit(scene).name],
      offered: scene.vertical.axis === "height" ? ["m", "km"] : ["hPa", "km", "FL"],
    })),
  ];
  return fold(text.units, parts);
}

/** @param {Context} context @returns {Part} */
function projectionMenu({ driver, edit }) {
  const menu = choice(text.projection, (name) =>
    edit((scene) => {
      const { lon = 0, lat = 0, chart } = scene.camera;
      const hasCentre = driver.status.reach.circles_earth && (name === "lambert" || name.endsWith("_polar"));
      scene.projection = /** @type {Projection} */ (name);
      scene.centre = hasCentre ? [Math.round(lon), Math.round(lat)] : undefined;
      // Rust fits both to the new map.
      scene.camera = { chart };
      scene.vertical.exaggeration = undefined;
    }),
  );
  return bound(menu, ({ scene: { projection: value = "data" }, shown }) => {
    const { south, north } = driver.status.reach;
    const lacking = [north <= 0 && "north_polar", south >= 0 && "south_polar"];
    const options = Object.entries(text.projections).filter(
      ([name]) => name === value || !lacking.includes(name),
    );
    return !shown.km_per_degree && { value, options };
  });
}

/** @param {Context} context @returns {Part} */
export function viewControls(context) {
  const { driver, edit } = context;
  /** @param {string} label @param {number} end @returns {Part} */
  const level = (label, end) =>
    bound(
      slider(label, (level, isDragged) =>
        edit(({ vertical }) => {
          const [bottom, top] = vertical.range?.with(end, level) ?? [];
          const isUpright = vertical.axis === "pressure" ? bottom > top && top > 0 : bottom < top;
          if (isUpright) vertical.range = [bottom, top];
          else throw new Error(text.topBelowBottom);
        }, isDragged),
      ),
      ({ scene }) => {
        const { axis = "pressure", range } = scene.vertical;
        return { value: range?.[end], limits: LEVEL_LIMITS[axis][end], unit: altitudeUnit(scene) };
      },
    );
  /** @param {"map" | "terrain" | "shadows" | "rings"} member @param {(view: View) => boolean} isOffered @returns {Part} */
  const drawn = (member, isOffered = () => true) =>
    bound(
      toggle(text.drawn[member], (isOn) => edit((scene) => (scene[member] = isOn))),
      (view) => isOffered(view) && { value: view.scene[member] },
    );
  /** @param {View} view */
  const hasRadar = ({ scene }) =>
    [undefined, ...Object.keys(scene.datasets ?? {})].some((id) =>
      manifestOf(driver, scene, id)?.variables.some(isPolar),
    );
  /** @type {Part} */
  const exaggeration = bound(
    slider(text.exaggeration, (factor, isDragged) =>
      edit(({ vertical }) => (vertical.exaggeration = factor), isDragged),
    ),
    ({ scene }) => ({
      value: scene.vertical.exaggeration,
      limits: [1, 1000],
      unit: { ...unit("×"), log: true },
    }),
  );
  const heights = [level(text.top, 1), level(text.bottom, 0), exaggeration];
  const switches = [drawn("shadows"), drawn("terrain"), drawn("rings", hasRadar), drawn("map")];
  return fold(text.view, [projectionMenu(context), ...heights, ...switches]);
}
