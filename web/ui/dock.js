// Flat panels, side by side below the picture, which gives up the room for them.
// A small element opens one at a time.

import { text } from "../strings.js";
import { button, h } from "./dom.js";
import { clamp } from "./format.js";
import { ARROWS } from "./gestures.js";

/** The dock's height in % of the page's: at first, least and most. */
const [FIRST, LEAST, MOST] = [42, 25, 75];
/** A narrower page starts with half, since its panels lie one above the other. */
const NARROW_PIXELS = 640;

/** A panel that was opened in one layout might cover the picture in the next. @param {HTMLElement} page @param {AbortSignal} signal */
function foldOnTurning(page, signal) {
  let width = page.clientWidth;
  const sizes = new ResizeObserver(() => {
    if (page.clientWidth !== width) page.querySelector(".chosen")?.classList.remove("chosen");
    width = page.clientWidth;
  });
  sizes.observe(page);
  signal.addEventListener("abort", () => sizes.disconnect());
}

/** The dock, with a grip on its upper edge. @param {HTMLElement} page @param {AbortSignal} signal @param {HTMLElement[]} panels */
export function dock(page, signal, ...panels) {
  foldOnTurning(page, signal);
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
  resize(page.clientWidth < NARROW_PIXELS ? 50 : FIRST);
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
  /** @param {boolean} isChosen */
  function choose(isChosen) {
    for (const panel of node.parentElement?.children ?? []) panel.classList.remove("chosen");
    node.classList.toggle("chosen", isChosen);
    // The button that was pressed has gone.
    (isChosen ? body.querySelector("canvas") : unfold)?.focus({ preventScroll: true });
  }
  const unfold = button("up", label, () => choose(true), label);
  const foldAway = button("chevron", label, () => choose(false));
  Object.assign(unfold, { className: "chip unfold", ariaExpanded: "false" });
  Object.assign(foldAway, { className: "icon fold-away", ariaExpanded: "true" });
  const closer = button("close", text.closePanel(label), () => {
    node.classList.remove("chosen");
    close();
  });
  const header = h("div", "header", unfold, title, h("div", "controls", ...controls), foldAway, closer);
  const node = h("section", { className: "docked surface", ariaLabel: label, hidden: true }, header, body);
  return { node, title, body };
}
