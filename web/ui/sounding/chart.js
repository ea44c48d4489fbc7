// What both diagrams share: a plot with altitude up its side, and a line of text above it.

import { glue } from "../../glue.js";
/** @import { Pair } from "../../types.js" */
/** @import { Row, Sounding } from "./data.js" */
import { pixelRatioOf } from "../dom.js";
import { niceStep, roundTo } from "../format.js";

const COLORS = /** @type {const} */ (["ink", "soft", "surface", "accent", "warm", "moist", "dry"]);
const PRESSURES = [1000, 500, 300, 200, 100, 700, 850, 400, 250, 150, 925, 600, 50, 20, 10, 5, 2, 1];
const FONT_PIXELS = 11;
/** The least distance between two labels of the vertical axis. */
const LABEL_PIXELS = 17;

/** @typedef {(typeof COLORS)[number]} Color */
/** @typedef {{ width?: number, alpha?: number, dash?: number[] }} Pen */

/** Multiples of a round step. @param {Pair} range @param {number} count Up to 2.5 times as many come. */
export function ticks([low, high], count) {
  const step = niceStep((high - low) / count);
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, n) =>
    roundTo((first + n) * step, step),
  );
}

/**
 * The bottom and top in hPa or m: the data, up to 100 hPa or 20 km unless `ceiling` is higher.
 * @param {Sounding} sounding @param {number} [ceiling] @returns {Pair}
 */
function rangeOf({ axis, rows }, ceiling) {
  const [lowest, highest] = [rows[0], rows[rows.length - 1]];
  if (axis === "height") {
    const top = Math.min(highest.m + 300, Math.max(ceiling ?? 0, lowest.m + 1000, 20_000));
    return [Math.min(0, lowest.m), Math.max(1000, top)];
  }
  const bottom = lowest.hpa > 400 ? Math.max(1050, lowest.hpa) : 1.1 * lowest.hpa;
  return [
    bottom,
    Math.min(bottom / 1.5, Math.max(highest.hpa / 1.05, Math.min(ceiling ?? 100, 100, bottom / 4))),
  ];
}

export class Chart {
  /**
   * Clears the canvas, and draws the vertical axis.
   * @param {HTMLCanvasElement} canvas @param {Sounding} sounding
   * @param {number} [ceiling] The top of the scene, if that is on the same axis.
   */
  constructor(canvas, sounding, ceiling) {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const ratio = pixelRatioOf(canvas);
    [canvas.width, canvas.height] = [width, height].map((side) => Math.ceil(side * ratio));
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.context.scale(canvas.width / width, canvas.height / height);
    // Only a real property resolves `light-dark()`.
    const resolved = COLORS.map((name) => {
      canvas.style.color = `var(--${name})`;
      return [name, getComputedStyle(canvas).color];
    });
    /** @type {Record<Color, string>} */
    this.colors = Object.fromEntries(resolved);
    const font = `${FONT_PIXELS}px ${getComputedStyle(canvas).fontFamily}`;
    Object.assign(this.context, { font, textBaseline: "middle", lineJoin: "round", lineCap: "round" });
    this.sounding = sounding;
    this.range = rangeOf(sounding, ceiling);
    this.left = 46;
    this.right = width - (sounding.isSkewT ? 54 : 18);
    this.top = 26;
    this.bottom = Math.max(this.top + 20, height - 22);
    /** The rows that are in the plot. */
    this.rows = sounding.rows.filter((row) => this.yOf(row) >= this.top - 0.5);
  }

  /** @param {number} level In hPa or m. */
  y(level) {
    const [at, bottom, top] = [level, ...this.range].map(this.sounding.axis === "height" ? Number : Math.log);
    return this.bottom + ((this.top - this.bottom) * (at - bottom)) / (top - bottom);
  }

  /** @param {Row} row */
  yOf(row) {
    return this.y(this.sounding.axis === "height" ? row.m : row.hpa);
  }

  /** A null point breaks the line. @param {(Pair | null)[]} points @param {Color} color @param {Pen} pen */
  line(points, color, { width = 1, alpha = 1, dash = [] } = {}) {
    const { context } = this;
    context.beginPath();
    points.forEach((point, n) => {
      if (!point) return;
      if (!points[n - 1]) context.moveTo(...point);
      // A point alone shows as a dot.
      context.lineTo(point[0] + 0.001, point[1]);
    });
    context.setLineDash(dash);
    Object.assign(context, { strokeStyle: this.colors[color], lineWidth: width, globalAlpha: alpha });
    context.stroke();
    context.globalAlpha = 1;
  }

  /** Gives its width. @param {string} words @param {Pair} at @param {Color} color @param {CanvasTextAlign} align */
  text(words, at, color = "soft", align = "center") {
    Object.assign(this.context, { fillStyle: this.colors[color], textAlign: align });
    this.context.fillText(words, ...at);
    return this.context.measureText(words).width;
  }

  /** Draws within the plot only. @param {() => void} draw */
  clipped(draw) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(this.left, this.top, this.right - this.left, this.bottom - this.top);
    this.context.clip();
    draw();
    this.context.restore();
  }

  /** One column's curve. @param {number} column @param {(value: number, y: number) => number} x @param {Color} color */
  curve(column, x, color) {
    const rows = this.sounding.rows.filter((row) => row.values[column] !== undefined);
    /** @returns {Pair | null} */
    const point = (/** @type {Row} */ row) => {
      const value = row.values[column];
      return value == null ? null : [x(value, this.yOf(row)), this.yOf(row)];
    };
    this.clipped(() => this.line(rows.map(point), color, { width: 2 }));
  }

  /** The frame, and the altitudes with their lines. */
  axes() {
    const { axis } = this.sounding;
    // Metres would be long labels.
    const units = axis === "height" ? '{"altitude":"km"}' : this.sounding.units;
    const unit = glue.altitude_unit(axis, units);
    const shown = /** @type {Pair} */ (this.range.map((level) => glue.level_to_shown(axis, units, level)));
    const marks = unit === "hPa" ? PRESSURES : ticks(shown, (this.bottom - this.top) / LABEL_PIXELS / 2.5);
    /** @type {number[]} */
    const taken = [];
    for (const mark of marks) {
      const y = Math.round(this.y(glue.level_from_shown(axis, units, mark))) + 0.5;
      if (
        y < this.top ||
        y > this.bottom + 1 ||
        taken.some((other) => Math.abs(other - y) < LABEL_PIXELS - 4)
      )
        continue;
      taken.push(y);
      this.across(y, "soft", { alpha: 0.25 });
      this.text(
        unit === "FL" ? String(mark).padStart(3, "0") : String(mark),
        [this.left - 6, y],
        "soft",
        "right",
      );
    }
    this.text(unit, [this.left - 6, this.top - 14], "soft", "right");
    const [left, right, top, bottom] = [this.left, this.right, this.top, this.bottom].map(
      (side) => side + 0.5,
    );
    this.line(
      [
        [left, top],
        [right, top],
        [right, bottom],
        [left, bottom],
        [left, top],
      ],
      "soft",
      { alpha: 0.5 },
    );
  }

  /** @param {number} y @param {Color} color @param {Pen} [pen] */
  across(y, color, pen) {
    this.line(
      [
        [this.left, y],
        [this.right, y],
      ],
      color,
      pen,
    );
  }

  /** The line above the plot. @param {[string, Color][]} parts */
  caption(parts) {
    let x = this.left + 4;
    for (const [words, color] of parts) x += this.text(words, [x, this.top - 14], color, "left") + 12;
  }
}
