// The labels within the picture, with their symbols.

/** @import { Label, Part, Shown } from "../types.js" */
import { say } from "./describe.js";
import { drawing, h } from "./dom.js";

/** @param {Label} label */
function nodeOf({ text, align, faint, color, symbol, letter, is_prominent }) {
  const words = h("span", `${align} ${faint ? "faint" : is_prominent ? "caption" : ""}`, text);
  const spans = letter ? [h("span", "letter", letter), words] : [words];
  for (const span of spans) span.style.color = color ?? "";
  const node = h("div", "", ...spans);
  if (!symbol.length) return node;
  const outline = `M${symbol.join(" ")}`;
  // The first is the halo of the second.
  node.prepend(drawing("0 0 16 16", outline).svg, drawing("0 0 16 16", outline).svg);
  return node;
}

/** With the captions of its panels. @param {Shown | undefined} shown @returns {Label[]} */
export const labelsOf = (shown) => [
  ...(shown?.labels ?? []),
  ...(shown?.panels ?? []).map(({ caption, caption_at: at }) => ({
    ...{ text: say(caption), at, align: /** @type {const} */ ("centre"), is_prominent: true },
    ...{ color: null, faint: false, symbol: [], letter: null },
  })),
];

/** Text is slow to lay out, so a label that stays is only moved. @returns {Part<Label[]>} */
export function pictureLabels() {
  const node = h("div", { className: "labels", ariaHidden: "true" });
  /** By all but their positions. @type {Map<string, HTMLElement>} */
  let shown = new Map();
  /** @param {Label[]} labels */
  function update(labels) {
    const before = shown;
    shown = new Map();
    for (const label of labels) {
      let key = JSON.stringify({ ...label, at: null });
      while (shown.has(key)) key += "+";
      const own = before.get(key) ?? node.appendChild(nodeOf(label));
      own.style.translate = label.at.map((at) => `${Math.round(at)}px`).join(" ");
      shown.set(key, own);
      before.delete(key);
    }
    for (const gone of before.values()) gone.remove();
  }
  return { node, update };
}
