// The skew-T, and the profile of any one variable. Each gives what it says of a row, or of none.

/** @import { Strings } from "../../strings.js" */
/** @import { Pair } from "../../types.js" */
/** @import { Chart, Color } from "./chart.js" */
/** @import { Row } from "./data.js" */
import { glue } from "../../glue.js";
import { number, roundTo } from "../format.js";
import { shownUnit, windLabel } from "../units.js";
import { dryAdiabat, mixingLine, moistAdiabat } from "./air.js";
import { ticks } from "./chart.js";
import { inUnit, SKEW_T } from "./data.js";

/** @typedef {(row?: Row) => [string, Color][]} Caption */

/** With isotherms at 45°, this makes them cross the dry adiabats at about a right angle. */
const DEGREES_PER_LOG_P = 35;
/** A wide plot is stretched, so as to span no more than this. */
const MOST_DEGREES = 115;
const MIXING_RATIOS = [0.1, 0.4, 1, 2, 4, 8, 16, 32];
const MIXING_TOP_HPA = 600;
const BARB_PIXELS = 22;
/** The least distance between two barbs. */
const BARB_GAP = 15;

/** @param {number} first @param {number} last @param {number} step */
const series = (first, last, step) =>
  Array.from({ length: (last - first) / step + 1 }, (_, n) => first + n * step);

/** @param {Chart} chart @param {(celsius: number, y: number) => number} x @param {number} step Of the isotherms. */
function drawAir(chart, x, step) {
  const [bottom, top] = chart.range;
  /** @param {(hpa: number) => number} celsius @returns {Pair[]} */
  const points = (celsius, end = top) =>
    series(0, 24, 1).map((n) => {
      const hpa = bottom * (end / bottom) ** (n / 24);
      return [x(celsius(hpa), chart.y(hpa)), chart.y(hpa)];
    });
  const isotherm = (/** @type {number} */ celsius) => points(() => celsius);
  const dry = (/** @type {number} */ start) => points((hpa) => dryAdiabat(start, hpa));
  const moist = (/** @type {number} */ start) =>
    points((hpa) => moistAdiabat(start, hpa), Math.max(top, 200));
  const unit = shownUnit("degC", chart.sounding.units);
  // They are round numbers in the unit that is shown.
  const isotherms = series(-240, 80, step).map(
    (degrees) => degrees + roundTo(unit.offset, step) - unit.offset,
  );
  chart.clipped(() => {
    for (const line of isotherms.map(isotherm)) chart.line(line, "soft", { alpha: 0.28 });
    chart.line(isotherm(0), "accent", { alpha: 0.6 });
    for (const line of series(-60, 200, step).map(dry)) chart.line(line, "dry", { alpha: 0.35 });
    for (const line of series(-20, 40, step / 2).map(moist))
      chart.line(line, "moist", { alpha: 0.3, dash: [5, 4] });
    for (const ratio of bottom > MIXING_TOP_HPA ? MIXING_RATIOS : []) {
      const line = points((hpa) => mixingLine(ratio, hpa), MIXING_TOP_HPA);
      chart.line(line, "moist", { alpha: 0.55, dash: [0.5, 3.5] });
      if (step === 10) chart.text(String(ratio), [line[24][0] + 2, line[24][1] - 6], "moist", "center", 0.7);
    }
  });
  for (const celsius of isotherms) {
    const at = x(celsius, chart.bottom);
    if (at > chart.left + 10 && at < chart.right)
      chart.text(number(inUnit(unit, celsius)), [at, chart.bottom + 11]);
  }
  chart.text(unit.name, [chart.left - 6, chart.bottom + 11], "soft", "right");
}

/** @param {Chart} chart @param {(row: Row) => Pair | undefined} windOf In m/s. */
function drawBarbs(chart, windOf) {
  const { place, places } = chart.sounding;
  let last = Number.POSITIVE_INFINITY;
  for (const row of chart.rows) {
    const [wind, y] = [windOf(row), chart.yOf(row)];
    if (!wind || last - y < BARB_GAP) continue;
    last = y;
    const ends = glue.barb(...wind, places.isOnEarth ? place.lat : 0);
    /** @returns {Pair} */
    const end = (/** @type {number} */ n) => [
      chart.right + 29 + BARB_PIXELS * ends[n],
      y - BARB_PIXELS * ends[n + 1],
    ];
    const strokes = series(0, ends.length - 4, 4).flatMap((n) => [end(n), end(n + 2), null]);
    chart.line(strokes, "ink");
  }
}

