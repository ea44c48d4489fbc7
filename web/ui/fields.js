// Form controls. Each takes the scene's value only when that changes, and so never undoes typing or a drag.

/** @import { Histogram, Pair, Part } from "../types.js" */
import { drawing, h, listOf, setText } from "./dom.js";
import { niceStep, roundTo } from "./format.js";

const LOG_STEPS = 500;

/** @param {string} label @param {(Node | string)[]} controls */
export const row = (label, ...controls) => h("div", "row", h("span", "name", label), ...controls);

/**
 * `onChange` gets NaN from an empty field, and tells whether it took the value.
 * @param {string} label
 * @param {(value: number) => boolean} onChange
 */
export function numberField(label, onChange) {
  let known = "";
  const node = h("input", { type: "number", step: "any", ariaLabel: label });
  node.onchange = () => {
    if (onChange(node.valueAsNumber)) known = node.value;
    else node.value = known;
  };
  /** @param {number | undefined} value */
  const update = (value) => {
    if (String(value ?? "") !== known) node.value = known = String(value ?? "");
  };
  return { node, update };
}

/** Counts are shown by their square root, so that the rare values that matter can be seen. */
export function histogramChart() {
  const { svg, path } = drawing("0 0 1 1");
  svg.classList.add("histogram");
  /** @param {Histogram} histogram @param {Pair} limits */
  const update = ({ counts, range: [first, last] }, [low, high]) => {
    const most = Math.max(1, ...counts);
    const x = (/** @type {number} */ bin) =>
      (first + ((last - first) * bin) / counts.length - low) / (high - low);
    const bars = counts.map((count, bin) => `V${1 - Math.sqrt(count / most)}H${x(bin + 1)}`);
    path.setAttribute("d", `M${x(0)} 1${bars.join("")}V1`);
  };
  return { svg, update };
}

/**
 * A slider with a number field, which may go beyond the limits. Only logarithmic limits may descend.
 * @param {string} label
 * @param {(value: number, isDragged: boolean) => boolean} onChange
 * @returns {Part<{ value?: number, limits: Pair, unit: string, log?: boolean, histogram?: Histogram }>}
 */
export function slider(label, onChange) {
  const range = h("input", { type: "range", ariaLabel: label });
  const field = numberField(label, (value) => Number.isFinite(value) && onChange(value, false));
  const [unitNode, chart] = [h("span", "unit"), histogramChart()];
  // 0 on a linear scale, else the direction of the logarithmic one.
  let sign = 0;
  /** @type {number | undefined} */
  let known;
  const position = (/** @type {number} */ at) => (sign ? sign * Math.log(at) : at);
  range.oninput = () => {
    const exact = sign ? Math.exp(sign * range.valueAsNumber) : range.valueAsNumber;
    const value = sign ? roundTo(exact, niceStep(exact / 90)) : exact;
    if (onChange(value, true)) known = value;
    else range.valueAsNumber = position(known ?? value);
    field.update(known);
  };
  return {
    node: h("div", "slider", row(label, field.node, unitNode), h("div", "track", chart.svg, range)),
    update({ value, limits, unit, log, histogram }) {
      field.update(value);
      setText(unitNode, unit);
      range.ariaValueText = `${value} ${unit}`;
      if (range.matches(":active")) return;
      sign = log ? Math.sign(limits[1] - limits[0]) : 0;
      const [low, high] = limits.map(position);
      const step = sign ? (high - low) / LOG_STEPS : niceStep((high - low) / 100);
      const [min, max] = [Math.floor(low / step), Math.ceil(high / step)].map((n) => roundTo(n * step, step));
      if (value !== known || range.min !== String(min) || range.max !== String(max)) {
        Object.assign(range, { min, max, step, value: position(value ?? limits[0]) });
      }
      known = value;
      if (histogram) chart.update(histogram, [min, max]);
    },
  };
}

/**
 * @param {string} label
 * @param {(value: string) => void} onChange
 * @returns {Part<{ value: unknown, options: string[][] }>} Each option is a value and its caption.
 */
export function choice(label, onChange) {
  const select = h("select", { ariaLabel: label, onchange: () => onChange(select.value) });
  const setOptions = listOf(select, (/** @type {string[]} */ [value, caption]) => new Option(caption, value));
  return {
    node: row(label, select),
    update({ value, options }) {
      setOptions(options);
      if (select.value !== String(value)) select.value = String(value);
    },
  };
}
