// Moves each control as a user does, on each kind of level, and checks the picture against exact values.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { drag, handsOn } from "./hands.js";
import {
  open,
  realFile,
  scratch,
  serve,
  serveDemo,
  settledScene,
  show,
  skybrick,
  survey,
} from "./harness.js";

/** `other` is a second variable of the file. The demo needs more pixels to be drawn from all its data. */
const CASES = [
  { name: "the demo", other: "t", options: { deviceScaleFactor: 0.55 } },
  { name: "pressure levels", file: "pressure-levels/era5_2020-02-23_us_new-cds.nc", other: "t" },
  { name: "hybrid levels", file: "hybrid-levels/ifs_2018-11-15_europe_l137.grib2", other: "t" },
  {
    name: "auxiliary pressure",
    file: "aux-pressure/wrf_2005-08-28_hurricane-katrina_mercator.nc",
    other: "T",
    options: { saveData: false },
  },
];
/** In m/s or K: about a thousandth of the range of these fields. */
const TOLERANCE = 0.05;

/** Checks that each hit has the exact value, and on a surface the isovalue. Gives the hits on `layer`. */
async function checkPicture(page, layer = 0) {
  const [{ layers }, hits] = [await settledScene(page), await survey(page)];
  assert.equal(await page.getByText("Reduced resolution").count(), 0);
  for (const hit of hits.filter(({ exact }) => !Number.isNaN(exact))) {
    const { type, value } = layers[hit.layer];
    for (const expected of type === "isosurface" ? [value, hit.value] : [hit.value]) {
      assert.ok(Math.abs(hit.exact - expected) < TOLERANCE, `${expected} at ${JSON.stringify(hit)}`);
    }
  }
  const own = hits.filter((hit) => hit.layer === layer && !Number.isNaN(hit.exact));
  assert.ok(own.length > 0, `nothing is drawn of ${JSON.stringify(layers[layer])}`);
  return own;
}

