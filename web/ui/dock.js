// Flat panels, side by side below the picture, which gives up the room for them.

import { text } from "../strings.js";
import { button, h } from "./dom.js";
import { clamp } from "./format.js";
import { ARROWS } from "./gestures.js";

/** The dock's height in % of the page's: at first, least and most. */
const [FIRST, LEAST, MOST] = [42, 25, 75];

/** The dock, with a grip on its upper edge. @param {HTMLElement} page @param {HTMLElement[]} panels */
export function dock(page, ...panels) {
  const grip = h("div", { className: "grip", role: "separator", tabIndex: 0, ariaLabel: text.dockHeight });
  Object.assign(grip, { ariaValueMin: `${LEAST}`, ariaValueMax: `${MOST}` });
  /** @param {number} percent */
  const resize = (percent) => {
    grip.ariaValueNow = String(Math.round(clamp(percent, LEAST, MOST)));
    page.style.setProperty("--dock-share", `${grip.ariaValueNow}cqh`);
  };
  grip.onpointerdown = ({ pointerId }) => grip.setPointerCapture(pointerId);
  grip.onpointermove = ({ pointerId, clientY }) => {
    const { bottom, height } = page.getBoundingClientRect();
    if (grip.hasPointerCapture(pointerId)) resize((100 * (bottom - clientY)) / height);
  };
  grip.onkeydown = (event) => {
    const down = ARROWS[event.key]?.[1];
    if (!down) return;
    event.preventDefault();
    resize(Number(grip.ariaValueNow) - 5 * down);
  };
  resize(FIRST);
  return h("div", "dock", grip, ...panels);
}

/**
 * A panel's frame, hidden at first. Its `body` has the size that the dock gives it.
 * @param {string} label
 * @param {() => void} close
 * @param {HTMLElement[]} controls They stand in the header, after the `title`.
 */
export function dockPanel(label, close, ...controls) {
  const [title, body] = [h("b", "", label), h("div", "sheet")];
  const header = h("div", "header", title, ...controls, button("close", text.closePanel(label), close));
  const node = h("section", { className: "docked surface", ariaLabel: label, hidden: true }, header, body);
  return { node, title, body };
}
