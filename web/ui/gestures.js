// Turns mouse, touch and keys on the picture into moves of the camera.

/** @import { Driver } from "../driver.js" */
/** @import { Pair } from "../types.js" */

/** In screen directions. @type {Record<string, Pair | undefined>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number | undefined>} */
const ZOOMS = { "+": 0.8, "=": 0.8, "-": 1.25 };
const KEY_PIXELS = 20;

/** @param {MouseEvent} event @returns {Pair} */
export const pixelOf = (event) => [event.offsetX, event.offsetY];

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Driver} driver
 * @param {() => boolean} ownsWheel Whether the page's scrolling may be taken.
 */
export function followGestures(canvas, driver, ownsWheel) {
  /** @type {Map<number, Pair>} */
  const pointers = new Map();

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
  };
  canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  canvas.oncontextmenu = (event) => event.preventDefault();

  canvas.onpointermove = (event) => {
    const [from, to] = [pointers.get(event.pointerId), pixelOf(event)];
    if (!from || `${from}` === `${to}`) return;
    pointers.set(event.pointerId, to);
    const other = [...pointers.values()].find((pixel) => pixel !== to);
    if (other) {
      /** @param {Pair} pixel @returns {Pair} */
      const middle = ([x, y]) => [(x + other[0]) / 2, (y + other[1]) / 2];
      const spread = (/** @type {Pair} */ [x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
      driver.moveCamera({ pan: { from: middle(from), to: middle(to) } });
      driver.moveCamera({ zoom: { factor: spread(from) / spread(to), at: middle(to) } });
    } else if (event.buttons > 1 || event.shiftKey) {
      driver.moveCamera({ pan: { from, to } });
    } else {
      driver.moveCamera({ orbit: { by: [to[0] - from[0], to[1] - from[1]] } });
    }
  };

  canvas.onwheel = (event) => {
    if (!(event.ctrlKey || event.metaKey || ownsWheel())) return;
    event.preventDefault();
    // A pinch on a touchpad comes as small turns of the wheel with Ctrl.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    const factor = Math.exp(Math.min(200, Math.max(-200, pixels)) / 600);
    driver.moveCamera({ zoom: { factor, at: pixelOf(event) } });
  };

  canvas.onkeydown = (event) => {
    const [arrow, factor] = [ARROWS[event.key], ZOOMS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || factor)) return;
    event.preventDefault();
    const [x, y] = [canvas.clientWidth / 2, canvas.clientHeight / 2];
    const [right, down] = (arrow ?? [0, 0]).map((sign) => sign * KEY_PIXELS);
    if (factor) driver.moveCamera({ zoom: { factor, at: [x, y] } });
    else if (event.shiftKey) driver.moveCamera({ pan: { from: [x + right, y + down], to: [x, y] } });
    else driver.moveCamera({ orbit: { by: [right, down] } });
  };
}
