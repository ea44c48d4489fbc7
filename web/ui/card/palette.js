// A layer's palette, and the values at its ends.

/** @import { Pair, Palette } from "../../types.js" */
/** @import { Card, Control } from "./card.js" */
/** @import { Unit } from "../units.js" */
import { builtInPalettes, legendOf, readPal } from "../../palettes.js";
import { text } from "../../strings.js";
import { h } from "../dom.js";
import { bound, choice, group, numberField, row } from "../fields.js";
import { sentence } from "../format.js";
import { hasPalette } from "../swatch.js";

/** The values of the menu's entries that are no built-in names. */
const [HOST, OWN, IMPORT] = ["host:", "own:", "import:"];

/** @param {Card} card @returns {Control} */
function paletteMenu({ host, driver, change, say }) {
  /** A palette that is tied to values brings its own range. @param {Palette} palette */
  const use = (palette) =>
    change((layer) => Object.assign(layer, { palette }, legendOf(palette).range && { range: undefined }));
  const file = h("input", { type: "file", accept: ".pal,.txt", hidden: true });
  file.onchange = async () => {
    const chosen = file.files?.[0];
    file.value = "";
    if (chosen) await readPal(chosen).then(use, (error) => say(error.message));
  };
  const menu = choice(text.palette, (value) => {
    if (value === IMPORT) file.click();
    else if (value !== OWN) use(value.startsWith(HOST) ? host.palettes[value.slice(HOST.length)] : value);
    driver.refresh();
  });
  menu.node.append(file);
  const captions = new Map(Object.entries(text.paletteNames));
  const builtIn = builtInPalettes().map((name) => [
    name,
    captions.get(name) ?? sentence(name),
    text.paletteGroups[legendOf(name).range ? 1 : 0],
  ]);
  return bound(menu, ({ layer: { palette } }) => {
    const hosts = Object.keys(host.palettes);
    const hosted = hosts.find((name) => `${host.palettes[name]}`.toLowerCase() === `${palette}`);
    const value = Array.isArray(palette) ? (hosted ? HOST + hosted : OWN) : palette;
    const options = [...hosts.map((name) => [HOST + name, name]), ...builtIn];
    if (value === OWN) options.unshift([OWN, text.ownPalette]);
    return { value, options: [...options, [IMPORT, text.importPalette, text.paletteGroups[2]]] };
  });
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
    update({ layer, status, colorBy, unit }) {
      current = layer.range ?? status?.range ?? current;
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
