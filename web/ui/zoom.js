// Zooming to a region: by dragging a box around it, or by a double click on it.

/** @import { Draft, Pair, Place } from "../types.js" */
/** @import { Context } from "./page.js" */
import { pickAt } from "../element/queries.js";
import { text } from "../strings.js";
import { h } from "./dom.js";
import { clamp, roundTo } from "./format.js";
import { isNear, pixelOf } from "./gestures.js";

/** Of the distance, after a click. */
const CLICK_FACTOR = 0.4;

/** Turns the camera about a place, from a share of its distance. @param {Draft} scene @param {Place} place @param {number} factor */
export function lookAt({ camera }, { lon, lat, pressure_hpa, height_m }, factor) {
  const level = pressure_hpa ?? height_m;
  Object.assign(camera, {
    lon: roundTo(lon, 1e-4),
    lat: roundTo(lat, 1e-4),
    level: level && roundTo(level, 0.1),
    distance_km: Math.max(1, Number((factor * (camera.distance_km ?? 1)).toPrecision(4))),
  });
}

/** @param {Context} context */
export function zoomTool({ canvas, driver, edit, history, tools }) {
  /** @param {Pair} at */
  async function zoom(at, factor = CLICK_FACTOR) {
    // What is drawn there may lie far above or below the height that the camera turns about.
    const hit = await pickAt(driver, ...at).catch(() => null);
    if (hit) return void edit((scene) => lookAt(scene, hit, factor));
    if (!driver.isOpen) return;
    history.moveCamera({ pan: { from: at } });
    history.moveCamera({ zoom: { factor } });
  }

  const box = h("div", { className: "region", hidden: true });
  const glass = h("div", "glass", box);
  /** @type {Pair} */
  let start = [0, 0];
  /** @param {PointerEvent} event */
  const region = (event) => {
    const end = pixelOf(event);
    const [left, top] = end.map((at, n) => Math.min(at, start[n]));
    const [width, height] = end.map((at, n) => Math.abs(at - start[n]));
    return { left, top, width, height };
  };
  glass.onpointerdown = (event) => {
    glass.setPointerCapture(event.pointerId);
    start = pixelOf(event);
  };
  glass.onpointermove = (event) => {
    box.hidden = !glass.hasPointerCapture(event.pointerId);
    for (const [side, pixels] of Object.entries(region(event))) box.style.setProperty(side, `${pixels}px`);
  };
  glass.onpointerup = (event) => {
    const { left, top, width, height } = region(event);
    const [across, down] = driver.shown?.panels[0]?.size ?? [canvas.clientWidth, canvas.clientHeight];
    const share = clamp(Math.max(width / across, height / down), 0.02, 1);
    zoom([left + width / 2, top + height / 2], isNear(start, pixelOf(event)) ? CLICK_FACTOR : share);
    tools.stop();
  };

  tools.onDoubleTap = zoom;
  return tools.add({
    name: "zoom",
    icon: "zoom",
    label: text.zoom,
    key: "z",
    hint: text.zoomHint,
    onTap: zoom,
    onStart: () => canvas.after(glass),
    onStop() {
      box.hidden = true;
      glass.remove();
    },
  });
}
