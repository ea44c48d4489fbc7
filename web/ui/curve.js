// The editor of a volume's opacity: points over the histogram of its variable.

import { text } from "../strings.js";
import { button, drawing, h, setText } from "./dom.js";
import { numberField, row } from "./fields.js";
import { clamp, niceStep, number, roundTo } from "./format.js";
import { ARROWS } from "./gestures.js";
/** @import { Histogram, Layer, Pair, Part } from "../types.js" */
/** @import { Unit } from "./units.js" */
import { legendOf } from "./palettes.js";
import { histogramChart } from "./sliders.js";
import { gradient } from "./swatch.js";

/**
 * @param {(points: Pair[], isDragged: boolean) => boolean} onChange
 * @returns {Part<{ layer: Layer, histogram: Histogram | null, unit: Unit }>}
 */
export function curveEditor(onChange) {
  /** In the shown unit. @type {Pair[]} */
  let points = [];
  /** @type {(shown: number) => number} */
  let own = Number;
  /** @type {Histogram} */
  let counted = { range: [0, 1], counts: [] };
  /** @type {Pair} */
  let limits = [0, 1];
  let selected = 0;
  let isDragging = false;
  /** @type {HTMLElement[]} */
  const handles = [];

  const [chart, line, fill] = [histogramChart(), drawing("0 0 100 100"), h("div", "fill")];
  const plot = h(
    "div",
    { className: "plot", role: "group", ariaLabel: text.curve },
    chart.svg,
    fill,
    line.svg,
  );
  const ends = [h("span"), h("span"), h("span")];
  const value = numberField(text.pointValue, (value) => move([value, points[selected][1]]));
  const opacity = numberField(text.pointOpacity, (percent) => move([points[selected][0], percent / 100]));
  const remover = button("minus", text.removePoint, remove);

  const percent = (/** @type {number} */ value) => (100 * (value - limits[0])) / (limits[1] - limits[0]);
  const step = () => niceStep((limits[1] - limits[0]) / 100);

  /** @param {Pair[]} changed */
  function commit(changed, index = selected, isDragged = false) {
    const curve = changed.map(([x, y]) => /** @type {Pair} */ ([own(x), y]));
    if (!changed.flat().every(Number.isFinite) || !onChange(curve, isDragged)) return false;
    [points, selected] = [changed, index];
    draw();
    return true;
  }

  /** A point stays between its neighbours. @param {Pair} to */
  function move([x, y], isDragged = false) {
    const between = clamp(x, points[selected - 1]?.[0] ?? -Infinity, points[selected + 1]?.[0] ?? Infinity);
    return commit(points.with(selected, [between, roundTo(clamp(y, 0, 1), 1e-4)]), selected, isDragged);
  }

  /** @param {Pair} point */
  function add(point, isDragged = false) {
    const index = points.filter(([x]) => x <= point[0]).length;
    commit(points.toSpliced(index, 0, point), index, isDragged);
    handles[selected].focus();
  }

  /** Halfway to the next point, where it changes nothing. */
  function addBeside() {
    const [x, y] = points[selected];
    const other = points[selected + 1] ?? points[selected - 1] ?? [limits[1], y];
    add([roundTo((x + other[0]) / 2, step()), roundTo((y + other[1]) / 2, 1e-4)]);
  }

  function remove() {
    if (points.length > 1) commit(points.toSpliced(selected, 1), Math.max(0, selected - 1));
    handles[selected].focus();
  }

  /** @param {PointerEvent} event @returns {Pair} */
  function pointAt({ clientX, clientY }) {
    const { left, bottom, width, height } = plot.getBoundingClientRect();
    const x = limits[0] + (limits[1] - limits[0]) * clamp((clientX - left) / width, 0, 1);
    return [roundTo(x, step()), roundTo(clamp((bottom - clientY) / height, 0, 1), 0.01)];
  }

  function draw() {
    while (handles.length > points.length) handles.pop()?.remove();
    while (handles.length < points.length) {
      const index = handles.length;
      const onfocus = () => {
        selected = index;
        draw();
      };
      const properties = {
        className: "handle",
        role: "slider",
        tabIndex: 0,
        ariaLabel: text.point(index + 1),
      };
      handles.push(plot.appendChild(h("div", { ...properties, onfocus })));
    }
    selected = Math.min(selected, points.length - 1);
    const places = points.map(([x, y]) => [percent(x), 100 - 100 * y]);
    for (const [index, handle] of handles.entries()) {
      const [[x, y], [left, top]] = [points[index], places[index]];
      Object.assign(handle.style, { left: `${left}%`, top: `${top}%` });
      Object.assign(handle, { ariaValueNow: x, ariaValueText: `${x}: ${number(100 * y)} %` });
      handle.classList.toggle("selected", index === selected);
    }
    // Beyond its ends the curve is level.
    const outline = [[0, places[0][1]], ...places, [100, places[places.length - 1][1]]];
    line.path.setAttribute("d", `M${outline.join(" ")}`);
    fill.style.clipPath = `polygon(0 100%,${outline.map(([x, y]) => `${x}% ${y}%`)},100% 100%)`;
    value.update(points[selected][0]);
    opacity.update(roundTo(100 * points[selected][1], 1e-4));
    remover.disabled = points.length < 2;
  }

  plot.onpointerdown = (event) => {
    if (event.button) return;
    event.preventDefault();
    const handle = handles.find((handle) => handle === event.target);
    if (handle) handle.focus();
    else add(pointAt(event), true);
    plot.setPointerCapture(event.pointerId);
    isDragging = true;
  };
  plot.onpointermove = (event) => isDragging && move(pointAt(event), true);
  plot.addEventListener("lostpointercapture", () => (isDragging = false));
  plot.onkeydown = (event) => {
    const [arrow, [x, y], stride] = [ARROWS[event.key], points[selected], event.shiftKey ? 10 : 1];
    if (arrow) move([roundTo(x + arrow[0] * stride * step(), step()), y - (arrow[1] * stride) / 100], true);
    else if (["Delete", "Backspace"].includes(event.key)) remove();
    else if (event.key === "Enter") addBeside();
    else return;
    event.preventDefault();
  };

  const unitNode = h("span", "unit");
  const numbers = h("div", "row point", value.node, unitNode, opacity.node, h("span", "unit", "%"));
  const heading = row(text.curve, button("add", text.addPoint, addBeside), remover);
  return {
    node: h("div", "curve", heading, plot, h("div", "ticks", ...ends), numbers),
    update({ layer, histogram, unit }) {
      if (!Array.isArray(layer.opacity)) return;
      const curve = layer.opacity;
      points = curve.map(([x, y]) => [unit.shown(x), y]);
      // Points that stay are not rounded by the way there and back.
      own = (shown) => curve.find(([x]) => unit.shown(x) === shown)?.[0] ?? unit.own(shown);
      counted = histogram ?? counted;
      const [first, last] = [points[0][0], points[points.length - 1][0]];
      const [least, most] = counted.range.map(unit.shown);
      if (!isDragging) limits = [Math.min(first, least), Math.max(last, most)];
      chart.update(counted, unit, limits);
      const { stops, range } = legendOf(layer.palette ?? "greys");
      const colored = (layer.range ?? range)?.map(unit.shown) ?? (first < last ? [first, last] : limits);
      fill.style.background = gradient(stops, colored.map(percent));
      for (const [n, end] of ends.entries())
        setText(end, number(limits[0] + ((limits[1] - limits[0]) * n) / 2, 4));
      setText(unitNode, unit.name);
      draw();
    },
  };
}
