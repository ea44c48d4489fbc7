// The value under the pointer.

/** @import { Driver } from "../driver.js" */
/** @import { Hit, LayerStatus, Pair } from "../types.js" */
import { h } from "./dom.js";
import { angle, number, units } from "./format.js";
import { pixelOf } from "./gestures.js";

const PICK_PAUSE_MS = 50;
const GAP = 12;

/** @param {HTMLCanvasElement} canvas @param {Driver} driver */
export function readout(canvas, driver) {
  const node = h("div", { className: "readout surface", role: "tooltip", hidden: true });
  /** @type {Pair | undefined} */
  let pointer;
  let [isPicking, isDue] = [false, false];
  let frame = driver.shown;

  /** @param {Hit} hit @param {LayerStatus} status @param {Pair} pixel */
  function show(hit, { long_name, units: unit, layer }, [x, y]) {
    const level = hit.pressure_hpa ? `${number(hit.pressure_hpa, 3)} hPa` : `${hit.height_m?.toFixed()} m`;
    const value = h("b", "", `${number(hit.value, 4)} ${units(unit)}`);
    node.replaceChildren(
      h("div", "", `${long_name || layer.variable} `, value),
      h("small", "", `${angle(hit.lat, "lat")} ${angle(hit.lon, "lon")} · ${level}`),
    );
    node.hidden = false;
    const { offsetWidth: width, offsetHeight: height } = node;
    const left = x + GAP + width < canvas.clientWidth ? x + GAP : Math.max(0, x - GAP - width);
    node.style.translate = `${left}px ${y > GAP + height ? y - GAP - height : y + GAP}px`;
  }

  /** One pick at a time, and then the latest position. */
  async function pick() {
    isDue = true;
    if (isPicking) return;
    isPicking = true;
    while (isDue && pointer && !driver.hurried) {
      isDue = false;
      const pixel = pointer;
      // The page shows why a viewer has failed.
      const hit = await driver.pick(...pixel).catch(() => null);
      const status = hit && driver.status.layers[hit.layer];
      if (status && pointer && !driver.hurried) show(hit, status, pixel);
      else node.hidden = true;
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
