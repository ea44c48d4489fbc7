// One layer's card in the panel.

/** @import { Driver } from "../driver.js" */
/** @import { Draft, Histogram, Layer, LayerType, Pair, Part, SliceAxis, Variable, View } from "../types.js" */
/** @typedef {(change: (scene: Draft) => unknown, isDragged?: boolean) => boolean} Edit */
/** @typedef {(members: Partial<Layer>, isDragged?: boolean) => boolean} Assign */
/** @typedef {{ layer: Layer, scene: Draft, histogram: Histogram, unit: string, shownRange?: Pair | null }} State */
import { text } from "../strings.js";
import { curveEditor } from "./curve.js";
import { button, h, setText } from "./dom.js";
import { choice, numberField, row, slider } from "./fields.js";
import { LEVEL_UNITS, paint, paletteColors, roundTo, sentence, units, whereIs } from "./format.js";

/**
 * Feeds a control from the card's state.
 * @template T
 * @param {Part<T>} part
 * @param {(state: State) => T} select
 * @returns {Part<State>}
 */
const bound = (part, select) => ({ node: part.node, update: (state) => part.update(select(state)) });

/** @param {Assign} assign @returns {Part<State>[]} */
function surfaceControls(assign) {
  const color = h("input", { type: "color", ariaLabel: text.color });
  color.oninput = () => assign({ color: color.value }, true);
  return [
    bound(
      slider(text.value, (value, isDragged) => assign({ value }, isDragged)),
      ({ layer, histogram, unit }) => ({ value: layer.value, limits: histogram.range, unit, histogram }),
    ),
    bound(
      slider(text.opacity, (percent, isDragged) =>
        assign({ opacity: roundTo(percent / 100, 1e-6) }, isDragged),
      ),
      ({ layer }) => ({
        value: roundTo(100 * Number(layer.opacity ?? 1), 1e-4),
        limits: /** @type {Pair} */ ([0, 100]),
        unit: "%",
      }),
    ),
    { node: row(text.color, color), update: ({ layer }) => (color.value = layer.color ?? "#888888") },
  ];
}

/** @param {Assign} assign @param {Driver} driver @returns {Part<State>[]} */
const sliceControls = (assign, driver) => [
  bound(
    choice(text.axis, (axis) => assign({ axis: /** @type {SliceAxis} */ (axis), at: undefined })),
    ({ layer }) => ({ value: layer.axis, options: Object.entries(text.axes) }),
  ),
  bound(
    slider(text.position, (at, isDragged) => assign({ at }, isDragged)),
    ({ layer: { at: value, axis }, scene: { vertical } }) => {
      if (axis === "lon") return { value, limits: driver.lonLatLimits()[0], unit: "°E" };
      if (axis === "lat") return { value, limits: driver.lonLatLimits()[1], unit: "°N" };
      const { range = [1000, 100], axis: levels = "pressure" } = vertical;
      return { value, limits: range, unit: LEVEL_UNITS[levels], log: levels === "pressure" };
    },
  ),
];

/** An empty range follows the data. @param {Assign} assign @returns {Part<State>[]} */
function paletteControls(assign) {
  /** @type {Pair} */
  let current = [0, 1];
  const ends = text.rangeEnds.map((label, end) =>
    numberField(label, (value) =>
      assign({ range: Number.isNaN(value) ? undefined : /** @type {Pair} */ (current.with(end, value)) }),
    ),
  );
  const options = [...paletteColors().keys()].map((name = "") => [name, sentence(name.replace("_", "–"))]);
  return [
    bound(
      choice(text.palette, (palette) => assign({ palette })),
      ({ layer }) => ({ value: layer.palette, options }),
    ),
    {
      node: row(text.range, ends[0].node, "–", ends[1].node),
      update({ layer, shownRange }) {
        current = layer.range ?? shownRange ?? current;
        for (const [end, field] of ends.entries()) {
          field.update(layer.range?.[end]);
          field.node.placeholder = String(current[end]);
        }
      },
    },
  ];
}

