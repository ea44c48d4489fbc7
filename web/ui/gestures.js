// Turns mouse, touch and keys on the picture into moves of the camera.

/** @import { Gesture, Pair, Scene } from "../types.js" */
import { text } from "../strings.js";

/** In screen directions. @type {Record<string, Pair | undefined>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number | undefined>} */
const ZOOMS = { "+": 0.8, "=": 0.8, "-": 1.25 };
const KEY_PIXELS = 20;
/** A press that moves no further is a tap. */
const TAP_PIXELS = 5;

/** @param {MouseEvent} event @returns {Pair} */
export const pixelOf = (event) => [event.offsetX, event.offsetY];

/** @param {Pair} a @param {Pair} b */
export const isNear = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]) <= TAP_PIXELS;

/** @param {HTMLElement} node @returns {Pair} */
export const middleOf = (node) => [node.clientWidth / 2, node.clientHeight / 2];

/**
 * A globe and a chart are dragged as any map is, and a chart cannot be turned.
 * @param {Scene} scene @param {boolean} isPlain Without Shift, another button or a second finger.
 */
const orbits = ({ camera, projection }, isPlain) => !camera?.chart && isPlain !== (projection === "globe");

/** What describes the picture's keys, and lists its gestures. @param {Scene} scene */
export const steeringWords = ({ camera, projection }) =>
  camera?.chart ? text.onChart : projection === "globe" ? text.onGlobe : text;

/** Clicks and taps that were no drag; `count` is 2 for the second of a pair. @param {HTMLElement} node @param {(pixel: Pair, count: number) => void} onTap */
export function followTaps(node, onTap) {
  /** @type {Pair} */
  let pressed = [0, 0];
  node.addEventListener("pointerdown", (event) => (pressed = pixelOf(event)));
  node.addEventListener(
    "click",
    (event) => isNear(pressed, pixelOf(event)) && onTap(pixelOf(event), event.detail),
  );
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {(gesture: Gesture) => void} move
 * @param {() => boolean} ownsScroll Whether the page's scrolling may be taken.
 * @param {{ scene: Scene }} viewer
 */
export function followGestures(canvas, move, ownsScroll, viewer) {
  /** @type {Map<number, Pair>} */
  const pointers = new Map();
  let isDragging = false;
  /** @param {Pair} from @param {Pair} to @param {boolean} isPlain */
  const drag = (from, to, isPlain) =>
    move(
      orbits(viewer.scene, isPlain)
        ? { orbit: { by: [to[0] - from[0], to[1] - from[1]] } }
        : { pan: { from, to } },
    );

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    isDragging = pointers.size > 1;
  };
  canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
  canvas.oncontextmenu = (event) => event.preventDefault();

  canvas.onpointermove = (event) => {
    const [from, to] = [pointers.get(event.pointerId), pixelOf(event)];
    if (!from || `${from}` === `${to}`) return;
    // An unsteady click moves nothing, and nor does a swipe that the browser takes for scrolling.
    const isSteep = Math.abs(to[1] - from[1]) > Math.abs(to[0] - from[0]);
    isDragging ||= !isNear(from, to) && !(event.pointerType === "touch" && isSteep && !ownsScroll());
    if (!isDragging) return;
    pointers.set(event.pointerId, to);
    const other = [...pointers.values()].find((pixel) => pixel !== to);
    if (other) {
      /** @param {Pair} pixel @returns {Pair} */
      const middle = ([x, y]) => [(x + other[0]) / 2, (y + other[1]) / 2];
      const spread = (/** @type {Pair} */ [x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
      drag(middle(from), middle(to), false);
      move({ zoom: { factor: spread(from) / spread(to), at: middle(to) } });
    } else {
      drag(from, to, !(event.buttons > 1 || event.shiftKey));
    }
  };

  canvas.onwheel = (event) => {
    if (!(event.ctrlKey || event.metaKey || ownsScroll())) return;
    event.preventDefault();
    // A pinch on a touchpad comes as small turns of the wheel with Ctrl.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    const factor = Math.exp(Math.min(200, Math.max(-200, pixels)) / 600);
    move({ zoom: { factor, at: pixelOf(event) } });
  };

  canvas.onkeydown = (event) => {
    const [arrow, factor] = [ARROWS[event.key], ZOOMS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || factor)) return;
    event.preventDefault();
    const [x, y] = middleOf(canvas);
    const [right, down] = (arrow ?? [0, 0]).map((sign) => sign * KEY_PIXELS);
    if (factor) move({ zoom: { factor } });
    else if (orbits(viewer.scene, !event.shiftKey)) move({ orbit: { by: [right, down] } });
    else move({ pan: { from: [x + right, y + down], to: [x, y] } });
  };
}
