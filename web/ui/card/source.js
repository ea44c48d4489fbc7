// Which values a layer shows: its dataset, variable, member or statistic, and what is taken away.

/** @import { Draft, Layer, Statistic, Variable } from "../../types.js" */
/** @import { Card, Control, State } from "./card.js" */
import { text } from "../../strings.js";
import { datasetName } from "../datasets.js";
import {
  ALTITUDE,
  describe,
  isOfWind,
  isProbability,
  isSection,
  manifestOf,
  variableIn,
} from "../describe.js";
import { h } from "../dom.js";
import { bound, choice, optionalNumber, toggle } from "../fields.js";
import { slider } from "../sliders.js";
import { unit } from "../units.js";
import { chosenVariable, variableChoice, variableOptions } from "./variables.js";

/** In the menu of variables, and before a formula's text. */
const FORMULA = "=";
const SPAGHETTI = "spaghetti";

/** @param {Layer} layer */
const isFormula = ({ variable }) => !!variable?.startsWith(FORMULA);

const asOperand = (name = "") => (/^[a-z_][\w@]*$/i.test(name) ? name : `"${name}"`);

/** Its text is the layer's, so that a character's number in an error is the same in both. @param {Card["change"]} change @returns {Control} */
function formulaField(change) {
  const node = h("textarea", {
    ariaLabel: text.formula.name,
    title: text.formula.hint,
    rows: 2,
    spellcheck: false,
  });
  node.onchange = () =>
    change((layer) => {
      forgetValues(layer);
      layer.variable = FORMULA + node.value.trim().replace(/^=|^/, (mark) => (mark ? "" : " "));
    });
  node.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    node.dispatchEvent(new Event("change", { bubbles: true }));
  };
  let known = "";
  /** @param {{ variable?: string }} layer */
  function update({ variable = "" }) {
    if (variable !== known) node.value = known = variable;
  }
  return bound({ node, update }, ({ layer }) => isFormula(layer) && layer);
}

/** The wind aloft, or a 2-D wind, for which its u part stands. @param {State} state */
function windChoice({ manifest, variable }) {
  const aloft = variableIn(manifest, "eastward_wind")?.name ?? "";
  const flat =
    manifest?.variables.filter(({ name, surface }) => surface && /^\d*u\d*(@|$)/i.test(name)) ?? [];
  const options = [[aloft, text.barbsName], ...flat.map(({ name }) => [name, `${text.barbsName} (${name})`])];
  return flat.length > 0 && { value: variable?.surface ? variable.name : aloft, options };
}

/** Deletes what suited the old values, so that Rust fills it in anew. @param {Layer} layer */
function forgetValues(layer) {
  layer.value = layer.filter = layer.interval = layer.values = layer.per_interval = undefined;
  if (layer.normals) layer.normals = {};
  if (layer.type === "volume") layer.opacity = undefined;
  if (layer.type !== "isosurface") layer.palette = layer.range = undefined;
}

/** @param {Layer} layer @param {Draft} scene @param {Variable} variable */
function setVariable(layer, scene, { name, axis, surface }) {
  forgetValues(layer);
  Object.assign(layer, { variable: name, threshold: undefined, tropopause: undefined });
  if (surface) layer.axis = layer.at = undefined;
  // An only layer takes the vertical axis with it.
  if (!surface && !layer.dataset && axis !== scene.vertical.axis && scene.layers.length === 1) {
    scene.vertical = {};
    scene.camera.level = layer.clip = layer.at = undefined;
    if (layer.color_by === ALTITUDE) layer.range = undefined;
  }
}

/** @param {Layer} layer @param {string} chosen A member's index, a statistic, or nothing for the scene's member. */
function setEnsemble(layer, chosen) {
  const kind = () => (isProbability(layer) ? "%" : layer.statistic === "spread");
  const before = kind();
  layer.statistic = chosen in text.statistics ? /** @type {Statistic} */ (chosen) : undefined;
  layer.spaghetti = chosen === SPAGHETTI || undefined;
  layer.member = /^\d/.test(chosen) ? Number(chosen) : undefined;
  if (layer.statistic !== "percentile") layer.percentile = undefined;
  if (layer.spaghetti) layer.interval = layer.color = undefined;
  if (!isProbability(layer)) layer.threshold = undefined;
  if (kind() !== before) forgetValues(layer);
}