/** @type {Record<LayerType, (assign: Assign, driver: Driver) => Part<State>[]>} */
const CONTROLS = {
  isosurface: surfaceControls,
  volume: (assign) => [
    curveEditor((opacity, isDragged) => assign({ opacity }, isDragged)),
    ...paletteControls(assign),
  ],
  slice: (assign, driver) => [...sliceControls(assign, driver), ...paletteControls(assign)],
};

/** Deletes what suited the old variable, so that Rust fills it in anew. @param {Draft} scene @param {Layer} layer @param {Variable} variable */
function setVariable(scene, layer, { name, axis }) {
  Object.assign(layer, { variable: name, value: undefined, range: undefined, palette: undefined });
  if (layer.type === "volume") layer.opacity = undefined;
  // An only layer takes the vertical axis with it.
  if (axis !== scene.vertical.axis && scene.layers.length === 1) {
    scene.vertical = {};
    scene.camera.level = layer.clip = layer.at = undefined;
  }
}

/**
 * @param {Driver} driver
 * @param {Edit} edit
 * @param {number} index
 * @param {LayerType} type
 * @param {{ toggle(): void, remove(): void }} actions
 */
export function layerCard(driver, edit, index, type, { toggle, remove }) {
  /** @type {Assign} */
  const assign = (members, isDragged) =>
    edit(({ layers }) => Object.assign(layers[index], members), isDragged);
  /** @type {Histogram | undefined} */
  let histogram;

  const [swatch, name, detail, problem] = [h("span", "swatch"), h("b"), h("small"), h("p", "problem")];
  const opener = h("button", { className: "opener", onclick: toggle }, swatch, h("span", "", name, detail));
  const eye = button("eye", text.show, () => assign({ hidden: eye.ariaPressed === "true" }));
  const variables = choice(text.variable, (chosen) => {
    const variable = driver.manifest?.variables.find(({ name }) => name === chosen);
    if (variable) edit((scene) => setVariable(scene, scene.layers[index], variable));
  });
  const controls = CONTROLS[type](assign, driver);
  const body = h("div", "body", variables.node, ...controls.map(({ node }) => node));
  const header = h("div", "header", opener, eye, button("close", text.remove, remove));

  return {
    type,
    node: h("section", "card", header, problem, body),
    /** @param {View} view @param {boolean} isOpen */
    update({ scene, manifest, shown }, isOpen) {
      const layer = scene.layers[index];
      const status = shown.layers[index]?.layer.variable === layer.variable ? shown.layers[index] : undefined;
      const own = layer.dataset ? [] : manifest.variables;
      const variable =
        own.find(({ name }) => name === layer.variable) ??
        own.find((v) => v.standard_name === layer.variable);
      const described = variable ?? status;
      const where = whereIs(layer, described?.units ?? "", scene.vertical.axis ?? "pressure");
      setText(name, described?.long_name || (layer.variable ?? ""));
      setText(detail, [text.types[type], where].filter(Boolean).join(" · "));
      setText(problem, sentence(status?.problem?.message ?? ""));
      swatch.style.background = paint(layer);
      eye.ariaPressed = String(!layer.hidden);
      opener.ariaExpanded = String(isOpen);
      body.hidden = !isOpen;
      if (!isOpen) return;

      const options = own.map(({ name, long_name }) => [name, long_name ? `${long_name} (${name})` : name]);
      if (!variable) options.unshift([layer.variable ?? "", layer.variable ?? ""]);
      variables.update({ value: variable?.name ?? layer.variable, options });
      histogram = (type !== "slice" && driver.histogram(index)) || histogram || { range: [0, 1], counts: [] };
      const state = {
        layer,
        scene,
        histogram,
        unit: units(described?.units ?? ""),
        shownRange: status?.range,
      };
      for (const control of controls) control.update(state);
    },
  };
}
