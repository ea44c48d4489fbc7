// Sliders with number fields. They take and give values in the own unit, and step in the shown one.

/** @import { Histogram, Pair, Part } from "../types.js" */
/** @import { Unit } from "./units.js" */
/** @typedef {{ limits?: number[], unit: Unit, histogram?: Histogram | null }} Scale Without limits it spans the histogram. */
import { text } from "../strings.js";
import { drawing, h, setText } from "./dom.js";
import { numberField, row } from "./fields.js";
import { clamp, niceStep, roundTo } from "./format.js";

const LOG_STEPS = 500;
/** The ends of a range of values that has none. The data's own would cut off a stronger core at another time. @type {Pair} */
export const UNBOUNDED = [-1e20, 1e20];

/** Counts are shown by their square root, so that the rare values that matter can be seen. */
export function histogramChart() {
  const { svg, path } = drawing("0 0 1 1");
  svg.classList.add("histogram");
  /** @param {Histogram} histogram @param {Unit} unit @param {number[]} limits In the shown unit. */
  const update = ({ counts, range }, unit, [low, high]) => {
    const [most, [first, last]] = [Math.max(1, ...counts), range.map(unit.shown)];
    const x = (/** @type {number} */ bin) =>
      (first + ((last - first) * bin) / counts.length - low) / (high - low);
    const bars = counts.map((count, bin) => `V${1 - Math.sqrt(count / most)}H${x(bin + 1)}`);
    path.setAttribute("d", `M${x(0)} 1${bars.join("")}V1`);
  };
  return { svg, update };
}

/**
 * The multiples of `step` that lie next to the limits.
 * @param {number[]} limits @param {number} step @param {boolean} isInward
 */
function endsOf(limits, step, isInward) {
  const [low, high] = limits.map((limit) => roundTo(limit / step, 1e-6));
  const counts = isInward ? [Math.ceil(low), Math.floor(high)] : [Math.floor(low), Math.ceil(high)];
  return counts.map((n) => roundTo(n * step, step));
}

/**
 * The field may go beyond the limits. Only logarithmic limits may descend.
 * @param {string} label
 * @param {(value: number, isDragged: boolean) => boolean} onChange
 * @param {boolean} [isConfined] Whether the thumb stays within limits that are given, and not just near them.
 */
function thumb(label, onChange, isConfined = false) {
  const range = h("input", { type: "range", ariaLabel: label });
  const field = numberField(label, (value) => onChange(value, false));
  // 0 on a linear scale, else the direction of the logarithmic one.
  let sign = 0;
  /** @type {Unit} */
  let unit;
  /** Where the thumb stands for the scene. */
  let known = 0;
  /** Ascending. @type {Pair} */
  let bounds = UNBOUNDED;
  const position = (/** @type {number} */ own) => (sign ? sign * Math.log(own) : unit.shown(own));
  range.oninput = () => {
    const exact = sign ? Math.exp(sign * range.valueAsNumber) : range.valueAsNumber;
    const value = clamp(sign ? roundTo(exact, niceStep(exact / 90)) : unit.own(exact), ...bounds);
    if (onChange(value, true)) known = position(value);
    else range.valueAsNumber = known;
  };
  /** @param {number | undefined} value @param {Scale} scale @param {number} [end] At which it rests without a value. */
  function update(value, { histogram, limits: given, unit: shownUnit }, end = 0) {
    const limits = given ?? histogram?.range;
    unit = shownUnit;
    field.update(value, unit);
    range.ariaValueText = value === undefined ? text.noLimit : unit.label(value);
    if (!limits || range.matches(":active")) return;
    sign = unit.log ? Math.sign(limits[1] - limits[0]) : 0;
    const [low, high] = limits.map(position);
    const step = sign ? (high - low) / LOG_STEPS : niceStep((high - low) / 100 || 1);
    bounds = isConfined && given ? [Math.min(...given), Math.max(...given)] : UNBOUNDED;
    // A logarithmic scale has no round steps, so it ends at the bounds themselves.
    const isInward = bounds !== UNBOUNDED && !sign;
    const inset = isInward && unit.isInset ? step / 2 : 0;
    const [min, max] = endsOf([low + inset, high - inset], step, isInward);
    const at = value === undefined ? [min, max][end] : position(value);
    if (at !== known || range.min !== String(min) || range.max !== String(max)) {
      Object.assign(range, { min, max, step, value: at });
    }
    known = at;
  }
  return { range, field: field.node, update };
}

/** @param {string} label @param {ReturnType<typeof thumb>[]} thumbs */
function assembled(label, thumbs) {
  const [unitNode, chart] = [h("span", "unit"), histogramChart()];
  const fields = thumbs.flatMap(({ field }, n) => (n ? ["–", field] : field));
  const track = h("div", "track", chart.svg, ...thumbs.map(({ range }) => range));
  return {
    node: h("div", thumbs.length > 1 ? "span" : "slider", row(label, ...fields, unitNode), track),
    /** @param {Scale} scale */
    update({ unit, histogram }) {
      setText(unitNode, unit.name);
      const { min, max } = thumbs[0].range;
      // A histogram that is still to come has its room, or the thumb would jump from under the pointer.
      chart.svg.toggleAttribute("hidden", histogram === undefined);
      if (histogram) chart.update(histogram, unit, [Number(min), Number(max)]);
    },
  };
}

/**
 * @param {string} label
 * @param {(value: number, isDragged: boolean) => boolean} onChange
 * @returns {Part<Scale & { value?: number }>}
 */
export function slider(label, onChange) {
  const only = thumb(label, (value, isDragged) => Number.isFinite(value) && onChange(value, isDragged), true);
  const { node, update } = assembled(label, [only]);
  return {
    node,
    update(state) {
      only.update(state.value, state);
      update(state);
    },
  };
}

/**
 * Two thumbs. An empty field, or a thumb at its end, is no limit: it stands for that end of `whole`.
 * @param {string} label
 * @param {(value: Pair | undefined, isDragged: boolean) => boolean} onChange
 * @returns {Part<Scale & { value?: Pair, whole: Pair }>}
 */
export function span(label, onChange) {
  let [current, whole] = [UNBOUNDED, UNBOUNDED];
  const isUpright = (/** @type {number[]} */ [a, b]) => (b - a) * (whole[1] - whole[0]) > 0;
  const thumbs = text.spanEnds(label).map((name, end) =>
    thumb(name, (value, isDragged) => {
      const { min, max, valueAsNumber, step } = thumbs[end].range;
      const isAtEnd = isDragged && Math.abs(valueAsNumber - Number([min, max][end])) < Number(step) / 2;
      const ends = /** @type {Pair} */ (
        current.with(end, isAtEnd || Number.isNaN(value) ? whole[end] : value)
      );
      // A number typed beyond the other end frees that end.
      if (!isDragged && !isUpright(ends)) ends[1 - end] = whole[1 - end];
      return isUpright(ends) && onChange(`${ends}` === `${whole}` ? undefined : ends, isDragged);
    }),
  );
  const { node, update } = assembled(label, thumbs);
  return {
    node,
    update(state) {
      ({ whole } = state);
      current = state.value ?? whole;
      if (!isUpright(current)) current = [current[1], current[0]];
      for (const [end, { update, field, range }] of thumbs.entries()) {
        update(current[end] === whole[end] ? undefined : current[end], state, end);
        field.placeholder = "…";
        const share = (range.valueAsNumber - Number(range.min)) / (Number(range.max) - Number(range.min));
        node.style.setProperty(`--end-${end}`, `${100 * share}%`);
      }
      update(state);
    },
  };
}
