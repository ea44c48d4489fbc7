// The charts of one place through time: a meteogram, and a time-height section.

/** @import { Pair, Profile } from "../../types.js" */
/** @import { Chart, Color } from "./chart.js" */
/** @import { Curve, Series } from "./series.js" */
import { h } from "../dom.js";
import { clamp, number, shortDay } from "../format.js";
import { legendOf } from "../palettes.js";
import { ticks } from "./chart.js";
import { inUnit } from "./data.js";
import { drawBarb } from "./diagrams.js";

const DATE_PIXELS = 52;
const BARB_GAP = 24;
const KEY_PIXELS = 110;

/** The x of each time. @param {Chart} chart @param {string[]} times */
export function columnsOf({ left, right }, times) {
  const instants = times.map((time) => Date.parse(time));
  // A model's own calendar may have days that no clock knows.
  const at = instants.every((it, n) => n === 0 || it > instants[n - 1]) ? instants : times.map((_, n) => n);
  return at.map((it) => left + (right - left) * ((it - at[0]) / (at[at.length - 1] - at[0]) || 0));
}

/** Midnight has its date, and other times their hour. @param {Chart} chart @param {string[]} times */
export function drawTimes(chart, times) {
  /** @type {number[]} */
  const taken = [];
  const marks = columnsOf(chart, times).map((x, n) => ({
    x,
    time: times[n],
    isDay: times[n].includes("T00:00"),
  }));
  const rank = (/** @type {string} */ time) =>
    [24, 12, 6, 3, 1].findIndex((it) => +time.slice(11, 13) % it === 0);
  for (const { x, time, isDay } of marks.sort((a, b) => rank(a.time) - rank(b.time))) {
    if (taken.some((other) => Math.abs(other - x) < DATE_PIXELS)) continue;
    taken.push(x);
    chart.rule(`M${x} ${chart.top}V${chart.bottom + 3}`, isDay ? 0.45 : 0.18);
    chart.text(isDay ? shortDay(time) : time.slice(11, 16), [x, chart.bottom + 12], isDay ? "ink" : "soft");
  }
}

/** @param {Chart} chart @param {Curve[]} curves @param {number[]} xs @param {Pair} edges Its top and bottom. */
function drawRow(chart, curves, xs, [top, bottom]) {
  const values = curves
    .flatMap(({ members, unit }) => members.flat().map(unit.shown))
    .filter(Number.isFinite);
  const [least, most] = [Math.min, Math.max].map((end) => values.reduce((a, b) => end(a, b), values[0] ?? 0));
  const margin = 0.08 * (most - least) || 1;
  const [low, high] = [
    curves[0].isBars ? 0 : least - margin,
    Math.max(most + margin, curves[0].isBars ? 1 : most),
  ];
  const y = (/** @type {number} */ value) => bottom - ((bottom - top) * (value - low)) / (high - low);
  for (const value of ticks([low, high], Math.max(1, (bottom - top) / 34))) {
    chart.rule(`M${chart.left} ${y(value)}H${chart.right}`, 0.18);
    chart.text(number(value), [chart.left - 6, y(value)], "soft", "right");
  }
  for (const { members, unit, color, isBars } of curves) {
    for (const [n, own] of [...members.entries()].reverse()) {
      /** @type {(Pair | null)[]} */
      const points = own.map((value, at) => (Number.isNaN(value) ? null : [xs[at], y(unit.shown(value))]));
      if (n || !isBars) chart.line(points, color, n ? { alpha: 0.3 } : { width: 2 });
      // What has fallen since the time before.
      else
        for (const [at, point] of points.entries()) {
          Object.assign(chart.pen, { fillStyle: chart.colors[color], globalAlpha: 0.65 });
          if (point && at)
            chart.pen.fillRect(xs[at - 1] + 0.5, point[1], xs[at] - xs[at - 1] - 1, bottom - point[1]);
        }
    }
  }
}

/** Gives what it says of the time `at`. @param {Chart} chart @param {Series} series @param {number} at */
export function drawMeteogram(chart, { times, rows }, at) {
  const [xs, room] = [columnsOf(chart, times), (chart.bottom - chart.top) / rows.length];
  return rows.flatMap((curves, n) => {
    const top = chart.top + n * room;
    drawRow(chart, curves, xs, [top + 17, top + room - 2]);
    /** @type {[string, Color][]} */
    const parts = curves.map(({ name, unit, color, members: [own] }) => {
      const value = Number.isNaN(own[at]) ? "–" : number(Number(unit.shown(own[at]).toFixed(1)));
      return [`${name}: ${value} ${unit.name}`, color];
    });
    chart.caption(parts, top + 8);
    return parts.map(([words]) => words);
  });
}

/** Linear on the screen between its levels. @param {Chart} chart @param {Profile | undefined} profile @param {number} y */
function valueOn(chart, profile, y) {
  const points = profile?.points ?? [];
  const yOf = (/** @type {number} */ n) => chart.y(points[n][profile?.axis === "height" ? 1 : 0]);
  const above = points.findIndex((_, n) => yOf(n) <= y);
  if (above < 1) return Number.NaN;
  const [a, b] = [above - 1, above].map((n) => points[n][2] ?? Number.NaN);
  return a + ((b - a) * (y - yOf(above - 1))) / (yOf(above) - yOf(above - 1));
}

