// Paints the flat section that Rust has laid out.

/** @import { Label, News, Pair } from "../types.js" */
/** @import { Pen } from "./pen.js" */
import { text } from "../strings.js";
import { h } from "./dom.js";
import { clamp } from "./format.js";
import { chartPen, stroke, write } from "./pen.js";

/**
 * As src/layers/flat.rs gives it.
 * @typedef {object} Chart
 * @property {{ stroke: Style, segments: number[][][] }[]} lines
 * @property {Label[]} labels
 * @property {number[]} ground
 * @property {[number, string][]} distances
 * @property {[number, string][]} waypoints
 * @property {[number, string][]} levels
 * @property {string} level_unit
 * @property {string[]} gaps
 *
 * @typedef {{ color: string | null, width: number, halo: boolean, dashed: boolean, is_on_dark: boolean | null }} Style
 * @typedef {{ ink: string, paper: string, folded: string }} Look
 */

/** Around the plot, in CSS pixels. */
const MARGIN = { left: 46, top: 20, right: 14, bottom: 36 };
const GROUND = "#8c8274";
/** For lines over a fill, whatever the page's theme is. */
const [ON_LIGHT, ON_DARK] = [
  { ink: "#1d2530", paper: "#ffffff" },
  { ink: "#e2e8f0", paper: "#191f28" },
];
const DASH = [4, 4];
/** The marks of gaps, as the fill has them, on a grid of 10. @type {Record<string, string | undefined>} */
const HATCHES = { no_data: "M0 7 7 0M3 10l7-7", cone_of_silence: "M0 7 7 0M3 10l7-7M0 3l7 7M3 0l7 7" };

/** The plot's place in a canvas. @param {HTMLCanvasElement} canvas */
export function plotOf({ clientWidth, clientHeight }) {
  const { left, top, right, bottom } = MARGIN;
  return new DOMRect(left, top, clientWidth - left - right, clientHeight - top - bottom);
}

/** One for each unbroken line: a single path of them all takes a browser seconds to paint. @param {number[][][]} segments */
function pathsOf(segments) {
  const paths = [];
  let last = [Number.NaN];
  for (const [from, to] of segments) {
    if (from[0] !== last[0] || from[1] !== last[1]) {
      paths.push(new Path2D());
      paths[paths.length - 1].moveTo(from[0], from[1]);
    }
    paths[paths.length - 1].lineTo(to[0], to[1]);
    last = to;
  }
  return paths;
}

/** @param {Pen} pen @param {Chart} chart @param {DOMRect} plot @param {Look} look */
function paintData(pen, { lines, labels, ground }, { width, height }, { ink, paper }) {
  const pieces = lines.flatMap(({ stroke: style, segments }) => {
    const shades = style.is_on_dark === null ? { ink, paper } : style.is_on_dark ? ON_DARK : ON_LIGHT;
    return pathsOf(segments).map((path) => ({ style, path, shades, dash: style.dashed ? DASH : [] }));
  });
  for (const { style, path, shades, dash } of pieces)
    if (style.halo) stroke(pen, path, shades.paper, { width: style.width + 1.6, alpha: 0.6, dash });
  for (const { style, path, shades, dash } of pieces)
    stroke(pen, path, style.color ?? shades.ink, { width: style.width * 0.9, dash });

  const surface = ground.map((y, n) => `L${(n * width) / (ground.length - 1)} ${y}`).join("");
  pen.fillStyle = GROUND;
  pen.fill(new Path2D(`M0 ${height}${surface}L${width} ${height}`));

  for (const { text: words, at, color } of labels) {
    const half = pen.measureText(words).width / 2 + 2;
    Object.assign(pen, { fillStyle: paper, globalAlpha: 0.85 });
    pen.beginPath();
    pen.roundRect(at[0] - half, at[1] - 6.5, 2 * half, 12, 3);
    pen.fill();
    write(pen, words, at, "center", color ?? ink);
  }
}

/** @param {Pen} pen @param {Chart} chart @param {DOMRect} plot @param {Look} look */
function paintAxes(pen, { distances, levels, waypoints, level_unit }, { width, height }, { ink }) {
  for (const [y, words] of levels) {
    stroke(pen, `M0 ${y}H${width}`, ink, { alpha: 0.09 });
    stroke(pen, `M-4 ${y}H0`, ink, { alpha: 0.6 });
    write(pen, words, [-7, y], "right", ink);
  }
  write(pen, level_unit, [-7, -13], "right", ink, 0.75);
  for (const [x, words] of distances) {
    stroke(pen, `M${x} ${height}v4`, ink, { alpha: 0.6 });
    const middle = Math.min(x, width - pen.measureText(words).width / 2 + 10);
    write(pen, words, [middle, height + 12], "center", ink);
  }
  // The ends come first. A waypoint without room for its position keeps its letter.
  /** @type {Pair[]} */
  const taken = [];
  for (const [x, name] of new Set([waypoints[0], waypoints[waypoints.length - 1], ...waypoints])) {
    stroke(pen, `M${x} -4V${height}`, ink, { alpha: 0.45 });
    for (const words of [name, name.split(" ")[0]]) {
      const length = pen.measureText(words).width;
      const left = clamp(x - length / 2, 0, width - length);
      if (taken.some(([from, to]) => left < to + 8 && from < left + length + 8)) continue;
      taken.push([left, left + length]);
      write(pen, words, [left, -11], "left", ink);
      break;
    }
  }
  stroke(pen, `M0 0H${width}V${height}H0Z`, ink, { alpha: 0.45 });
}

/** The axis's name, and what the gaps' marks mean. @param {Pen} pen @param {Chart} chart @param {DOMRect} plot @param {Look} look */
function paintFooter(pen, { gaps }, { width, height }, { ink, folded }) {
  pen.translate(0, height + 27);
  write(pen, text.section.distance, [width, 0], "right", ink, 0.75);
  for (const gap of gaps) {
    pen.translate(0, -5.5);
    pen.fillStyle = folded;
    if (HATCHES[gap]) stroke(pen, `M0 0h10v10H0Z${HATCHES[gap]}`, ink, { alpha: 0.5 });
    else pen.fillRect(0, 0, 10, 10);
    const words = text.section.gaps[gap] ?? gap;
    write(pen, words, [14, 5.5], "left", ink, 0.75);
    pen.translate(pen.measureText(words).width + 26, 5.5);
  }
}

/** @param {HTMLCanvasElement} canvas @param {NonNullable<News["section"]>} section @param {Look} look */
export function paintSection(canvas, section, look) {
  const [pen, plot, chart] = [chartPen(canvas), plotOf(canvas), JSON.parse(section.chart)];
  const fill = h("canvas", { width: section.fill.width, height: section.fill.height });
  fill.getContext("2d")?.putImageData(section.fill, 0, 0);

  pen.translate(plot.x, plot.y);
  pen.lineJoin = "bevel";
  pen.drawImage(fill, 0, 0, plot.width, plot.height);
  paintAxes(pen, chart, plot, look);
  pen.save();
  pen.clip(new Path2D(`M0 0H${plot.width}V${plot.height}H0Z`));
  paintData(pen, chart, plot, look);
  pen.restore();
  paintFooter(pen, chart, plot, look);
}
