// The buttons that find a layer's maximum and minimum, and what they have found.

/** @import { Finder } from "../finder.js" */
/** @import { Card, Control } from "./card.js" */
import { text } from "../../strings.js";
import { button, h, setText } from "../dom.js";
import { joined } from "../format.js";
import { levelOf } from "../units.js";
import { lookAt } from "../zoom.js";

const ENDS = /** @type {const} */ (["maximum", "minimum"]);

/** @param {Card} card @param {number} index @param {Finder} finder @returns {Control} */
export function extremeControl({ edit }, index, finder) {
  const labels = [text.findMaximum, text.findMinimum];
  const buttons = ENDS.map((end, n) =>
    button(end, labels[n], () => finder.toggle(index, end), text.extremes[end]),
  );
  const goer = button("zoom", "", () => {
    const { found } = finder;
    if (found) edit((scene) => lookAt(scene, found, 0.5));
  });
  const [value, place] = [h("b"), h("small")];
  const result = h("div", "row result", h("output", "name", value, place), goer);
  const node = h("div", "extreme", h("div", "row", ...buttons), result);
  return {
    node,
    update({ layer, scene, variable, places }) {
      const { found, end } = finder;
      node.hidden = !!layer.hidden;
      result.hidden = finder.index !== index;
      for (const [n, own] of ENDS.entries()) buttons[n].ariaExpanded = String(!result.hidden && own === end);
      if (result.hidden) return;
      setText(value, finder.caption);
      const level = found && !variable?.surface && levelOf(found, scene);
      setText(place, joined(level, found && places.name(found).replaceAll(/(?<!,) /g, "\xa0")));
      goer.title = goer.ariaLabel = end === "maximum" ? text.goToMaximum : text.goToMinimum;
      goer.disabled = !found;
    },
  };
}
