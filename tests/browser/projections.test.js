// The menu of projections, chart mode, the read-out of contours and the handles of walls.

import assert from "node:assert/strict";
import { test } from "node:test";
import { forecast, temperature } from "./forecasts.js";
import { drag, handsOn } from "./hands.js";
import { open, serve, settledScene, show } from "./harness.js";

const url = await serve("serve", forecast("00z", 0, [0], { members: [0] }));

test("projections and charts", async (t) => {
  const page = await open(t, url, { viewport: { width: 920, height: 700 }, deviceScaleFactor: 0.15 });
  const { choose, control, press, scene, unfold } = handsOn(page);
  const picture = page.locator(".page > canvas");
  const start = (layers, camera) =>
    show(page, { shadows: false, units: { temperature: "K" }, layers, camera });

  await t.test("a projection is one step, and a drag moves the globe", async () => {
    await start([]);
    await unfold("View");
    await choose("Projection", "globe");
    assert.doesNotMatch(await control("combobox", "Projection").textContent(), /South/);
    const { camera } = await settledScene(page);
    await drag(picture, [0.3, 0.5], [0.35, 0.5]);
    const moved = (await settledScene(page)).camera;
    assert.ok(moved.lon < camera.lon && moved.heading === camera.heading);
    await press("Undo");
    await press("Undo");
    assert.equal((await scene()).projection, "data");
  });

  await t.test("a chart reads its contours, and keeps the way back", async () => {
    const camera = { lon: 15, lat: 50, distance_km: 4000, heading: 30, pitch: 40 };
    await start([{ type: "contours", variable: "t", axis: "level", at: 500 }], camera);
    await picture.press("m");
    await settledScene(page);
    await picture.press("Enter");
    await page.locator(".readout").waitFor();
    const value = Number.parseFloat(await page.locator(".readout b").innerText());
    assert.ok(Math.abs(value - temperature({ run: 0, step: 0 })) < 0.1, `${value}`);
    await picture.press("m");
    assert.deepEqual((await settledScene(page)).camera, camera);
  });

  await t.test("a wall's handle moves all of its layers", async () => {
    await start(["slice", "contours"].map((type) => ({ type, variable: "t", axis: "lon", at: 12 })));
    await page.locator(".section-lon").press("Shift+ArrowRight");
    await page.waitForFunction(() => viewer.scene.layers[0].at > 12);
    const { layers } = await scene();
    assert.equal(layers[1].at, layers[0].at);

    await settledScene(page);
    await drag(page.locator(".section-lon"), [0.5, 0.5], [-3, 0.5]);
    const [slice, contours] = (await settledScene(page)).layers;
    assert.ok(slice.at < 12 && contours.at === slice.at, `${slice.at} and ${contours.at}`);
  });
});