for (const { name, file, other, options } of CASES) {
  test(`the controls, on ${name}`, { skip: file && !realFile(file) && "../shared is absent" }, async (t) => {
    const folder = join(scratch, name);
    if (file) skybrick("convert", realFile(file), "-o", folder);
    const page = await open(t, await (file ? serve("serve", folder) : serveDemo()), options);
    const { control, press, slide, enter, legends, scene, showPanel, unfold } = handsOn(page);

    // In software, shadows take longer than the small picture itself.
    const first = await show(page, { shadows: false, layers: [{ type: "isosurface", opacity: 0.5 }] });
    await checkPicture(page);
    // The demo is far larger than the real files, so it goes through the controls only in their absence.
    if (!file && CASES.some(({ file }) => file && realFile(file))) return;

    await t.test("camera", async () => {
      const canvas = page.getByRole("application", { name: "3-D view" });
      await drag(canvas, [0.4, 0.5], [0.5, 0.6]);
      const turned = (await scene()).camera;
      assert.ok(turned.heading > 5 && turned.pitch > first.camera.pitch + 5, JSON.stringify(turned));
      await drag(canvas, [0.5, 0.5], [0.45, 0.5], { button: "right" });
      assert.ok((await scene()).camera.lon > turned.lon);
      await page.mouse.wheel(0, -120);
      await page.waitForFunction((before) => viewer.scene.camera.distance_km < before, turned.distance_km);
      await page.keyboard.press("ArrowUp");
      assert.ok((await scene()).camera.pitch < turned.pitch);
      await checkPicture(page);
      await press("Reset view");
      assert.deepEqual((await settledScene(page)).camera, first.camera);
    });

    await t.test("time", async (t) => {
      const { times } = await page.evaluate(() => fetch("data/skybrick.json").then((reply) => reply.json()));
      const shows = (time) => page.locator(".valid", { hasText: `${time.slice(11, 16)} UTC` }).waitFor();
      await shows(times[0]);
      assert.equal(await control("slider", "Time").isVisible(), times.length > 1);
      if (times.length < 2) return t.diagnostic("one time only");
      await press("Later");
      await shows(times[1]);
      await checkPicture(page);
      await slide("Time", 0.5, 1);
      assert.equal((await scene()).time, times.at(-1));
      await press("Play");
      await page.waitForFunction((time) => viewer.scene.time === time, times[1]);
      await press("Pause");
      const paused = times.indexOf((await scene()).time);
      await press("Earlier");
      assert.equal((await scene()).time, times.at(paused - 1));
    });

    await t.test("isosurface", async () => {
      await showPanel();
      await slide("Isovalue", 0.6, 0.3);
      const { value } = (await scene()).layers[0];
      assert.notEqual(value, first.layers[0].value);
      assert.equal(await control("spinbutton", "Isovalue").inputValue(), String(value));
      await checkPicture(page);

      await control("combobox", "Variable").selectOption(other);
      assert.notEqual((await settledScene(page)).layers[0].value, value);
      await slide("Isovalue", 0.2, 0.5);
      const typed = (await scene()).layers[0].value + 0.125;
      await enter("Isovalue", typed);
      await slide("Opacity", 0.5, 1);
      await page.getByLabel("Colour", { exact: true }).fill("#112233");
      const layer = { type: "isosurface", variable: other, value: typed, color: "#112233", opacity: 1 };
      assert.deepEqual((await scene()).layers, [{ ...layer, lit: true }]);
      await checkPicture(page);
    });

    await t.test("vertical range", async () => {
      await unfold("View");
      await slide("Exaggeration", 0.2, 0.7);
      assert.notEqual((await scene()).vertical.exaggeration, first.vertical.exaggeration);
      await enter("Exaggeration", first.vertical.exaggeration);
      await slide("Top", 0.5, 0.15);
      await enter("Bottom", 950);
      const [bottom, top] = (await scene()).vertical.range;
      assert.ok(bottom === 950 && top > 250 && top < 450, `${bottom} to ${top}`);
      for (const { pressure_hpa } of await checkPicture(page)) {
        assert.ok(pressure_hpa < bottom + 0.1 && pressure_hpa > top - 0.1);
      }
      await enter("Top", 990);
      await page.getByText("The top must lie above the bottom").waitFor();
      assert.equal(await control("spinbutton", "Top").inputValue(), String(top));
      await press("Show layer");
      assert.deepEqual(await survey(page, 3), []);
    });

    await t.test("slice", async () => {
      await press("Add slice");
      for (const [axis, key] of Object.entries({ lat: "lat", lon: "lon", level: "pressure_hpa" })) {
        await control("combobox", "Axis").selectOption(axis);
        await settledScene(page);
        await slide("Position", 0.4, axis === "lon" ? 0.72 : 0.25);
        const { at } = (await scene()).layers[1];
        for (const hit of await checkPicture(page, 1)) {
          assert.ok(Math.abs(hit[key] - at) < 0.02, `${axis} ${at}: ${JSON.stringify(hit)}`);
        }
      }
      await control("combobox", "Palette").selectOption("greys");
      await enter("Highest value", 400);
      const { palette, range } = (await settledScene(page)).layers[1];
      assert.deepEqual([palette, range[1]], ["greys", 400]);
      assert.match(await legends(), /400/);
      await control("button", "Remove layer").last().click();
    });

    await t.test("volume", async () => {
      await press("Add volume");
      await control("combobox", "Variable").selectOption("wind_speed");
      const curve = async () => (await scene()).layers[1].opacity;
      await settledScene(page);
      await drag(page.locator(".plot"), [0.1, 0.5], [0.25, 1]);
      const [added, ...others] = await curve();
      assert.ok(added[1] === 0 && others.length === 2, JSON.stringify(await curve()));
      await control("slider", "Point 2").focus();
      await page.keyboard.press("Shift+ArrowUp");
      assert.deepEqual((await curve())[1], [others[0][0], others[0][1] + 0.1]);
      await enter("Point opacity", 90);
      await control("slider", "Point 3").press("Delete");
      assert.deepEqual(await curve(), [added, [others[0][0], 0.9]]);
      for (const { value } of await checkPicture(page, 1)) assert.ok(value > added[0] - TOLERANCE);
    });
  });
}