/** @param {Chart} chart @param {Strings["profileNames"]} names @returns {Caption} */
export function drawSkewT(chart, names) {
  const { columns } = chart.sounding;
  const place = (/** @type {string} */ name) => columns.findIndex((column) => column.name === name);
  const [temperature, dewPoint, east, north] = SKEW_T.map(place);
  const plain = columns.map((column) => shownUnit(column.units, { temperature: "C", speed: "m/s" }));
  /** In °C or m/s. @param {Row} row @param {number} column */
  const plainValue = (row, column) => inUnit(plain[column] ?? plain[0], row.values[column] ?? Number.NaN);

  const square = (chart.bottom - chart.top) / DEGREES_PER_LOG_P / Math.log(chart.range[0] / chart.range[1]);
  const perDegree = Math.max(square, (chart.right - chart.left) / MOST_DEGREES);
  const skewed = (/** @type {number} */ celsius, /** @type {number} */ y) =>
    celsius + (chart.bottom - y) / perDegree;
  const reached = chart.rows
    .map((row) => skewed(plainValue(row, temperature), chart.yOf(row)))
    .filter(Number.isFinite);
  // Rounded, so that the diagram stays put while the time or the place changes a little.
  const middle = reached.length ? roundTo((Math.min(...reached) + Math.max(...reached)) / 2, 10) : 0;
  const origin = chart.left + 0.58 * (chart.right - chart.left) - middle * perDegree;
  /** @type {(celsius: number, y: number) => number} */
  const x = (celsius, y) => origin + perDegree * skewed(celsius, y);

  drawAir(chart, x, perDegree > 3 ? 10 : 20);
  chart.axes();
  /** @type {[number, string, Color][]} */
  const curves = [
    [temperature, names.temperature, "warm"],
    [dewPoint, names.dew_point, "moist"],
  ];
  const shown = curves.filter(([column]) => column >= 0);
  for (const [column, , color] of shown.toReversed())
    chart.curve(column, (value, y) => x(inUnit(plain[column], value), y), color);
  /** @returns {Pair | undefined} */
  const windOf = (/** @type {Row} */ row) =>
    Number.isNaN(plainValue(row, east) + plainValue(row, north))
      ? undefined
      : [plainValue(row, east), plainValue(row, north)];
  drawBarbs(chart, windOf);

  const speed = shownUnit("m/s", chart.sounding.units);
  return (row) => {
    /** @type {[string, Color][]} */
    const parts = shown.flatMap(([column, name, color]) => {
      const [value, unit] = [row?.values[column], columns[column].shown];
      if (!row) return [[name, color]];
      return value == null
        ? []
        : [[`${roundTo(inUnit(unit, value), 0.1).toFixed(1).replace("-", "−")} ${unit.name}`, color]];
    });
    const wind = row && windOf(row);
    if (wind) parts.push([windLabel(wind, speed), "ink"]);
    if (!row && chart.rows.some(windOf)) parts.push([names.wind, "ink"]);
    return parts;
  };
}

/** @param {Chart} chart @returns {Caption} */
export function drawProfile(chart) {
  const [{ title, shown }] = chart.sounding.columns;
  const values = chart.rows.flatMap(({ values: [value] }) => (value == null ? [] : inUnit(shown, value)));
  const [least, most] = values.length ? [Math.min(...values), Math.max(...values)] : [0, 0];
  const margin = 0.05 * (most - least) || 0.05 * Math.abs(most) || 1;
  const [low, high, width] = [least - margin, most + margin, chart.right - chart.left];
  const x = (/** @type {number} */ value) => chart.left + (width * (value - low)) / (high - low);
  for (const value of ticks([low, high], Math.max(2, width / 130))) {
    const at = Math.round(x(value)) + 0.5;
    chart.rule(`M${at} ${chart.top}V${chart.bottom}`, value ? 0.25 : 0.6);
    chart.text(number(value), [at, chart.bottom + 11]);
  }
  chart.axes();
  chart.curve(0, (value) => x(inUnit(shown, value)), "accent");
  const unit = shown.name;
  return (row) => {
    const value = row?.values[0];
    if (!row) return [[unit ? `${title} (${unit})` : title, "accent"]];
    return value == null ? [] : [[`${number(inUnit(shown, value), 4)} ${unit}`, "accent"]];
  };
}
