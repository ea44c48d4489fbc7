// Ensembles and soundings on real files, against the values that make_analysis.py took from NumPy and MetPy.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";

import { open, realFile, scratch, serve, settledScene, show, skybrick } from "./harness.js";

const expected = JSON.parse(readFileSync(new URL("analysis.json", import.meta.url), "utf8"));
const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const EMPTY = { map: false, layers: [] };

const near = (found, wanted, tolerance, what) =>
  assert.ok(Math.abs(found - wanted) <= tolerance, `${what}: ${found} is not ${wanted}`);

const unlessAbsent = ({ file }) => ({ skip: !realFile(file) && `${file} is absent` });

async function openReal(t, { file }, name, variables) {
  skybrick("convert", realFile(file), "-o", join(scratch, name), "--variables", variables);
  return open(t, await serve("serve", join(scratch, name)));
}

async function checkStatistics(page, { points }, layer, tolerance) {
  for (const { place, values } of points) {
    const probe = ([layer, place, statistics]) =>
      Promise.all(statistics.map((statistic) => viewer.probe({ ...layer, statistic }, place)));
    const found = await page.evaluate(probe, [layer, place, Object.keys(values)]);
    for (const [n, [statistic, value]] of Object.entries(values).entries()) {
      near(found[n], value, tolerance, `${statistic} at ${JSON.stringify(place)}`);
    }
  }
}

test(
  "an ensemble on model levels rests on the members that have data",
  unlessAbsent(expected.meps),
  async (t) => {
    const page = await openReal(t, expected.meps, "meps", "x_wind_ml");
    await show(page, { ...EMPTY, time: (await page.evaluate(() => viewer.times()))[1] });
    await checkStatistics(page, expected.meps, { variable: "x_wind_ml", threshold: 5 }, 0.01);
  },
);

test(
  "an ensemble's statistics are NumPy's, and a sounding follows the scene",
  unlessAbsent(expected.era5),
  async (t) => {
    const page = await openReal(t, expected.era5, "era5", "r,t,u,v,dew_point,geopotential_height");
    const times = await page.evaluate(() => viewer.times());
    const scene = { ...EMPTY, time: times[1], member: 3, sounding: { lon: -47.5, lat: -23 } };
    await show(page, { ...scene, time: times[0], member: 0 });
    const panel = page.getByRole("region", { name: "Sounding" });
    await panel.getByText("23°S 47.5°W").waitFor();
    await panel.getByText("Sat 10 Aug 2019, 12:00 UTC · member 0").waitFor();
    await show(page, scene);
    await panel.getByText("15:00 UTC · member 3").waitFor();
    await checkStatistics(page, expected.era5, { variable: "r", threshold: 50 }, 0.02);

    const plot = panel.getByRole("slider");
    const reads = (words) => plot.and(page.locator(`[aria-valuetext*="${words}"]`)).waitFor();
    for (let level = 0; level < 2; level++) await plot.press("ArrowUp");
    await reads("875 hPa, 1323 m, 19.8 °C, 9.0 °C, 328° 11 kt");
    const { width, height } = await plot.boundingBox();
    await plot.hover({ position: { x: width / 2, y: height - 2 } });
    await reads("975 hPa, 380 m, 28.0 °C");
    await page.evaluate(AXE);
    const violations = await panel.evaluate(async (node) =>
      (await axe.run(node)).violations.map(({ id }) => id),
    );
    assert.deepEqual(violations, []);

    const save = async () => {
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        panel.getByLabel("as CSV").click(),
      ]);
      const lines = readFileSync(await download.path(), "utf8")
        .trimEnd()
        .split("\r\n");
      return [download.suggestedFilename(), ...lines];
    };
    const [name, header, ...lines] = await save();
    assert.equal(name, "skybrick_sounding_-47.5_-23_2019-08-10T150000Z.csv");
    const names = ["temperature (degC)", "dew_point (degC)", "eastward_wind (kt)", "northward_wind (kt)"];
    assert.equal(header, `time,member,lon,lat,pressure_hpa,height_m,"${names.join('","')}"`);
    assert.equal(lines.length, expected.era5.sounding.length);
    for (const [level, line] of lines.entries()) {
      assert.ok(line.startsWith(`${times[1]},3,-47.5,-23,`), line);
      for (const [n, cell] of line.split(",").slice(4).entries()) {
        near(Number(cell), expected.era5.sounding[level][n], 0.05, line);
      }
    }

    await show(page, { ...scene, units: { temperature: "K", altitude: "FL" } });
    await panel.getByRole("combobox").selectOption("t");
    await plot.hover({ position: { x: width / 2, y: 2 } });
    // ICAO's table has 225 hPa at 36,200 ft.
    await reads("FL362, 225 hPa, 224.3 K");
    assert.match((await save())[1], /,height_m,flight_level,"t \(K\)"$/);

    await show(page, { ...scene, sounding: { lon: 0, lat: 0 } });
    await panel.getByText("There are no data at this place.").waitFor();
    await show(page, { ...scene, sounding: { ...scene.sounding, variable: "<b>ozone" } });
    await panel.getByText('There is no variable "<b>ozone"').waitFor();

    // A name that a spreadsheet would run, and that would leave the download folder.
    await page.route("**/skybrick.json", async (route) => {
      const json = await (await route.fetch()).json();
      json.variables.find((variable) => variable.name === "r").name = '=../"r",';
      await route.fulfill({ json });
    });
    await page.reload();
    await settledScene(page);
    await show(page, { ...scene, sounding: { ...scene.sounding, variable: '=../"r",' } });
    await plot.waitFor();
    const [safeName, safeHeader] = await save();
    assert.equal(safeName, "skybrick_-r-_-47.5_-23_2019-08-10T150000Z.csv");
    assert.ok(safeHeader.endsWith(`,"'=../""r"", (%)"`), safeHeader);
    await panel.getByLabel("Close").click();
    assert.equal(await page.evaluate(() => viewer.scene.sounding), undefined);
  },
);
