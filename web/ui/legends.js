// A legend for each layer of the picture on screen.

/** @import { Driver } from "../driver.js" */
/** @import { Stops } from "../palettes.js" */
/** @import { LayerStatus, Pair, Part, Shown, View } from "../types.js" */
/** @import { Manifests } from "./describe.js" */
/** @import { Unit } from "./units.js" */
import { legendOf } from "../palettes.js";
import { headingOf, text } from "../strings.js";
import { datasetName } from "./datasets.js";
import { describe, isPolar, isRadar, rangeLabel } from "./describe.js";
import { h, icon, listOf } from "./dom.js";
import { joined, niceStep, number, roundTo, sentence, utc } from "./format.js";
import { banded, gradient, hasPalette, mirrored, swatch } from "./swatch.js";

/** Round values of the shown unit, at their shares of a bar that ascends in it. @param {Pair} range @param {Unit} unit */
function ticksOf([low, high], unit) {
  const [least, most] = [low, high].map(unit.shown).sort((a, b) => a - b);
  const longest = Math.max(...[least, most].map((end) => number(end, 2).length));
  const step = niceStep((most - least) / (longest > 4 ? 2 : 2.5) || 1);
  const first = Math.ceil(least / step - 1e-6);
  return Array.from({ length: Math.floor(most / step + 1e-6) - first + 1 }, (_, n) => {
    const shown = roundTo((first + n) * step, step);
    const share = (unit.own(shown) - low) / (high - low);
    return { share: unit.isReversed ? 1 - share : share, label: number(shown) };
  });
}

/** @param {Stops} stops @param {ReturnType<typeof ticksOf>} ticks */
function colorBar(stops, ticks, opacity = 1) {
  const bar = h("span", "bar");
  Object.assign(bar.style, { background: gradient(stops), opacity });
  const marks = ticks.map(({ share, label }) => {
    const mark = h("span", "", label);
    // Labels at the ends stay within the bar's width.
    const shift = share < 0.04 ? 0 : share > 0.96 ? 100 : 50;
    Object.assign(mark.style, { left: `${100 * share}%`, translate: `-${shift}%` });
    return mark;
  });
  return [bar, h("div", "scale", ...marks)];
}

/** All that a legend says, as plain data. @param {Manifests} driver @param {Shown} shown @param {LayerStatus} status */
function contentOf(driver, shown, { layer, range, problem, blank, members, time, run, normals }) {
  const { scene } = shown;
  const { name, position, unit, stepUnit, colorBy, where, manifest, variable } = describe(
    driver,
    scene,
    layer,
  );
  if (problem) return { name, problem: joined(headingOf(problem.code), sentence(problem.message)) };
  const { type, values, interval, filter, member } = layer;
  const levels = values?.map((value) => number(unit.shown(value))).join(", ");
  const condition = layer.where && where && rangeLabel(layer.where.range, where.unit);
  const opacity = type === "slice" ? Number(layer.opacity ?? 1) : 1;
  const note = joined(
    opacity < 1 && `${text.opacity} ${number(100 * opacity)} %`,
    type === "contours" &&
      (levels ? `${levels} ${unit.name}` : interval && text.every(stepUnit.label(interval))),
    type === "barbs" && text.barbsKey,
    condition && text.onlyWhere(`${where?.name} ${condition}`),
    filter && !["isosurface", "barbs"].includes(type) && rangeLabel(filter, unit),
    members && text.restsOn(members),
    !layer.statistic && member !== undefined && text.memberOf(manifest?.members[member] ?? member),
    layer.dataset && datasetName(driver, scene, layer.dataset),
    layer.dataset && run && run !== shown.run && text.run(utc(run)),
    layer.minus && text.minusOf(datasetName(driver, scene, layer.minus)),
  );
  const warning = joined(time && time !== shown.time && text.validAt(utc(time)), blank && sentence(blank));
  const curves = normals && ticksOf(normals, unit);
  if (!(range && hasPalette(layer)))
    return { name, position, layer: { type, color: layer.color }, curves, note, warning };

  const own = legendOf(layer.palette ?? "greys").stops;
  const stops = colorBy?.unit.isReversed ? mirrored(own) : own;

  return {
    name: colorBy ? name : joined(name, position),
    position: colorBy ? position : unit.name,
    colorBy: colorBy && [colorBy.name, colorBy.unit.name],
    stops: type === "slice" && interval ? banded(stops, range, interval, unit.own(0)) : stops,
    ticks: ticksOf(range, colorBy?.unit ?? unit),
    opacity,
    hasNoData: type === "slice" && isRadar(variable),
    hasFolds: type === "slice" && isPolar(variable),
    curves,
    note,
    warning,
  };
}

/** @param {ReturnType<typeof contentOf>} content */
function legend({ name, problem, position = "", layer, colorBy, stops, ticks = [], ...rest }) {
  const heading = h("div", "row", layer ? swatch(layer) : "", h("span", "name", name), h("b", "", position));
  const node = h("div", "legend", heading);
  if (problem) node.append(h("p", "problem", problem));
  if (colorBy) node.append(h("small", "row", h("span", "name", colorBy[0]), colorBy[1]));
  if (stops) node.append(...colorBar(stops, ticks, rest.opacity));
  if (rest.curves)
    node.append(h("small", "note", text.normals), ...colorBar(legendOf("plasma").stops, rest.curves));
  const keys = h("small", "row");
  if (rest.hasNoData) keys.append(h("span", "swatch no-data", icon("hatch")), text.noData);
  if (rest.hasFolds) keys.append(h("span", "swatch folded"), text.rangeFolded);
  node.append(keys, h("small", "note", rest.note ?? ""));
  if (rest.warning) node.append(h("p", "problem", rest.warning));
  return node;
}

/** @param {Driver} driver @returns {Part<Pick<View, "shown">>} */
export function legends(driver) {
  const [list, relation] = [h("div", "group"), h("small", "note")];
  const setLegends = listOf(list, legend);
  const properties = { className: "legends surface", role: "group", ariaLabel: text.legends, tabIndex: 0 };
  const node = h("div", properties, list, relation);
  return {
    node,
    update({ shown }) {
      const manifests = { shown, manifest: shown.manifest, manifestOf: driver.manifestOf.bind(driver) };
      const visible = shown.layers.filter(({ layer }) => !layer.hidden);
      node.hidden = !visible.length;
      setLegends(visible.map((status) => contentOf(manifests, shown, status)));
      const relations = new Set(
        visible.flatMap(({ relation }) => (relation ? text.relations[relation] : [])),
      );
      relation.textContent = [...relations].join(" ");
    },
  };
}
