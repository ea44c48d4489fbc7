// A layer's place in the list, and among the panels. Where two lie on one surface, the later is drawn over the earlier.

/** @import { Card, Control } from "./card.js" */
import { text } from "../../strings.js";
import { button, h } from "../dom.js";
import { bound, choice } from "../fields.js";

const STEPS = /** @type {const} */ ([-1, 1]);

/** @param {number} index @param {(by: number) => void} move @returns {Control & { focus(by: number): void }} */
export function orderControl(index, move) {
  const buttons = STEPS.map((by, n) => button(by < 0 ? "up" : "down", text.moveLayer[n], () => move(by)));
  const node = h("div", "row", h("span", "name", text.order, h("small", "note", text.orderHint)), ...buttons);
  return {
    node,
    focus: (by) => buttons[by < 0 ? 0 : 1].focus({ preventScroll: true }),
    update({ scene: { layers } }) {
      node.hidden = layers.length < 2;
      // A disabled button would drop the focus.
      for (const [n, by] of STEPS.entries()) buttons[n].ariaDisabled = String(!layers[index + by]);
    },
  };
}

/** @param {Card} card @returns {Control} */
export const panelChoice = ({ assign }) =>
  bound(
    choice(text.panel, (panel) => assign({ panel: panel ? Number(panel) : undefined })),
    ({ layer }) => ({
      value: layer.panel ?? "",
      options: [["", text.allPanels], ...[0, 1, 2, 3].map((n) => [`${n}`, `${n + 1}`])],
    }),
  );
