// A layer's card and what it puts in the picture, on a forecast whose values follow a formula.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { forecast, host, PLACE, publish, temperature, timeAt } from "./forecasts.js";
import { handsOn } from "./hands.js";
import { difference, open, scratch, settledScene, show } from "./harness.js";

const folder = join(scratch, "site");
const shape = { members: [0], isMarked: true };
publish(folder, "Model", forecast("00z", 0, [0, 6, 12], shape), forecast("06z", 6, [0, 6, 12], shape));
writeFileSync(
  join(folder, "page.html"),
  `<!doctype html><html lang="en"><script type="module" src="skybrick.js"></script>
  <skybrick-viewer catalogue="catalogue.json" fill-window></skybrick-viewer>`,
);
const site = await host([folder]);

const SLICE = { type: "slice", variable: "t", axis: "level", at: 500, palette: "greys" };
const SCENE = { shadows: false, map: false, layers: [SLICE] };

const savedPng = (page) =>
  page.evaluate(async () => [...new Uint8Array(await (await viewer.screenshot()).arrayBuffer())]);

test("a layer's card", async (t) => {
  const screen = { viewport: { width: 1000, height: 700 }, deviceScaleFactor: 0.25 };
  const page = await open(t, `${site.url}page.html`, screen);
  const { control, press, choose, enter, legends, scene } = handsOn(page);
  const field = (name) => control("spinbutton", name).inputValue();
  const pin = page.locator(".pin");
  const finds = (words) => settledScene(page).then(() => pin.getByText(words, { exact: true }).waitFor());

  await t.test("what is being typed stays when the field's value changes", async () => {
    await show(page, SCENE);
    await control("spinbutton", "Position").fill("8");
    await show(page, { ...SCENE, layers: [{ ...SLICE, at: 700 }] });
    await legends();
    await page.keyboard.type("50");
    await page.keyboard.press("Enter");
    assert.equal((await settledScene(page)).layers[0].at, 850);
  });

  await t.test("the extreme is pinned where it is drawn, and follows the run and the cuts", async () => {
    await show(page, { ...SCENE, layers: [{ ...SLICE, clip: { lon: [10, 20], lat: [45, 55] } }] });
    await press("Find the maximum");
    await finds(`Maximum ${temperature({ run: 6, step: 0, lat: 45 })} K`);
    assert.match(await page.locator("output:visible").innerText(), /500 hPa · FL183 · 45°N/);
    await choose("Run", { index: 1 });
    await finds(`Maximum ${temperature({ run: 0, step: 6, lat: 45 })} K`);

    await press("Find the minimum");
    await finds(`Minimum ${temperature({ run: 0, step: 6, lat: 55 })} K`);
    const { x, y } = await pin.evaluate((node) => node.getBoundingClientRect().toJSON());
    await show(page, { ...(await scene()), layers: [SLICE] });
    const hit = await page.evaluate((pixel) => viewer.pick(...pixel), [x, y]);
    assert.ok(Math.abs(hit.lat - 55) < 0.05, JSON.stringify(hit));
  });

  await t.test("a layer moves through the order with its pin and the focus, a step to undo", async () => {
    const layers = [SLICE, { type: "contours", variable: "t", at: 850 }, { ...SLICE, at: 250 }];
    await show(page, { ...(await scene()), layers });
    const levels = async () => (await scene()).layers.map(({ at }) => at);
    await press("Move layer later");
    assert.deepEqual(await levels(), [850, 500, 250]);
    await page.keyboard.press("Enter");
    await page.keyboard.press("Enter");
    assert.deepEqual(await levels(), [850, 250, 500]);
    await finds(`Minimum ${temperature({ run: 0, step: 6, lat: 60 })} K`);
    await enter("Opacity", 40);
    assert.equal((await scene()).layers[2].opacity, 0.4);
    assert.match(await legends(), /500 hPa.*Opacity 40 %$/);
    for (const _ of ["opacity", "move"]) await press("Undo");
    assert.deepEqual(await levels(), [850, 500, 250]);
    await control("button", "Remove layer").last().click();
    await pin.getByText("Minimum").waitFor({ state: "hidden" });
  });

  await t.test("a range of altitudes ascends in the unit that is shown", async () => {
    const surface = { type: "isosurface", variable: "t", value: 220, color_by: "altitude" };
    await show(page, { ...SCENE, units: { altitude: "FL" }, layers: [surface] });
    await page.locator(".card-title").click();
    // ICAO's table has 376.0 hPa at 25,000 ft, 147.5 at 45,000, 540.2 at 5 km and 264.4 at 10 km.
    for (const [altitude, low, high, expected, scale] of [
      ["FL", 250, 450, [147.5, 376], "250300350400450"],
      ["km", 5, 10, [264.4, 540.2], "6810"],
    ]) {
      await show(page, { ...(await scene()), units: { altitude } });
      await enter("Lowest value", low);
      await enter("Highest value", high);
      const { range } = (await settledScene(page)).layers[0];
      assert.deepEqual(
        range.map((hpa) => Number(hpa.toFixed(1))),
        expected,
      );
      assert.deepEqual([await field("Lowest value"), await field("Highest value")], [`${low}`, `${high}`]);
      assert.match(await legends(), new RegExp(`Altitude${altitude}${scale}$`));
      const lefts = await page.locator(".scale span").evaluateAll((all) => all.map((it) => it.offsetLeft));
      assert.deepEqual(
        lefts,
        lefts.toSorted((a, b) => a - b),
      );
    }
    await enter("Lowest value", 16);
    assert.ok(Number(await field("Highest value")) > 16);
  });

  await t.test("a PNG from a playing loop is that of the time in its name", async () => {
    const path = [
      [5, 45],
      [25, 55],
    ];
    const layers = [{ ...SLICE, axis: "path", at: undefined }];
    const first = await show(page, { ...SCENE, path, sounding: { lon: PLACE.lon, lat: PLACE.lat }, layers });
    await choose("Speed of the loop", "8");
    await press("Play");
    await page.waitForFunction((time) => viewer.scene.time !== time, first.time);
    const [download] = await Promise.all([page.waitForEvent("download"), press("Save as PNG")]);
    await press("Pause");
    const [, hour] = download.suggestedFilename().match(/^Model-2024-01-01T(\d\d)00\.png$/);
    await show(page, { ...first, time: timeAt(Number(hour)) });
    const still = await savedPng(page);
    assert.equal(await difference(page, readFileSync(await download.path()), still), 0);
  });

  await t.test("a page that runs from the right shows and saves the same", async () => {
    const volume = { type: "volume", variable: "t", hidden: true };
    await show(page, { ...(await scene()), units: { temperature: "C" }, layers: [volume, SLICE] });
    await page.mouse.move(0, 0);
    const pictures = async () => {
      const saved = await savedPng(page);
      return [saved, await page.screenshot()];
    };
    const fromLeft = await pictures();
    await page.evaluate(() => (document.dir = "rtl"));
    for (const [n, fromRight] of (await pictures()).entries())
      assert.equal(await difference(page, fromLeft[n], fromRight), 0);
  });
});
