// What both diagrams share: a plot with altitude up its side, and a line of text above it.

/** @import { Pair } from "../../types.js" */
/** @import { Row, Sounding } from "./data.js" */
/** @import { Stroke } from "../pen.js" */
import { niceStep, roundTo } from "../format.js";
import { chartPen, stroke, write } from "../pen.js";
import { altitudeUnit } from "../units.js";

const COLORS = /** @type {const} */ (["ink", "soft", "surface", "accent", "warm", "moist", "dry", "parcel"]);
const PRESSURES = [1000, 500, 300, 200, 100, 700, 850, 400, 250, 150, 925, 600, 50, 20, 10, 5, 2, 1];
/** The least distance between two labels of the vertical axis. */
const LABEL_PIXELS = 17;
const CAPTION_GAP = 10;

/** @typedef {(typeof COLORS)[number]} Color */
/** @typedef {Pick<Sounding, "axis" | "rows" | "units" | "isSkewT" | "place" | "places">} Frame */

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
 * @param {Frame} sounding @param {number} [ceiling] @returns {Pair}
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
   * @param {HTMLCanvasElement} canvas @param {Frame} sounding
   * @param {number} [ceiling] The top of the scene, if that is on the same axis.
   */
  constructor(canvas, sounding, ceiling) {
    this.pen = chartPen(canvas);
    // Only a real property resolves `light-dark()`.
    const resolved = COLORS.map((name) => {
      canvas.style.color = `var(--${name})`;
      return [name, getComputedStyle(canvas).color];
    });
    /** @type {Record<Color, string>} */
    this.colors = Object.fromEntries(resolved);
    this.sounding = sounding;
    this.range = rangeOf(sounding, ceiling);
    this.left = 46;
    this.right = canvas.clientWidth - (sounding.isSkewT ? 54 : 18);
    this.top = 26;
    this.bottom = Math.max(this.top + 20, canvas.clientHeight - 22);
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

  /** A null point breaks the line. @param {(Pair | null)[]} points @param {Color} color @param {Stroke} [style] */
  line(points, color, style) {
    const path = new Path2D();
    points.forEach((point, n) => {
      if (!point) return;
      if (!points[n - 1]) path.moveTo(...point);
      // A point alone shows as a dot.
      path.lineTo(point[0] + 0.001, point[1]);
    });
    stroke(this.pen, path, this.colors[color], style);
  }

  /** A line of the grid or the frame. @param {string} path @param {number} alpha @param {Color} color */
  rule(path, alpha, color = "soft") {
    stroke(this.pen, path, this.colors[color], { alpha });
  }

  /** @param {string} words @param {Pair} at @param {Color} color @param {CanvasTextAlign} align */
  text(words, at, color = "soft", align = "center", alpha = 1) {
    write(this.pen, words, at, align, this.colors[color], alpha);
  }

  /** Draws within the plot only. @param {() => void} draw */
  clipped(draw) {
    this.pen.save();
    this.pen.clip(new Path2D(`M${this.left} ${this.top}H${this.right}V${this.bottom}H${this.left}Z`));
    draw();
    this.pen.restore();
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
    const [{ left, right, top, bottom }, { axis, units }] = [this, this.sounding];
    // Metres would be long labels.
    const unit = altitudeUnit({ vertical: { axis }, units: axis === "height" ? { altitude: "km" } : units });
    const shown = /** @type {Pair} */ (this.range.map(unit.shown));
    const marks = unit.name === "hPa" ? PRESSURES : ticks(shown, (bottom - top) / LABEL_PIXELS / 2.5);
    /** @type {number[]} */
    const taken = [];
    for (const mark of marks) {
      const y = Math.round(this.y(unit.own(mark))) + 0.5;
      if (y < top || y > bottom + 1 || taken.some((other) => Math.abs(other - y) < LABEL_PIXELS - 4))
        continue;
      taken.push(y);
      this.rule(`M${left} ${y}H${right}`, 0.25);
      this.text(String(mark).padStart(unit.name === "FL" ? 3 : 0, "0"), [left - 6, y], "soft", "right");
    }
    this.text(unit.name, [left - 6, top - 14], "soft", "right");
    this.rule(`M${left + 0.5} ${top + 0.5}H${right + 0.5}V${bottom + 0.5}H${left + 0.5}Z`, 0.5);
  }

  /** A line of text, at first above the plot. It is condensed if it is too long. @param {[string, Color][]} parts */
  caption(parts, y = this.top - 14, right = this.pen.canvas.clientWidth) {
    const { pen, left } = this;
    const widths = parts.map(([words]) => pen.measureText(words).width + CAPTION_GAP);
    const length = widths.reduce((sum, width) => sum + width, 0);
    pen.save();
    pen.translate(left + 4, y);
    pen.scale(Math.min(1, (right - left - 4) / length), 1);
    for (const [n, [words, color]] of parts.entries()) {
      this.text(words, [0, 0], color, "left");
      pen.translate(widths[n], 0);
    }
    pen.restore();
  }
}
