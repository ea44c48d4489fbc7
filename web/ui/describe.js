// What a layer shows, as Rust describes it, in the page's language.

/** @import { Driver } from "../element/driver.js" */
/** @import { Layer, LayerDescription, Quantity, Text, Manifest, Scene, Shown, Variable } from "../types.js" */
/** @typedef {Pick<Driver, "manifest" | "manifestOf">} Manifests */
/** @typedef {ReturnType<typeof describe>} Description */
import { text } from "../strings.js";
import { utc } from "./format.js";
import { placesOf } from "./places.js";
import { altitudeUnit, unitOf } from "./units.js";

export const MOST_LAYERS = 8;
/** As a scene's `repeat`: the last, however many there are. */
export const NEWEST_REPEAT = 9;
/** As a layer's `color_by`: the scene's vertical axis. */
export const ALTITUDE = "altitude";

/** Null while it loads, or if it cannot. @param {Manifests} driver @param {Scene} scene @param {string} [id] */
export function manifestOf(driver, scene, id) {
  const url = id && scene.datasets?.[id];
  try {
    return url ? driver.manifestOf(url) : driver.manifest;
  } catch {
    // The dataset's row in the panel says why.
    return null;
  }
}

/**
 * The datasets of a picture, each with its URL unless it is the viewer's own, which comes first.
 * @param {Manifests} driver @param {Shown} shown
 */
export function datasetsOf(driver, { scene, layers }) {
  /** @param {Layer} layer */
  const inFormulas = ({ variable, color_by, where }) =>
    Object.keys(scene.datasets ?? {}).filter((id) =>
      [variable, color_by, where?.variable].some((it) => it?.startsWith("=") && it.includes(id)),
    );
  const ids = layers.flatMap(({ layer }) =>
    layer.hidden ? [] : [layer.dataset, layer.minus, ...inFormulas(layer)],
  );
  return [...new Set([undefined, ...ids])].flatMap((id) => {
    const manifest = manifestOf(driver, scene, id);
    return manifest ? { url: id && scene.datasets?.[id], manifest } : [];
  });
}

/** @param {Layer} layer */
export const isProbability = ({ statistic }) => statistic === "above" || statistic === "below";

/** @param {Layer} layer */
export const isSection = ({ type }) => !["isosurface", "volume", "trajectories"].includes(type);

/** Whether it shows both parts of a wind. @param {Layer} layer */
export const isOfWind = ({ type }) => ["barbs", "streamlines", "trajectories"].includes(type);

/** @param {Layer} layer */
export const isPaintable = ({ type }) => type === "isosurface" || type === "trajectories";

/** The members that decide a layer's values, and not their look. @param {Layer} layer @returns {Layer} */
export const sourceOf = ({
  variable,
  dataset,
  member,
  statistic,
  threshold,
  percentile,
  minus,
  tropopause,
  per_interval,
}) => ({
  type: "isosurface",
  ...{ variable, dataset, member, statistic, threshold, percentile, minus, tropopause, per_interval },
});

/** @param {Pick<Variable, "level_type"> | null | undefined} variable */
export const isPolar = (variable) => variable?.level_type === "sweep";

/** With its named formulas, in the order of its `quantities`. @param {Manifest | null} manifest */
export const variablesOf = (manifest) => (manifest ? [...manifest.variables, ...manifest.formulas] : []);

/** @param {Manifest} manifest @param {string} name */
export const quantityOf = (manifest, name) =>
  manifest.quantities[variablesOf(manifest).findIndex((it) => it.name === name)];

/** By its name, or one that Rust takes for it. @param {Manifest | null} manifest */
export const variableIn = (manifest, wanted = "") =>
  variablesOf(manifest).find(
    ({ name }) =>
      name === (manifest && Object.hasOwn(manifest.aliases, wanted) ? manifest.aliases[wanted] : wanted),
  );

/** The name of its reflectivity, without clutter if it has that. @param {Manifest | null} manifest */
export const echoesOf = (manifest) =>
  variableIn(manifest, "clean_reflectivity") ? "clean_reflectivity" : "reflectivity";

/** Whether it has that variable, with levels. @param {Manifest | null} manifest @param {string} name */
export function hasAloft(manifest, name) {
  const variable = variableIn(manifest, name);
  return !!variable && !variable.surface;
}

/** @param {Manifest | null} manifest */
export const hasVerticalMotion = (manifest) =>
  !!manifest?.variables.some(
    ({ surface }, n) => !surface && ["omega", "upward_wind"].includes(manifest.quantities[n][0]),
  );

/** @param {Text} words @returns {string} */
export function say(words) {
  if (typeof words !== "object") return `${words}`;
  if (Array.isArray(words)) return words.map(say).join("");
  if ("time" in words) return utc(words.time);
  const [group, name] = words.key.split(/\.(.*)/);
  const entry = new Map(Object.entries(name === undefined ? text : Reflect.get(text, group))).get(
    name ?? group,
  );
  const values = words.values.map((value) => (typeof value === "number" ? value : say(value)));
  return typeof entry === "function" ? entry(...values) : (entry ?? words.english);
}

/** @param {Driver} driver @param {Scene} scene @param {Layer} layer */
export function describe(driver, scene, layer) {
  /** @type {LayerDescription} */
  const { name, position, source, shown, variable, color_by, where } = JSON.parse(
    driver.editor.describe(JSON.stringify(layer)),
  );
  const altitude = altitudeUnit(scene);
  /** @param {Quantity | null} quantity */
  const spoken = (quantity) =>
    quantity && { variable: quantity.name, name: say(quantity.caption), unit: unitOf(quantity.shown) };
  const byAltitude = layer.color_by === ALTITUDE && {
    variable: ALTITUDE,
    name: text.byAltitude,
    unit: altitude,
  };
  return {
    manifest: manifestOf(driver, scene, layer.dataset),
    variable,
    name: say(name),
    position: say(position),
    source: say(source),
    unit: unitOf(shown),
    /** For an interval between values. */
    stepUnit: unitOf({ ...shown, offset: 0 }),
    thresholdUnit: unitOf(variable?.shown ?? shown),
    altitude,
    places: placesOf(driver.shown),
    colorBy: isPaintable(layer) ? byAltitude || spoken(color_by) : null,
    where: spoken(where),
  };
}
