// The viewer in Firefox and WebKit.

import assert from "node:assert/strict";
import { test } from "node:test";
import { settledScene } from "./harness.js";
import { assertDraws, assertRendered, backendOf, LAYERS, smallViewer } from "./pictures.js";
import { firefox, webkit } from "./webdriver.js";

const url = await smallViewer();
const ENGINES = [
  ["Firefox", "WebGPU", (t) => firefox(t, { hasWebGpu: true })],
  ["Firefox", "WebGL2", (t) => firefox(t, { hasWebGpu: false })],
  ["WebKit", "WebGL2", webkit, process.platform !== "linux" && "its driver is for Linux"],
];

for (const [name, backend, launch, skip] of ENGINES) {
  test(`${name} with ${backend}`, { skip }, async (t) => {
    const page = await launch(t);
    await page.goto(url);
    await page.evaluate(() => {
      window.faults = [];
      addEventListener("error", ({ message, detail }) => faults.push(message ?? detail.message), true);
      addEventListener("unhandledrejection", ({ reason }) => faults.push(`${reason}`));
      return customElements.whenDefined("skybrick-viewer").then(() => true);
    });

    for (const layer of LAYERS)
      await t.test(`draws and picks: ${layer.type}`, () => assertDraws(page, [layer], page.screenshot));

    await t.test("a drag turns the picture, which comes back to full quality", async () => {
      const before = await settledScene(page);
      await page.drag([10, 0], [25, 5], [40, 10]);
      const after = await settledScene(page);
      assert.ok(Math.abs(after.camera.heading - before.camera.heading) > 5);
      await assertRendered(page, page.screenshot);
    });

    assert.equal(await backendOf(page), backend);
    assert.deepEqual(await page.evaluate(() => faults), []);
    assert.deepEqual(page.outsideRequests, []);
  });
}