/** @param {Chart} chart @param {Series} series @param {Pair} range In the unit shown. @param {Uint8ClampedArray} colors */
function drawFill(chart, { times, profiles: [profiles] }, [low, high], colors) {
  const [width, height] = [chart.right - chart.left, chart.bottom - chart.top].map(Math.ceil);
  const [xs, image] = [columnsOf(chart, times), new ImageData(width, height)];
  const columns = times.map((_, at) =>
    Array.from({ length: height }, (_, y) => {
      const profile = profiles[at];
      return profile
        ? inUnit(profile.variable.shown, valueOn(chart, profile, chart.top + y + 0.5))
        : Number.NaN;
    }),
  );
  for (let [x, at] = [0, 0]; x < width; x++) {
    while (at < xs.length - 2 && xs[at + 1] < chart.left + x) at++;
    const [before, after] = [columns[at], columns[at + 1] ?? columns[at]];
    const share = (chart.left + x - xs[at]) / (xs[at + 1] - xs[at]) || 0;
    for (let y = 0; y < height; y++) {
      const entry =
        4 * Math.round(255 * clamp((before[y] + (after[y] - before[y]) * share - low) / (high - low), 0, 1));
      if (entry >= 0) image.data.set(colors.subarray(entry, entry + 4), 4 * (y * width + x));
    }
  }
  const fill = h("canvas", { width, height });
  fill.getContext("2d")?.putImageData(image, 0, 0);
  chart.pen.drawImage(fill, chart.left, chart.top);
}

/**
 * Gives what it says of the time `at`, at the pixel row `y`.
 * @param {Chart} chart @param {Series} series @param {{ name: string, palette?: string | null }} look @param {[number, number?]} pointed
 */
export function drawTimeHeight(chart, series, { name, palette }, [at, y]) {
  const [profiles, easts = [], norths = []] = series.profiles;
  const { shown } = /** @type {Profile} */ (profiles.find(Boolean)).variable;
  const isInPlot = (/** @type {Profile["points"][0]} */ [hpa, m]) =>
    chart.yOf({ hpa, m, values: [] }) >= chart.top - 1;
  const values = profiles.flatMap(
    (it) =>
      it?.points.filter(isInPlot).flatMap(([, , value]) => (value == null ? [] : inUnit(shown, value))) ?? [],
  );
  const [least, most] = [Math.min, Math.max].map((end) => values.reduce((a, b) => end(a, b), values[0] ?? 0));
  const isSigned = !palette && least < 0 && most > 0;
  const { range, stops } = legendOf(palette ?? (isSigned ? "blue_red" : "viridis"));
  const size = Math.max(-least, most);
  const [low, high] = range ?? (isSigned ? [-size, size] : [least, most > least ? most : least + 1]);

  const key = h("canvas", { width: 256, height: 1 });
  const keyPen = /** @type {CanvasRenderingContext2D} */ (key.getContext("2d", { willReadFrequently: true }));
  const gradient = keyPen.createLinearGradient(0, 0, 256, 0);
  for (const [share, color] of stops) gradient.addColorStop(share, color ?? "#0000");
  Object.assign(keyPen, { fillStyle: gradient }).fillRect(0, 0, 256, 1);
  chart.pen.globalAlpha = 0.85;
  drawFill(chart, series, [low, high], keyPen.getImageData(0, 0, 256, 1).data);
  const keyLeft = chart.right - KEY_PIXELS - 30;
  chart.pen.drawImage(key, keyLeft, chart.top - 18, KEY_PIXELS, 8);
  chart.text(number(low, 3), [keyLeft - 4, chart.top - 14], "soft", "right");
  chart.text(number(high, 3), [keyLeft + KEY_PIXELS + 4, chart.top - 14], "soft", "left");
  chart.axes();

  let last = Number.NEGATIVE_INFINITY;
  for (const [n, x] of columnsOf(chart, series.times).entries()) {
    if (!easts[n] || x - last < 1.5 * BARB_GAP) continue;
    last = x;
    for (let row = chart.bottom - BARB_GAP / 2; row > chart.top; row -= BARB_GAP) {
      const wind = /** @type {Pair} */ ([easts[n], norths[n]].map((it) => valueOn(chart, it, row)));
      if (!Number.isNaN(wind[0] + wind[1])) chart.clipped(() => drawBarb(chart, wind, [x, row]));
    }
  }
  const value = y === undefined ? Number.NaN : inUnit(shown, valueOn(chart, profiles[at], y));
  const words = Number.isNaN(value)
    ? `${name} (${shown.name})`.replace(" ()", "")
    : `${name}: ${number(value, 4)} ${shown.name}`;
  chart.caption([[words, "ink"]], chart.top - 14, keyLeft - 40);
  return [words];
}
