// The value under the pointer.

/** @import { Driver } from "../driver.js" */
/** @import { Pair } from "../types.js" */
import { h } from "./dom.js";
import { angle, number, units } from "./format.js";
import { pixelOf } from "./gestures.js";

const PICK_PAUSE_MS = 50;

/** @param {HTMLCanvasElement} canvas @param {Driver} driver @param {AbortSignal} signal */
export function readout(canvas, driver, signal) {
  const node = h("div", { className: "readout glass", role: "tooltip", hidden: true });
  /** @type {Pair | undefined} */
  let pointer;
  let [isPicking, isDue] = [false, false];
  let frame = driver.shown;

  /** One pick at a time, and then the latest position. */
  async function pick() {
    isDue = true;
    if (isPicking) return;
    isPicking = true;
    while (isDue && pointer && !driver.hurried && !signal.aborted) {
      isDue = false;
      const [[x, y], { layers }] = [pointer, driver.status];
      const hit = await driver.pickShown(x, y);
      node.hidden = !hit || !pointer || driver.hurried;
      if (hit) {
        const { long_name, units: unit, layer } = layers[hit.layer];
        const level = hit.pressure_hpa
          ? `${number(hit.pressure_hpa, 3)} hPa`
          : `${hit.height_m?.toFixed()} m`;
        node.replaceChildren(
          h(
            "div",
            "",
            `${long_name || layer.variable} `,
            h("b", "", `${number(hit.value, 4)} ${units(unit)}`),
          ),
          h("small", "", `${angle(hit.lat, "lat")} ${angle(hit.lon, "lon")} · ${level}`),
        );
        const left =
          x + 14 + node.offsetWidth < canvas.clientWidth ? x + 14 : Math.max(0, x - 14 - node.offsetWidth);
        node.style.translate = `${left}px ${y > 70 ? y - 10 - node.offsetHeight : y + 20}px`;
      }
      await new Promise((resume) => setTimeout(resume, PICK_PAUSE_MS));
    }
    isPicking = false;
  }

  /** @param {Pair} [pixel] */
  function moveTo(pixel) {
    pointer = pixel;
    if (pixel) pick();
    else node.hidden = true;
  }

  canvas.addEventListener("pointermove", (event) => moveTo(event.buttons ? undefined : pixelOf(event)));
  // A tap reads a value too, and that stays when the finger leaves.
  canvas.addEventListener("pointerup", (event) => driver.hurried || moveTo(pixelOf(event)));
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || moveTo());

  return {
    node,
    update() {
      if (driver.hurried) node.hidden = true;
      else if (frame !== driver.shown) pick();
      frame = driver.shown;
    },
  };
}
