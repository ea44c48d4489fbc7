// A scene of each kind of layer, which any browser must draw as `skybrick render` does.

import assert from "node:assert/strict";
import { join } from "node:path";
import { cachedDatasets, difference, portal, scratch, serve, show, skybrick, survey } from "./harness.js";

const [WIDTH, HEIGHT] = [192, 128];
export const LAYERS = [
  { type: "isosurface", variable: "wind_speed" },
  { type: "volume", variable: "r" },
  { type: "slice", variable: "t", axis: "lat" },
];

/** The URL of a page with a small viewer of the demo. */
export async function smallViewer() {
  const page = `<script type="module" src="skybrick.js"></script>
    <skybrick-viewer src="data/" hide="all" theme="light" style="width: ${WIDTH}px; height: ${HEIGHT}px"></skybrick-viewer>
    <script>
      // Spares the work on the first view, and on the next times.
      document.querySelector("skybrick-viewer").scene = { layers: [] };
      navigator.connection ??= { saveData: true };
    </script>`;
  return `${await portal(await serve("view", "--no-open", "--bbox=-112,36,-92,50"), { "small.html": page })}small.html`;
}

/** Which has drawn. WebGL2's module is fetched only when it is to draw. */
export const backendOf = (page) =>
  page.evaluate(() =>
    performance.getEntriesByType("resource").some(({ name }) => /webgl_bg/.test(name)) ? "WebGL2" : "WebGPU",
  );

/** Holds what is on screen against the command's picture of the same link. */
export async function assertRendered(page, screenshot) {
  const [link, file] = [
    await page.evaluate(() => viewer.settled().then(() => viewer.link())),
    join(scratch, "render.png"),
  ];
  skybrick(
    "render",
    cachedDatasets()[0],
    "--scene",
    link,
    "--size",
    `${WIDTH}x${HEIGHT}`,
    "--no-text",
    "-o",
    file,
  );
  const mean = await difference(page, file, await screenshot());
  assert.ok(mean < 0.3, `the channels differ by ${mean} on average`);
}

/** Shows layers, and checks their picture and the values under the pointer. */
export async function assertDraws(page, layers, screenshot) {
  await show(page, { layers });
  await assertRendered(page, screenshot);
  const hits = await survey(page, 6);
  assert.deepEqual(new Set(hits.map(({ layer }) => layer)), new Set(layers.keys()));
  for (const { value, exact } of hits) assert.ok(Math.abs(value - exact) < 0.1, `${value} is not ${exact}`);
}
