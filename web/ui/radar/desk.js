// A radar's bar: its sweeps in one, two or four panels, and the steps from one elevation to the next.

/** @import { Draft, Layer, Manifest, Part } from "../../types.js" */
/** @import { Context } from "../page.js" */
import { text } from "../../strings.js";
import { echoesOf, isPolar, MOST_LAYERS, NEWEST_REPEAT, variableIn } from "../describe.js";
import { button, h, hideable, withKeys } from "../dom.js";
import { menu } from "../fields.js";
import { roundTo } from "../format.js";
import { isOnPath } from "../section-tools.js";

/** By their number of panels. The first is the 3-D view. */
const ICONS = new Map([
  [0, "m8 2 5.5 3v6L8 14l-5.5-3V5ZM2.5 5 8 8l5.5-3M8 8v6"],
  [1, "M8 2a6 6 0 1 0 .01 0M8 8l4.2-4.2"],
  [2, "M2 3h12v10H2ZM8 3v10"],
  [4, "M2 3h12v10H2ZM8 3v10M2 8h12"],
]);
/** The digits show and hide layers. @type {Record<number, string>} */
const VIEW_KEYS = { 0: "V", 1: "B", 2: "N", 4: "Q" };
/** Each panel takes the first of a row that the dataset has, and the rows that it lacks are left out. */
const MOMENTS = [
  ["reflectivity"],
  ["dealiased_velocity", "radial_velocity"],
  ["differential_reflectivity"],
  ["correlation_coefficient"],
  ["azimuthal_shear"],
  ["spectrum_width"],
];
const MAPS = ["composite_reflectivity", "vil", "echo_top", "hail_size"];

/** @param {Layer} layer */
const isOnSweep = ({ type, axis }) => type === "slice" && axis === "sweep";

/** What the panels show, the most wanted first. @param {Manifest} manifest @param {Draft} scene @returns {Layer[]} */
function panelLayers(manifest, scene) {
  const { at, sharp } = scene.layers.find(isOnSweep) ?? { sharp: true };
  const moments = MOMENTS.flatMap((names) => names.find((name) => isPolar(variableIn(manifest, name))) ?? []);
  return [
    ...moments.map((variable) => ({ variable, axis: /** @type {const} */ ("sweep"), at, sharp })),
    ...MAPS.filter((name) => variableIn(manifest, name)).map((variable) => ({ variable })),
  ].map((members) => ({ type: "slice", ...members }));
}

/** How many panels of sweeps or maps a scene is, or 0 for any other. @param {Draft} scene */
function panelsOf({ layers, camera }) {
  const last = Math.max(0, ...layers.map(({ panel = 0 }) => panel));
  if (last) return last > 1 ? 4 : 2;
  return Number(!!camera.chart && layers.every(({ type }) => type !== "volume" && type !== "isosurface"));
}

/** @param {Context} context @returns {Part} */
export function desk({ driver, edit }) {
  const words = text.radar;
  /** The layers that the panels have replaced. @type {Layer[] | undefined} */
  let earlier;

  /** @param {number} count */
  const show = (count) =>
    edit((scene) => {
      const { manifest } = driver;
      const before = panelsOf(scene);
      if (!manifest || count === before) return;
      const [section, others] = [true, false].map((is) => scene.layers.filter((it) => isOnPath(it) === is));
      if (!before) earlier = others;
      const flat = panelLayers(manifest, scene)
        .slice(0, count)
        .map((layer, panel) => (count > 1 ? { ...layer, panel } : layer));
      /** @type {Layer[]} */
      const solid = earlier ?? [{ type: "volume", variable: echoesOf(manifest) }];
      scene.layers = [...(count ? flat : solid), ...section].slice(0, MOST_LAYERS);
      if (!before || !count) scene.camera.chart = count > 0;
      if (!before) scene.repeat = NEWEST_REPEAT;
    });
  const views = [...ICONS].map(([count, icon]) => ({
    count,
    node: withKeys(
      button(icon, words.views[count], () => show(count)),
      VIEW_KEYS[count],
    ),
  }));

  /** Of the first sweep on show. @type {number[]} */
  let elevations = [];
  /** @param {number} index */
  const goTo = (index) =>
    elevations[index] !== undefined &&
    edit(({ layers }) => {
      for (const layer of layers.filter(isOnSweep)) layer.at = roundTo(elevations[index], 0.01);
    });
  /** By the scene, so that steps add up while the picture lags. */
  function current() {
    const at = driver.scene.layers?.find(isOnSweep)?.at ?? -90;
    const gaps = elevations.map((elevation) => Math.abs(elevation - at));
    return gaps.indexOf(Math.min(...gaps));
  }
  const choice = menu(words.elevation, (index) => goTo(Number(index)));
  const lower = button("down", words.lower, () => goTo(current() - 1));
  const higher = button("up", words.higher, () => goTo(current() + 1));
  const tilts = h("div", "tilts", withKeys(lower, "["), choice.node, withKeys(higher, "]"));

  const properties = { className: "desk surface", role: "group", ariaLabel: words.desk };
  const node = hideable("radar", h("div", properties, ...views.map((view) => view.node), tilts));
  return {
    node,
    update({ scene, manifest, shown }) {
      const offered = panelLayers(manifest, scene).length;
      node.hidden = !offered;
      for (const { count, node } of views) {
        node.ariaPressed = String(count === panelsOf(scene));
        node.hidden = count > offered;
      }
      elevations = shown.layers.find(({ sweep }) => sweep)?.sweep?.elevations ?? [];
      tilts.hidden = !elevations.length;
      const options = elevations.map((elevation, n) => [`${n}`, `${elevation.toFixed(1)}°`]);
      choice.update({ value: current(), options });
    },
  };
}
