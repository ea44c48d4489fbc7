// A site whose picture tells by its colour which time it is of.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { forecast, host, PLACE, publish, temperature, timeAt } from "./forecasts.js";
import { open, scratch } from "./harness.js";

const RED_A_TIME = 16;
export const TIMES = 12;
const hex = (red) => `#${red.toString(16).padStart(2, "0")}0000`;
const palette = Array.from({ length: TIMES }, (_, n) =>
  [-0.49, 0.49].map((side) => [temperature({ run: 0, step: 6 * n }) + side, hex(RED_A_TIME * n)]),
).flat();

/** Of the nth time. */
export const sceneAt = (n) => ({
  time: timeAt(6 * n),
  camera: { lon: PLACE.lon, lat: PLACE.lat, distance_km: 300, heading: 0, pitch: 90 },
  shadows: false,
  map: false,
  layers: [{ type: "slice", variable: "t", axis: "level", at: PLACE.pressure_hpa, palette }],
});

export async function stage(policy) {
  const folder = join(scratch, "site");
  const steps = Array.from({ length: TIMES }, (_, n) => 6 * n);
  const dataset = forecast("00z", 0, steps, { members: [0], isMarked: true });
  publish(folder, "Model", dataset);
  writeFileSync(
    join(folder, "page.html"),
    `<!doctype html><html lang="en"><script type="module" src="skybrick.js"></script>
    <skybrick-viewer catalogue="catalogue.json" fill-window></skybrick-viewer>`,
  );
  return Object.assign(await host([folder], policy), { folder });
}

/** Runs in the page. `onShow()` gives the number of the time that the title names, and of the one that is drawn. */
function watchPicture([scene, redATime]) {
  window.heard = [];
  document.addEventListener("error", ({ detail }) => heard.push(detail?.code), true);
  addEventListener("DOMContentLoaded", () => (viewer.scene = scene));
  window.onShow = () => {
    const canvas = viewer.shadowRoot.querySelector("canvas");
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen.drawImage(canvas, canvas.width >> 1, canvas.height >> 1, 1, 1, 0, 0, 1, 1);
    const [red, green, , alpha] = pen.getImageData(0, 0, 1, 1).data;
    const drawn = green || !alpha ? "nothing" : Math.round(red / redATime);
    const title = viewer.shadowRoot.querySelector(".valid").textContent;
    return { named: (Date.parse(title.replace(",", "")) - Date.UTC(2024, 0, 1)) / 21.6e6, drawn };
  };
}

/** Opens the site's page at the first time. */
export const visit = (test, { url }, { before, ...options } = {}) =>
  open(test, `${url}page.html`, {
    ...options,
    async before(page) {
      await page.addInitScript(watchPicture, [sceneAt(0), RED_A_TIME]);
      await before?.(page);
    },
  });

export const onShow = (page) => page.evaluate(() => onShow());

/** Waits until the nth time is drawn under its own name, with no failure. */
export const comesTo = (page, n) =>
  page.waitForFunction(
    (n) =>
      viewer.shadowRoot.querySelector(".page:has(.failure[hidden]) .valid") &&
      onShow().named === n &&
      onShow().drawn === n,
    n,
    { polling: 50 },
  );
