// Lines and words on a 2-D canvas.

/** @import { Pair } from "../types.js" */
/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {{ width?: number, alpha?: number, dash?: number[] }} Stroke */

/** The screen's, unless a canvas of this size could not have so many pixels. @param {HTMLElement} node */
export const pixelRatioOf = ({ clientWidth, clientHeight }) =>
  Math.min(devicePixelRatio, 4096 / Math.max(clientWidth, clientHeight));

/** Clears a chart's canvas, and draws on it in CSS pixels. @param {HTMLCanvasElement} canvas */
export function chartPen(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const ratio = pixelRatioOf(canvas);
  [canvas.width, canvas.height] = [width, height].map((side) => Math.ceil(side * ratio));
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.scale(canvas.width / width, canvas.height / height);
  const font = `11px ${getComputedStyle(canvas).fontFamily}`;
  Object.assign(pen, { font, textBaseline: "middle", lineJoin: "round", lineCap: "round" });
  return pen;
}

/** @param {Pen} pen @param {Path2D | string} path @param {string} color @param {Stroke} style */
export function stroke(pen, path, color, { width = 1, alpha = 1, dash = [] } = {}) {
  Object.assign(pen, { strokeStyle: color, lineWidth: width, globalAlpha: alpha });
  pen.setLineDash(dash);
  pen.stroke(new Path2D(path));
  pen.globalAlpha = 1;
}

/** @param {Pen} pen @param {string} words @param {Pair} at @param {CanvasTextAlign} align @param {string} color */
export function write(pen, words, at, align, color, alpha = 1) {
  Object.assign(pen, { textAlign: align, fillStyle: color, globalAlpha: alpha });
  pen.fillText(words, ...at);
  pen.globalAlpha = 1;
}
