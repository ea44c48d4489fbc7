// Towns, airports and warnings in the page and in its PNG, and the search for places.

import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { coordinatesOf } from "../../web/ui/gazetteer.js";
import { forecast, host, publish, timeAt } from "./forecasts.js";
import { handsOn } from "./hands.js";
import { open, scratch, settledScene, show } from "./harness.js";

// The data reach from 0° to 30° E and from 40° to 60° N.
const site = join(scratch, "site");
publish(site, "Model", forecast("00z", 0, [0], { members: [0] }));
const { url } = await host([site]);

test("coordinates are read as they are commonly written", () => {
  const texts = ["34.7, -86.6", "34.7 −86.6", "34.7°N 86.6°W", "86.6w 34.7n", "34.7N86.6W", "-86.6 34.7N"];
  for (const text of texts) assert.deepEqual(coordinatesOf(text), { lon: -86.6, lat: 34.7 }, text);
  for (const text of ["", "34.7", "3486", "91 10", "10N 20S", "10E 20W", "10 400", "Paris"])
    assert.equal(coordinatesOf(text), null, text);
});

test("places on the map", async (t) => {
  const fetched = [];
  const page = await open(t, url, {
    viewport: { width: 800, height: 600 },
    deviceScaleFactor: 0.5,
    before: (page) => page.on("request", (request) => fetched.push(request.url().split("/").at(-1))),
  });
  const { control, press } = handsOn(page);
  const label = (name) => page.locator(".labels span").getByText(name, { exact: true });
  const status = page.locator(".search [role=status]");
  const find = (query) => page.locator(".search input").fill(query);
  async function assertCameraAt(lon, lat) {
    const { camera } = await settledScene(page);
    assert.ok(Math.hypot(camera.lon - lon, camera.lat - lat) < 0.05, JSON.stringify(camera));
  }

  await t.test("a wide view names cities, and fetches nothing finer", async () => {
    await show(page, { shadows: false, layers: [], camera: { pitch: 90 } });
    for (const name of ["Berlin", "Rome", "N", "© GeoNames"])
      assert.equal(await label(name).count(), 1, name);
    assert.deepEqual(fetched.filter((name) => name.startsWith("map-")).sort(), [
      "map-50m.bin",
      "map-cities.bin",
    ]);
  });

  await t.test("the keyboard finds a town without its accents, and puts it in the middle", async () => {
    await control("button", "Find a place").waitFor();
    await page.getByRole("application").press("/");
    await page.keyboard.type("lodz");
    await control("button", "Łódź PL").waitFor();
    await page.evaluate(axe.source);
    assert.deepEqual(
      await page.evaluate(async () => (await axe.run(viewer)).violations.map(({ id }) => id)),
      [],
    );
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await assertCameraAt(19.46, 51.76);
    const { x, y, height } = await label("Łódź").boundingBox();
    assert.ok(Math.hypot(x - 406, y + height / 2 - 300) < 2, `${x}, ${y}`);
  });

  await t.test("a PNG has the town's dot", async () => {
    const [red] = await page.evaluate(async () => {
      const image = await createImageBitmap(await viewer.screenshot());
      const pen = new OffscreenCanvas(2, 2).getContext("2d");
      pen.drawImage(image, 1 - image.width / 2, 1 - image.height / 2);
      return pen.getImageData(0, 0, 1, 1).data;
    });
    // The land has 233.
    assert.ok(red < 150, `${red}`);
  });

  await t.test("an airport is found by its code, and a point by its coordinates", async () => {
    for (const [query, lon, lat] of [
      ["eddm", 11.786, 48.354],
      ["45.5N 9E", 9, 45.5],
    ]) {
      await press("Find a place");
      await find(query);
      await page.keyboard.press("Enter");
      await assertCameraAt(lon, lat);
      assert.equal(await page.locator(".search").count(), 0);
    }
  });

  await t.test("what cannot be shown is said", async () => {
    await press("Find a place");
    await find("KJFK");
    assert.equal(await status.innerText(), "That lies outside the data.");
    await find("<b>qqq");
    assert.equal(await status.innerText(), "No such place is known.");
  });
});

test("warnings are fetched again with the data, and show while they are valid", async (t) => {
  const file = join(site, "warnings.geojson");
  const warning = (event, lon, until) => ({
    type: "Feature",
    properties: { event, expires: timeAt(until) },
    geometry: { type: "Polygon", coordinates: [[0, 2, 1].map((east) => [lon + east, 50 + (east % 2)])] },
  });
  const issue = (...features) => writeFileSync(file, JSON.stringify({ type: "FeatureCollection", features }));
  issue(warning("First warning", 10, 1), warning("Ended warning", 15, 0));
  const page = await open(t, url, { viewport: { width: 800, height: 600 }, deviceScaleFactor: 0.25 });
  const named = () =>
    settledScene(page).then(() => page.locator(".labels").getByText("warning").allInnerTexts());
  await show(page, { layers: [] });
  await page.evaluate(() => (viewer.overlays = [{ data: "warnings.geojson" }]));
  assert.deepEqual(await named(), ["First warning"]);

  issue(warning("<b>Second warning", 20, 1));
  await page.evaluate(() => viewer.checkForUpdates());
  assert.deepEqual(await named(), ["<b>Second warning"]);

  rmSync(file);
  await page.evaluate(() => viewer.checkForUpdates());
  assert.deepEqual(await named(), ["<b>Second warning"]);
  await page.locator(".messages").getByText("warnings.geojson").waitFor();
});
