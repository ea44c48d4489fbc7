// Statistics and translucent slices of a real ensemble, on WebGPU and on WebGL2.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { difference, open, portal, realFile, scratch, serve, show, skybrick } from "./harness.js";

const file = realFile("pressure-levels/era5-eda_2019-08-10_brazil_10-members_old-cds.nc");
const PAGE = `<script type="module" src="skybrick.js"></script>
  <skybrick-viewer src="data/" hide="all" fill-window></skybrick-viewer>
  <script>document.querySelector("skybrick-viewer").scene = { layers: [] };</script>`;
const THAW = { variable: "t", statistic: "above", threshold: 273.15 };
const LAYERS = [
  { type: "slice", variable: "t", statistic: "spread", at: 850 },
  { type: "slice", variable: "r", statistic: "above", threshold: 40, at: 850, opacity: 0.6 },
  { type: "slice", ...THAW, axis: "lat", at: -22, opacity: 0.5 },
  { type: "isosurface", ...THAW, opacity: 0.3, clip: { lon: [-50, -47.5] } },
  { type: "contours", variable: "t", statistic: "max", at: 950 },
];

test("both backends draw an ensemble's layers alike, and read them exactly", {
  skip: !file && "../shared is absent",
}, async (t) => {
  skybrick("convert", file, "-o", join(scratch, "era5"), "--variables", "r,t");
  const site = await portal(await serve("serve", join(scratch, "era5")), { "one.html": PAGE });
  const noWebGpu = (page) => page.addInitScript(() => delete Navigator.prototype.gpu);
  const pictures = [];
  for (const before of [undefined, noWebGpu]) {
    const page = await open(t, `${site}one.html`, { before });
    await show(page, { shadows: false, layers: LAYERS });
    // NumPy has all ten members between -7.5 and -6.5 °C there.
    const place = { lon: -47.61, lat: -20.93, pressure_hpa: 500 };
    assert.equal(await page.evaluate((asked) => viewer.probe(...asked), [THAW, place]), 0);

    const hits = await page.evaluate(async (layers) => {
      const look = async (n) => {
        const hit = await viewer.pick(150 + 40 * (n % 4), 170 + 25 * Math.floor(n / 4));
        return hit ? { ...hit, exact: await viewer.probe(layers[hit.layer], hit) } : [];
      };
      return (await Promise.all(Array.from({ length: 24 }, (_, n) => look(n)))).flat();
    }, LAYERS);
    assert.deepEqual(new Set(hits.map(({ layer }) => layer)), new Set([1, 2, 3]));
    for (const { value, exact } of hits) assert.ok(value === exact && value % 10 === 0, `${value}, ${exact}`);
    pictures.push([page, await page.screenshot()]);
  }
  assert.ok((await difference(pictures[0][0], pictures[0][1], pictures[1][1])) < 0.2);
});