/** @param {Card} card @returns {Control[]} */
export function sourceControls({ driver, change, assign }) {
  /** @param {State} state @param {string} none @param {string | undefined} value */
  const datasets = ({ scene }, none, value = "") => {
    const others = Object.keys(scene.datasets ?? {}).map((id) => [id, datasetName(driver, scene, id)]);
    return others.length > 0 && { value, options: [["", none], ...others] };
  };
  const dataset = choice(text.dataset, (id) =>
    change((layer, scene) => {
      const { standard_name } = describe(driver, scene, layer).variable ?? {};
      const manifest = manifestOf(driver, scene, id);
      const same = variableIn(manifest, standard_name ?? layer.variable);
      Object.assign(layer, { dataset: id || undefined, variable: same?.name, member: undefined });
      if (!describe(driver, scene, layer).where) layer.where = undefined;
      if ((manifest?.members.length ?? 0) < 2) setEnsemble(layer, "");
      if (!same) forgetValues(layer);
    }),
  );
  /** A table of the user's own comes back with its variable. @type {Map<string | undefined, Partial<Layer>>} */
  const ownColors = new Map();
  const variable = variableChoice(text.variable, (name) =>
    change((layer, scene) => {
      if (name === FORMULA && !isFormula(layer)) layer.variable = `= ${asOperand(layer.variable)}`;
      const manifest = manifestOf(driver, scene, layer.dataset);
      const [chosen, before] = [variableIn(manifest, name), variableIn(manifest, layer.variable)];
      if (!chosen) return;
      const { palette, range } = layer;
      ownColors.set(before?.name, Array.isArray(palette) ? { palette, range } : {});
      setVariable(layer, scene, chosen);
      if (layer.type !== "isosurface") Object.assign(layer, ownColors.get(chosen.name));
    }),
  );
  const minus = choice(text.minus, (id) =>
    change((layer) => {
      if (!id || !layer.minus) forgetValues(layer);
      layer.minus = id || undefined;
    }),
  );
  return [
    bound(dataset, (state) => datasets(state, driver.manifest?.title ?? "", state.layer.dataset)),
    bound(variable, (state) => {
      const { layer, manifest, variable } = state;
      if (isOfWind(layer)) return isSection(layer) && windChoice(state);
      const options = [
        ...variableOptions(manifest, isSection(layer)),
        [FORMULA, text.formula.own, text.variableGroups.other],
      ];
      return chosenVariable(options, isFormula(layer) ? FORMULA : (variable?.name ?? layer.variable));
    }),
    formulaField(change),
    bound(
      minus,
      (state) => state.layer.type !== "trajectories" && datasets(state, text.nothing, state.layer.minus),
    ),
    bound(
      choice(text.ensemble, (chosen) => change((layer) => setEnsemble(layer, chosen))),
      ({ layer, manifest }) => {
        const members =
          manifest?.members.map((number, n) => [`${n}`, text.memberOf(number), text.members]) ?? [];
        // Of the other statistics, the two components would make no wind.
        const statistics = Object.entries(text.statistics).slice(0, isOfWind(layer) ? 1 : undefined);
        const all = layer.type === "contours" ? [[SPAGHETTI, text.spaghetti]] : [];
        const options = [["", text.sceneMember], ...all, ...statistics, ...members];
        const value = layer.spaghetti ? SPAGHETTI : (layer.statistic ?? layer.member ?? "");
        return members.length > 1 && { value, options };
      },
    ),
    bound(
      optionalNumber(text.statistics.percentile, (percentile) => assign({ percentile })),
      ({ layer }) => layer.statistic === "percentile" && { value: layer.percentile, unit: unit("%") },
    ),
    bound(
      slider(text.threshold, (threshold, isDragged) => assign({ threshold }, isDragged)),
      ({ layer, thresholdUnit, histogram }) =>
        isProbability(layer) && {
          value: layer.threshold,
          unit: thresholdUnit,
          histogram: histogram({ statistic: undefined, threshold: undefined, minus: undefined }),
        },
    ),
  ];
}

/** @param {Card} card @returns {Control} */
export const tropopause = ({ assign }) =>
  bound(
    toggle(text.asTropopause, (tropopause) => assign({ tropopause })),
    ({ layer, variable }) => variable?.standard_name === "potential_vorticity" && { value: layer.tropopause },
  );
