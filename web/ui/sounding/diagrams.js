// The skew-T, and the profile of any one variable. Each gives what it says of a row, or of none.

/** @import { Strings } from "../../strings.js" */
/** @import { Ascent, Pair, Parcel } from "../../types.js" */
/** @import { Chart, Color } from "./chart.js" */
/** @import { Row, Sounding } from "./data.js" */
import { glue } from "../../glue.js";
import { number, roundTo } from "../format.js";
import { shownUnit, windLabel } from "../units.js";
import { ticks } from "./chart.js";
import { inUnit, SKEW_T } from "./data.js";

/** @typedef {(row?: Row) => [string, Color][]} Caption */

/** With isotherms at 45°, this makes them cross the dry adiabats at about a right angle. */
const DEGREES_PER_LOG_P = 35;
/** A wide plot is stretched, so as to span no more than this. */
const MOST_DEGREES = 115;
const FREEZING_K = 273.15;
const MIXING_RATIOS = [0.1, 0.4, 1, 2, 4, 8, 16, 32];
const MIXING_TOP_HPA = 600;
const BARB_PIXELS = 22;
/** The least distance between two barbs. */
const BARB_GAP = 15;

/** @param {number} first @param {number} last @param {number} step */
const series = (first, last, step) =>
  Array.from({ length: (last - first) / step + 1 }, (_, n) => first + n * step);

/** In °C, by hPa. @param {number} start At 1000 hPa. @param {boolean} isSaturated */
const adiabat = (start, isSaturated) => (/** @type {number} */ hpa) =>
  glue.adiabat(start + FREEZING_K, 100 * hpa, isSaturated) - FREEZING_K;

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
  const dry = (/** @type {number} */ start) => points(adiabat(start, false));
  const moist = (/** @type {number} */ start) => points(adiabat(start, true), Math.max(top, 200));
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
      const line = points((hpa) => glue.dew_point(ratio / 1000, 100 * hpa) - FREEZING_K, MIXING_TOP_HPA);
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

/** @param {Chart} chart @param {Pair} wind In m/s. @param {Pair} station */
export function drawBarb(chart, wind, [x, y]) {
  const { place, places } = chart.sounding;
  const ends = glue.barb(...wind, places.isOnEarth ? place.lat : 0);
  /** @returns {Pair} */
  const end = (/** @type {number} */ n) => [x + BARB_PIXELS * ends[n], y - BARB_PIXELS * ends[n + 1]];
  const strokes = series(0, ends.length - 4, 4).flatMap((n) => [end(n), end(n + 2), null]);
  chart.line(strokes, "ink");
}

/** @param {Chart} chart @param {(row: Row) => Pair | undefined} windOf In m/s. */
function drawBarbs(chart, windOf) {
  let last = Number.POSITIVE_INFINITY;
  for (const row of chart.rows) {
    const [wind, y] = [windOf(row), chart.yOf(row)];
    if (!wind || last - y < BARB_GAP) continue;
    last = y;
    drawBarb(chart, wind, [chart.right + 29, y]);
  }
}

/** In virtual temperatures, by which it is buoyant. @param {Chart} chart @param {Ascent} ascent @param {(pa: number, kelvin: number) => Pair} at */
function drawAscent(chart, { path, lcl, lfc, el, cape }, at) {
  chart.clipped(() => {
    for (const [n, [pa, parcel, air]] of path.slice(1).entries()) {
      const [low, ...below] = path[n];
      const isFree = parcel + below[0] > air + below[1];
      if (!lfc || (isFree ? low > lfc : pa < lfc)) continue;
      Object.assign(chart.pen, { fillStyle: chart.colors[isFree ? "warm" : "accent"], globalAlpha: 0.25 });
      chart.pen.fill(
        new Path2D(`M${[at(low, below[0]), at(pa, parcel), at(pa, air), at(low, below[1])].join("L")}Z`),
      );
    }
    chart.line(
      path.map(([pa, parcel]) => at(pa, parcel)),
      "parcel",
      { width: 1.5, dash: [5, 3] },
    );
  });
  let last = Number.POSITIVE_INFINITY;
  for (const [name, pa] of Object.entries(cape > 0 ? { LCL: lcl, LFC: lfc, EL: el } : { LCL: lcl })) {
    const y = chart.y(Number(pa) / 100);
    if (!pa || y < chart.top) continue;
    last = Math.min(y - 6, last - 11);
    chart.rule(`M${chart.right - 26} ${y}H${chart.right}`, 1, "parcel");
    chart.text(name, [chart.right - 3, last], "parcel", "right");
  }
}

/** @param {Chart} chart @param {Sounding} sounding @param {Parcel} parcel @param {Strings["profileNames"]} names @returns {Caption} */
export function drawSkewT(chart, { columns, diagnosis, others }, parcel, names) {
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
  /** @type {(pa: number, kelvin: number) => Pair} */
  const at = (pa, kelvin) => [x(kelvin - FREEZING_K, chart.y(pa / 100)), chart.y(pa / 100)];
  for (const { levels } of others) {
    chart.clipped(() => {
      chart.line(
        levels.map((it) => at(it.pa, it.temperature)),
        "warm",
        { alpha: 0.3 },
      );
      chart.line(
        levels.map((it) => (it.dew_point ? at(it.pa, it.dew_point) : null)),
        "moist",
        { alpha: 0.3 },
      );
    });
  }
  if (diagnosis?.[parcel]) drawAscent(chart, diagnosis[parcel], at);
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

/** @param {Chart} chart @param {Sounding} sounding @returns {Caption} */
export function drawProfile(chart, { columns: [{ title, shown }] }) {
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
