// A layer's palette, and the values at its ends.

import { glue } from "../../glue.js";
import { text } from "../../strings.js";
import { ALTITUDE } from "../describe.js";
import { h } from "../dom.js";
import { bound, choice, group, numberField, row } from "../fields.js";
import { sentence } from "../format.js";
/** @import { Pair, Palette } from "../../types.js" */
/** @import { Card, Control, State } from "./card.js" */
/** @import { Unit } from "../units.js" */
import { legendOf, readPal } from "../palettes.js";
import { hasPalette } from "../swatch.js";

/** The values of the menu's entries that are no built-in names. */
const [HOST, OWN, IMPORT] = ["host:", "own:", "import:"];

/** The tables that the user has imported, by their files' names. @type {import("../../types.js").Palettes} */
const imported = Object.create(null);

/** @param {Card} card @returns {Control} */
function paletteMenu({ host, driver, change, say }) {
  /** A palette that is tied to values brings its own range, and takes it away again. @param {Palette} palette */
  const use = (palette) =>
    change((layer) => {
      if ([palette, layer.palette].some((it) => it && legendOf(it).range)) layer.range = undefined;
      layer.palette = palette;
    });
  const file = h("input", { type: "file", accept: ".pal,.txt", hidden: true });
  file.onchange = async () => {
    const chosen = file.files?.[0];
    file.value = "";
    if (!chosen) return;
    try {
      imported[chosen.name] = await readPal(chosen);
      use(imported[chosen.name]);
    } catch (error) {
      say(Object(error).message);
    }
  };
  const tables = () => ({ ...host.palettes, ...imported });
  const menu = choice(text.palette, (value) => {
    if (value === IMPORT) file.click();
    else if (value !== OWN) use(value.startsWith(HOST) ? tables()[value.slice(HOST.length)] : value);
    driver.refresh();
  });
  menu.node.append(file);
  const captions = new Map(Object.entries(text.paletteNames));
  const builtIn = glue
    .palette_names()
    .map((name) => [
      name,
      captions.get(name) ?? sentence(name),
      text.paletteGroups[legendOf(name).range ? 1 : 0],
    ]);
  return bound(menu, ({ layer: { palette } }) => {
    const hosts = Object.keys(tables());
    const hosted = hosts.find((name) => `${tables()[name]}`.toLowerCase() === `${palette}`);
    const value = Array.isArray(palette) ? (hosted ? HOST + hosted : OWN) : palette;
    const options = [...hosts.map((name) => [HOST + name, name]), ...builtIn];
    if (value === OWN) options.unshift([OWN, text.ownPalette]);
    return { value, options: [...options, [IMPORT, text.importPalette, text.paletteGroups[2]]] };
  });
}

/** What a layer that is not drawn would span, once that is known. @param {State} state @returns {Pair | undefined} */
function undrawnRange({ layer, scene, histogram }) {
  const { palette, color_by } = layer;
  const [a, b] = (color_by === ALTITUDE && scene.vertical.range) || [];
  if (a !== undefined && b !== undefined) return [Math.min(a, b), Math.max(a, b)];
  return (palette && legendOf(palette).range) || histogram(color_by ? { variable: color_by } : {})?.range;
}

/** An empty range follows the data. @param {Card} card @returns {Control} */
function paletteRange({ change }) {
  /** @type {Pair} */
  let current = [0, 1];
  /** @type {Unit} */
  let shownUnit;
  /** The fields ascend in the shown unit, and the scene's range in the own one. @param {number} field */
  const endOf = (field) => (shownUnit.isReversed ? 1 - field : field);

  /** A number beyond the other end takes that along. @param {number} end @param {number} value */
  function withEnd(end, value) {
    const range = /** @type {Pair} */ (current.with(end, value));
    const [own, other] = [current[end], current[1 - end]];
    // A pressure must stay above zero.
    const isPressure = shownUnit.log || shownUnit.isReversed;
    if (isPressure && value <= 0) throw new Error(text.notAPressure);
    if (range[0] >= range[1]) range[1 - end] = isPressure ? (value * other) / own : value + other - own;
    return range;
  }

  const fields = text.rangeEnds.map((label, field) =>
    numberField(label, (value) =>
      change((layer) => (layer.range = Number.isNaN(value) ? undefined : withEnd(endOf(field), value))),
    ),
  );
  const unitNode = h("span", "unit");
  return {
    node: h("div", "pair", row(text.range, fields[0].node, "–", fields[1].node, unitNode)),
    update(state) {
      const { layer, colorBy, unit } = state;
      const range = layer.range ?? state.status?.range ?? (layer.hidden ? undrawnRange(state) : current);
      // One end means nothing without the other.
      for (const { node } of fields) node.disabled = !range;
      current = range ?? current;
      shownUnit = colorBy?.unit ?? unit;
      for (const [n, field] of fields.entries())
        field.update(layer.range?.[endOf(n)], shownUnit, current[endOf(n)]);
      unitNode.textContent = shownUnit.name;
    },
  };
}

/** @param {Card} card @returns {Control} */
export const paletteControls = (card) =>
  bound(
    group(() => [paletteMenu(card), paletteRange(card)]),
    (state) => hasPalette(state.layer) && state,
  );
