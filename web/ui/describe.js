// What a layer shows, in words: for its card, its legend and the read-outs.

/** @import { Driver } from "../driver.js" */
/** @import { Layer, Manifest, Pair, Scene, Shown, Variable } from "../types.js" */
/** @import { Unit } from "./units.js" */
/** @typedef {Pick<Driver, "manifest" | "manifestOf" | "shown">} Manifests */
/** @typedef {ReturnType<typeof describe>} Description */
import { text } from "../strings.js";
import { joined, number } from "./format.js";
import { placesOf } from "./places.js";
import { UNBOUNDED } from "./sliders.js";
import { altitudeUnit, unit, valueUnit } from "./units.js";

export const MOST_LAYERS = 8;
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
  const ids = layers.flatMap(({ layer }) => (layer.hidden ? [] : [layer.dataset, layer.minus]));
  return [...new Set([undefined, ...ids])].flatMap((id) => {
    const manifest = manifestOf(driver, scene, id);
    return manifest ? { url: id && scene.datasets?.[id], manifest } : [];
  });
}

/** As in Rust: by its name, else by its standard name. @param {Manifest | null} manifest */
export function variableIn(manifest, wanted = "") {
  const [bare, on] = wanted.split("@");
  const fits = (/** @type {Variable} */ { name, standard_name, level_type }) =>
    [name, standard_name].includes(bare) && (!on || on === level_type);
  return manifest?.variables.find(({ name }) => name === wanted) ?? manifest?.variables.find(fits);
}

/** @param {Variable} variable */
export const nameOf = ({ name, long_name, standard_name = "" }) =>
  new Map(Object.entries(text.standardNames)).get(standard_name) ?? (long_name || name);

/** @param {Variable | undefined} variable */
export const isPolar = (variable) => variable?.level_type === "sweep";

/** Polar, or reflectivity on a grid. @param {Variable | undefined} variable */
export const isRadar = (variable) => isPolar(variable) || variable?.units === "dBZ";

/** @param {Layer} layer */
export const isProbability = ({ statistic }) => statistic === "above" || statistic === "below";

/** @param {Layer} layer */
export const isSection = ({ type }) => type !== "isosurface" && type !== "volume";

/** The members that decide a layer's values, and not their look. @param {Layer} layer @returns {Layer} */
export const sourceOf = ({ variable, dataset, member, statistic, threshold, minus, tropopause }) => ({
  type: "isosurface",
  ...{ variable, dataset, member, statistic, threshold, minus, tropopause },
});

/** @param {Pair} range @param {Unit} shownUnit */
export function rangeLabel([low, high], { label, shown }) {
  if (high >= UNBOUNDED[1]) return low > UNBOUNDED[0] ? `≥ ${label(low)}` : "";
  return low > UNBOUNDED[0] ? text.between(number(shown(low)), label(high)) : `≤ ${label(high)}`;
}

/** @param {Manifests} driver @param {Scene} scene @param {Layer} layer */
export function describe(driver, scene, layer) {
  const manifest = manifestOf(driver, scene, layer.dataset);
  const [altitude, places] = [altitudeUnit(scene), placesOf(driver.shown)];
  /** @param {string} name */
  const quantity = (name, isDifference = false) => {
    const variable = variableIn(manifest, name);
    return {
      variable,
      name: variable ? nameOf(variable) : name,
      unit: valueUnit(variable?.units ?? "", scene, isDifference, variable?.long_name),
    };
  };
  const plain = quantity(layer.variable ?? "");
  const [shownUnit, stepUnit] = [!!layer.minus || layer.statistic === "spread", true].map((isDifference) =>
    isProbability(layer) ? unit("%") : quantity(layer.variable ?? "", isDifference).unit,
  );

  const wind = plain.variable?.surface ? `${text.barbsName} (${plain.variable.name})` : text.barbsName;
  let name = layer.type === "barbs" ? wind : layer.tropopause ? text.tropopauseName : plain.name;
  if (isProbability(layer)) {
    const threshold = layer.threshold === undefined ? "…" : plain.unit.label(layer.threshold);
    name = text.probabilityOf(
      `${name} ${layer.statistic === "above" ? ">" : "<"}\xa0${threshold.replace(" ", "\xa0")}`,
    );
  } else if (layer.statistic) name = joined(name, text.statistics[layer.statistic]);
  if (layer.minus) name = text.differenceOf(name);

  const { type, value, axis, at, color_by } = layer;
  let position = "";
  if (type === "isosurface" && value !== undefined) position = shownUnit.label(value);
  else if (!isSection(layer) || plain.variable?.surface) position = "";
  else if (axis === "path") position = text.axes.path;
  else if (axis && at !== undefined)
    position = axis === "level" ? altitude.label(at) : places.coordinate(axis, at);

  const byAltitude = { name: text.byAltitude, unit: altitude };
  return {
    manifest,
    variable: plain.variable,
    name,
    /** The isovalue, or where a section lies. */
    position,
    unit: shownUnit,
    /** For an interval between values. */
    stepUnit,
    thresholdUnit: plain.unit,
    altitude,
    places,
    colorBy:
      type === "isosurface" && color_by ? (color_by === ALTITUDE ? byAltitude : quantity(color_by)) : null,
    where: layer.where ? quantity(layer.where.variable) : null,
  };
}
