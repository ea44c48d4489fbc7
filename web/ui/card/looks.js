// The controls that belong to one type of layer.

/** @import { LayerType, SliceAxis } from "../../types.js" */
/** @import { Card, Control, State } from "./card.js" */
import { text } from "../../strings.js";
import { curveEditor } from "../curve.js";
import { ALTITUDE, isPolar } from "../describe.js";
import { h, hexOf } from "../dom.js";
import { bound, choice, optionalNumber, row, textField, toggle } from "../fields.js";
import { clamp, roundTo } from "../format.js";
import { slider, UNBOUNDED } from "../sliders.js";
import { unit } from "../units.js";
import { paletteControls } from "./palette.js";
import { trajectoryControls } from "./trajectories.js";
import { chosenVariable, variableChoice, variableOptions } from "./variables.js";

/** @param {Card} card @returns {Control} */
function color({ assign }) {
  const input = h("input", { type: "color", ariaLabel: text.color });
  input.oninput = () => assign({ color: input.value }, true);
  const node = row(text.color, input);
  return {
    node,
    update({ layer, colorBy }) {
      node.hidden = !!colorBy;
      // Lines without a colour are drawn in the page's ink.
      input.value = layer.color ?? hexOf(getComputedStyle(input).color) ?? "";
    },
  };
}

/** @param {Card} card @returns {Control} */
const opacity = ({ assign }) =>
  bound(
    slider(text.opacity, (opacity, isDragged) => assign({ opacity: clamp(opacity, 0, 1) }, isDragged)),
    ({ layer }) => ({ value: Number(layer.opacity ?? 1), limits: [0, 1], unit: unit("%", 100) }),
  );

/** @param {Card} card @returns {Control[]} */
const paintControls = (card) => [
  bound(
    variableChoice(text.colorBy, (name) =>
      card.assign({ color_by: name || undefined, palette: undefined, range: undefined }),
    ),
    ({ layer, manifest, colorBy }) => {
      const options = [["", text.oneColor], [ALTITUDE, text.byAltitude], ...variableOptions(manifest)];
      return chosenVariable(options, colorBy?.variable ?? layer.color_by);
    },
  ),
  color(card),
  paletteControls(card),
];

/** @param {Card} card */
function isosurface(card) {
  const { assign } = card;
  /** @type {Control[]} */
  const common = [
    bound(
      slider(text.value, (value, isDragged) => assign({ value }, isDragged)),
      ({ layer, unit, histogram }) => ({ value: layer.value, unit, histogram: histogram() }),
    ),
    opacity(card),
    ...paintControls(card),
  ];
  /** @type {Control[]} */
  const rare = [
    lighting(card),
    bound(
      toggle(text.normals, (isOn) => assign({ normals: isOn ? {} : undefined })),
      ({ layer }) => ({ value: !!layer.normals }),
    ),
    bound(
      optionalNumber(text.normalsEnd, (to) => assign({ normals: { to } })),
      ({ layer, unit }) => layer.normals && { value: layer.normals.to, unit, hint: text.extremum },
    ),
  ];
  return { common, rare };
}

/** @param {Card} card @returns {Control} */
function lighting({ assign }) {
  return bound(
    toggle(text.lit, (lit) => assign({ lit })),
    ({ layer }) => ({ value: layer.lit }),
  );
}

/** @param {Card} card */
function volume(card) {
  const { assign } = card;
  /** @type {Control} */
  const curve = bound(
    curveEditor((opacity, isDragged) => assign({ opacity }, isDragged)),
    ({ layer, unit, histogram }) => ({ layer, unit, histogram: histogram() }),
  );
  /** @type {Control[]} */
  const rare = [
    lighting(card),
    bound(
      choice(text.method, (method) => assign({ method: method === "slices" ? method : undefined })),
      ({ layer }) => ({ value: layer.method ?? "raycast", options: Object.entries(text.methods) }),
    ),
  ];
  return { common: [curve, paletteControls(card)], rare };
}

/** Where a section lies. A 2-D field lies on the map. @param {Card} card @returns {Control[]} */
const placeControls = ({ assign, driver }) => [
  bound(
    choice(text.axis, (axis) => assign({ axis: /** @type {SliceAxis} */ (axis), at: undefined })),
    ({ layer, scene, variable, places }) => {
      const hasPath = (scene.path?.length ?? 0) > 1 || layer.axis === "path";
      const hasSweeps = (layer.type === "slice" && isPolar(variable)) || layer.axis === "sweep";
      const options = Object.entries(places.axes).filter(
        ([axis]) => (hasPath || axis !== "path") && (hasSweeps || axis !== "sweep"),
      );
      return !variable?.surface && { value: layer.axis, options };
    },
  ),
  bound(
    slider(text.position, (at, isDragged) => assign({ at }, isDragged)),
    ({ layer: { at: value, axis }, scene, status, variable, altitude, places }) => {
      if (variable?.surface || axis === "path" || axis === "sweep") return null;
      if (axis === "lon") return { value, limits: driver.status.lon_lat_limits[0], unit: places.unit(axis) };
      if (axis === "lat") return { value, limits: driver.status.lon_lat_limits[1], unit: places.unit(axis) };
      const [low, high] = status?.extent ?? UNBOUNDED;
      return { value, limits: scene.vertical.range?.map((level) => clamp(level, low, high)), unit: altitude };
    },
  ),
];

