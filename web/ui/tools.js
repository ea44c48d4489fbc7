// Modes in which the pointer does something to the picture. At most one is on.

/** @import { Pair } from "../types.js" */
import { text } from "../strings.js";
import { button, hideable, toast, withKeys } from "./dom.js";
import { followTaps, middleOf } from "./gestures.js";

/**
 * @typedef {object} Tool
 * @property {string} name For the element's `hide` attribute.
 * @property {string} icon The name of an icon, or a path's strokes on a grid of 16.
 * @property {string} label
 * @property {string} [key] The letter that switches it on and off.
 * @property {string} hint Shown while it is on.
 * @property {(pixel: Pair) => void} onTap A click, a tap, or Space for the picture's middle. Drags still move the camera.
 * @property {() => void} [onStart]
 * @property {() => void} [onStop] Also after Escape, Enter, a double click or "Done".
 */

export class Tools {
  /** @type {Tool | undefined} */
  active;
  /** @type {Map<Tool, HTMLButtonElement>} */
  #buttons = new Map();
  /** While no tool is on. @type {(pixel: Pair) => void} */
  onDoubleTap = () => {};
  #canvas;
  #onSwitch;
  hint = toast(button("check", text.done, () => this.stop(), text.done));

  /** @param {HTMLCanvasElement} canvas @param {() => void} onSwitch */
  constructor(canvas, onSwitch) {
    this.#canvas = canvas;
    this.#onSwitch = onSwitch;
    let wasUsed = false;
    followTaps(canvas, (pixel, count) => {
      if (count < 2) {
        wasUsed = !!this.active;
        this.active?.onTap(pixel);
      } else if (wasUsed) this.stop();
      else this.onDoubleTap(pixel);
    });
    canvas.addEventListener("keydown", (event) => {
      if (!this.active) return;
      if (event.key === " ") this.active.onTap(middleOf(canvas));
      else if (["Enter", "Escape"].includes(event.key)) this.stop();
      else return;
      event.preventDefault();
    });
  }

  /** Gives the tool's button. @param {Tool} tool */
  add(tool) {
    const node = button(tool.icon, tool.label, () => this.#switchTo(tool === this.active ? undefined : tool));
    if (tool.key) withKeys(node, tool.key.toUpperCase());
    node.ariaPressed = "false";
    this.#buttons.set(tool, node);
    return hideable(tool.name, node);
  }

  stop() {
    this.#switchTo(undefined);
  }

  /** @param {Tool | undefined} tool */
  #switchTo(tool) {
    const before = this.active;
    this.active = tool;
    for (const [other, node] of this.#buttons) node.ariaPressed = String(other === tool);
    this.hint.update(tool?.hint);
    this.#canvas.focus({ preventScroll: true });
    before?.onStop?.();
    tool?.onStart?.();
    this.#onSwitch();
  }
}
