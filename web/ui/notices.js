// What is amiss while the picture stays. A notice that is closed returns only if its cause does.

/** @import { Part, Problem } from "../types.js" */
import { headingOf, text } from "../strings.js";
import { button, h, listOf } from "./dom.js";
import { sentence } from "./format.js";

/** @param {HTMLElement} canvas Takes the focus from a closed notice. @returns {Part<Problem[]>} */
export function notices(canvas) {
  const node = h("div");
  /** @type {Problem[]} */
  let current = [];
  /** @type {string[]} */
  let closed = [];

  const show = listOf(node, (/** @type {Problem} */ { code, message }) => {
    const closer = button("close", text.dismiss, () => {
      canvas.focus({ preventScroll: true });
      closed.push(message);
      update(current);
    });
    // Rust's messages are in English.
    const heading = text.locale.startsWith("en") ? "" : h("b", "", `${headingOf(code)} `);
    return h("div", "notice toast surface", h("span", "", heading, sentence(message)), closer);
  });

  /** @param {Problem[]} problems */
  function update(problems) {
    current = problems;
    closed = closed.filter((words) => problems.some(({ message }) => message === words));
    show(problems.filter(({ message }) => !closed.includes(message)));
  }
  return { node, update };
}
