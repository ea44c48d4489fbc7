// What names the picture on screen: its title, legends and the labels of its axes.

/** @import { Label, LayerStatus, Part } from "../types.js" */
import { text } from "../strings.js";
import { h, listOf, setText } from "./dom.js";
import { leadTime, number, paint, sentence, units, utc, whereIs } from "./format.js";

/** @returns {Part} */
export function title() {
  const [valid, source] = [h("div", "valid"), h("div", "source")];
  return {
    node: h("div", "title", source, valid),
    update({ manifest, shown: { time, run, member } }) {
      const parts = [
        manifest.title,
        run && text.run(utc(run)),
        run && time && leadTime(run, time),
        manifest.members.length > 1 && text.memberOf(manifest.members[member] ?? member),
      ];
      setText(source, parts.filter(Boolean).join(" · "));
      setText(valid, time ? utc(time) : "");
    },
  };
}

/** @returns {Part} */
export function legends() {
  const node = h("div", "legends surface");
  const setLegends = listOf(node, (/** @type {LayerStatus & { where: string }} */ status) => {
    const { layer, range, problem, where } = status;
    const name = h("span", "name", status.long_name || (layer.variable ?? ""));
    if (problem) return h("div", "legend", name, h("p", "problem", sentence(problem.message)));
    const sample = h("span", range ? "bar" : "swatch");
    sample.style.background = paint(layer);
    if (!range) return h("div", "legend", h("div", "row", sample, name, h("b", "", where)));
    const ticks = [range[0], (range[0] + range[1]) / 2, range[1]].map((value) =>
      h("span", "", number(value)),
    );
    if (where) name.append(` · ${where}`);
    const heading = h("div", "row", name, h("b", "", units(status.units)));
    return h("div", "legend", heading, sample, h("div", "ticks", ...ticks));
  });
  return {
    node,
    update({ scene, shown }) {
      const axis = scene.vertical.axis ?? "pressure";
      const visible = shown.layers.filter(({ layer }) => !layer.hidden);
      setLegends(visible.map((status) => ({ ...status, where: whereIs(status.layer, status.units, axis) })));
    },
  };
}

/** @returns {Part<Label[]>} */
export function axisLabels() {
  const node = h("div", { className: "labels", ariaHidden: "true" });
  const update = listOf(node, (/** @type {Label} */ { text, at: [x, y], align, faint }) => {
    const label = h("span", `${align} ${faint ? "faint" : ""}`, text);
    Object.assign(label.style, { left: `${Math.round(x)}px`, top: `${Math.round(y)}px` });
    return label;
  });
  return { node, update };
}
