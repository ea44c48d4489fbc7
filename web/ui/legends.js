// Lays out the legends of the picture on screen.

/** @import { Bar, Layer, Legend, Part, Problem, View } from "../types.js" */
import { headingOf, text } from "../strings.js";
import { say } from "./describe.js";
import { foldButton, h, icon, listOf } from "./dom.js";
import { joined, sentence } from "./format.js";
import { gradient, swatch } from "./swatch.js";

/** @param {Bar} bar */
function colorBar({ caption, unit, stops, ticks, opacity }) {
  const bar = h("div", "bar");
  Object.assign(bar.style, { background: gradient(stops), opacity });
  const marks = ticks.map(([share, label]) => {
    const mark = h("span", "", label);
    // Labels at the ends stay within the bar's width.
    const shift = share < 0.04 ? 0 : share > 0.96 ? 100 : 50;
    Object.assign(mark.style, { left: `${100 * share}%`, translate: `-${shift}%` });
    return mark;
  });
  return [
    caption && h("small", "row", h("span", "name", say(caption)), unit),
    bar,
    h("div", "scale", ...marks),
  ];
}

/** @param {Legend & { sample: Layer, problem: Problem | null }} legend */
function legend({ name, value, has_swatch, bars, keys, note, warning, sample, problem }) {
  const alert = problem ? joined(headingOf(problem.code), sentence(problem.message)) : say(warning);
  /** @param {Legend["keys"][number]} key */
  const key = ([kind, name]) => [
    h("span", `swatch ${kind}`, kind === "no-data" ? icon("hatch") : ""),
    say(name),
  ];
  return h(
    "div",
    "legend",
    h("div", "row", has_swatch ? swatch(sample) : "", h("span", "name", say(name)), h("b", "", say(value))),
    ...bars.flatMap(colorBar).map((node) => node || ""),
    h("small", "row keys", ...keys.flatMap(key)),
    h("small", "note", say(note)),
    alert && h("p", "problem", alert),
  );
}

/** @returns {Part<Pick<View, "shown">>} */
export function legends() {
  const [list, footnotes] = [h("div", "group"), h("small", "note")];
  const setLegends = listOf(list, legend);
  const properties = { className: "legends surface", role: "group", ariaLabel: text.legends, tabIndex: 0 };
  const node = h("div", properties, foldButton("chevron", text.legends), list, footnotes);
  return {
    node,
    update({ shown: { legends, layers } }) {
      node.hidden = !legends.length;
      setLegends(
        legends.map((legend) => {
          const { layer, problem } = layers[legend.layer];
          return { ...legend, problem, sample: { type: layer.type, color: layer.color } };
        }),
      );
      footnotes.textContent = [...new Set(legends.map(({ footnote }) => say(footnote)))].join(" ").trim();
    },
  };
}