/** @param {Card} card @returns {Control[]} */
const sweepControls = ({ assign }) => [
  bound(
    choice(text.radar.elevation, (at) => assign({ at: Number(at) })),
    ({ status }) => {
      const options = status?.sweep?.elevations.map((at) => [`${roundTo(at, 0.01)}`, `${at.toFixed(1)}°`]);
      return options && { value: options[status?.sweep?.index ?? 0][0], options };
    },
  ),
  bound(
    toggle(text.radar.sharp, (sharp) => assign({ sharp })),
    ({ layer, variable }) => layer.axis === "sweep" && isPolar(variable) && { value: layer.sharp },
  ),
];

/** @param {string} label @param {Card} card */
const intervalField = (label, { change }) =>
  optionalNumber(label, (interval) =>
    change((layer) => {
      if (interval !== undefined && interval <= 0) throw new Error(text.notAnInterval);
      Object.assign(layer, { interval, values: undefined });
    }),
  );

/** @param {Card} card @returns {Control[]} */
function contourControls(card) {
  /** @type {State["unit"]} */
  let shownUnit;
  const listed = textField(text.contourValues, text.contourExample, (written) =>
    card.change((layer) => {
      const words = written
        .normalize("NFKC")
        .replaceAll("−", "-")
        .split(/[\s,;、]+/)
        .filter(Boolean);
      const wrong = words.find((word) => !Number.isFinite(Number(word)));
      if (wrong) throw new Error(text.notANumber(wrong));
      layer.values = words.length ? words.map((word) => shownUnit.own(Number(word))) : undefined;
    }),
  );
  return [
    bound(intervalField(text.interval, card), ({ layer, stepUnit, status }) =>
      layer.values
        ? { unit: stepUnit }
        : { value: layer.interval, unit: stepUnit, standIn: status?.layer.interval },
    ),
    bound(listed, ({ layer, unit }) => {
      shownUnit = unit;
      return { value: layer.values?.map(unit.shown).join(", ") ?? "", unit };
    }),
  ];
}

/** @param {Card} card @returns {Control} */
const bands = (card) =>
  bound(intervalField(text.bands, card), ({ layer, stepUnit }) => ({
    value: layer.interval,
    unit: stepUnit,
    hint: text.smooth,
  }));

/** @param {Card} card @returns {Control} */
const dashes = ({ assign }) =>
  bound(
    choice(text.dashed, (which) => assign({ dashed: which === "negative" ? undefined : which === "all" })),
    ({ layer: { dashed } }) => ({
      value: dashed === undefined ? "negative" : dashed ? "all" : "none",
      options: Object.entries(text.dashes),
    }),
  );

/** For a total of precipitation, where Rust heeds it. @param {Card} card @returns {Control} */
const perInterval = ({ assign }) =>
  bound(
    toggle(text.perInterval, (per_interval) => assign({ per_interval })),
    ({ layer, variable, manifest }) => {
      const index = manifest?.variables.findIndex(({ name }) => name === variable?.name) ?? -1;
      const isTotal = variable?.surface && manifest?.quantities[index]?.[0].endsWith("precipitation");
      const isHeeded = !layer.minus && (layer.statistic ?? "mean") === "mean";
      return (layer.per_interval || isTotal) && isHeeded && { value: layer.per_interval };
    },
  );

/** @type {Record<LayerType, (card: Card) => { common: Control[], rare: Control[] }>} */
export const LOOKS = {
  isosurface,
  volume,
  slice: (card) => ({
    common: [
      ...placeControls(card),
      ...sweepControls(card),
      perInterval(card),
      paletteControls(card),
      bands(card),
      opacity(card),
    ],
    rare: [],
  }),
  contours: (card) => ({
    common: [...placeControls(card), perInterval(card), ...contourControls(card), dashes(card), color(card)],
    rare: [],
  }),
  barbs: (card) => ({ common: [...placeControls(card), color(card)], rare: [] }),
  streamlines: (card) => ({ common: [...placeControls(card), color(card)], rare: [] }),
  trajectories(card) {
    const { common, rare } = trajectoryControls(card);
    return { common: [...common, ...paintControls(card)], rare };
  },
};
