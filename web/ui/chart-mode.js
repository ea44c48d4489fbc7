// Looking straight down without perspective, and back.

/** @import { Driver } from "../element/driver.js" */
/** @import { Draft, Part } from "../types.js" */
/** @import { Context } from "./page.js" */
import { text } from "../strings.js";
import { button, hideable, withKeys } from "./dom.js";
import { steeringWords } from "./gestures.js";

const ICON = "M2.5 2.5h11v11h-11ZM2.5 7.5c3 0 5-2 5-5M6.5 13.5c0-4 3-7 7-7";

/** A camera that nobody has placed is fitted anew. @param {Driver} driver @param {Draft} scene @param {boolean} isChart */
export function setChartMode({ choice }, scene, isChart) {
  if (isChart === !!scene.camera.chart) return;
  const camera = choice.camera?.distance_km === undefined ? choice.camera : scene.camera;
  scene.camera = { ...camera, chart: isChart };
}

/** @param {Context} context @returns {Part} */
export function chartButton({ canvas, driver, edit }) {
  const node = button(ICON, text.chartMode, () =>
    edit((scene) => setChartMode(driver, scene, !scene.camera.chart)),
  );
  return {
    node: hideable("chart", withKeys(node, "M")),
    update({ scene }) {
      node.ariaPressed = String(!!scene.camera.chart);
      canvas.ariaLabel = steeringWords(scene).picture;
    },
  };
}
