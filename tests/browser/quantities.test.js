// The standard charts and the menus of variables, on real files.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { handsOn } from "./hands.js";
import { open, realFile, scratch, serve, show, skybrick } from "./harness.js";

const SCREEN = { viewport: { width: 1000, height: 760 }, deviceScaleFactor: 0.15 };
const GFS = realFile("pressure-levels/gfs_2011-01-15_global_complex.grib2");
const WINTER = realFile("pressure-levels/era5_2020-02-23_us_new-cds.nc");
const KATRINA = realFile("aux-pressure/wrf_2005-08-28_hurricane-katrina_mercator.nc");
const skip = !GFS && "../shared is absent";

async function visit(t, file, name) {
  const folder = join(scratch, name);
  skybrick("convert", file, "-o", folder);
  const page = await open(t, await serve("serve", folder), SCREEN);
  await show(page, { shadows: false, layers: [] });
  return page;
}

async function presetsOn(page) {
  await handsOn(page).control("button", "850 hPa").waitFor();
  return page.locator(".preset:visible").allInnerTexts();
}

test("a global forecast", { skip }, async (t) => {
  const page = await visit(t, GFS, "gfs");
  const { control, press, legends, scene } = handsOn(page);

  await t.test("has the standard charts, in their customary units", async () => {
    assert.ok(!(await presetsOn(page)).join().includes("Tropical cyclone"));
    for (const [name, expected] of [
      ["850 hPa", /^Temperature · 850 hPa°C.*Geopotential height850 hPaEvery 4 dam.*Wind850 hPa/],
      ["500 hPa", /^Relative vorticity · 500 hPa×10⁻⁵ s⁻¹−20−1001020.*Every 6 dam/],
      ["300 hPa", /^Wind speed · 300 hPakt.*≥ 60 kt.*Geopotential height300 hPa/],
      ["Surface", /^Precipitation ratemm\/h0\.10\.5125102050100.*Sea-level pressureEvery 4 hPa/],
    ]) {
      await press(name);
      await page
        .locator(".card-title", { hasText: name.replace("Surface", "Sea-level") })
        .first()
        .waitFor();
      assert.match(await legends(), expected);
    }
    assert.deepEqual((await scene()).units, { speed: "kt", temperature: "C" });
  });

  await t.test("keeps a unit that was chosen", async () => {
    await show(page, { shadows: false, units: { speed: "m/s" }, layers: [] });
    await press("300 hPa");
    await page.locator(".card-title", { hasText: "300 hPa" }).first().waitFor();
    assert.match(await legends(), /≥ 30 m\/s/);
  });

  await t.test("has its variables in groups, and finds them by any of their names", async () => {
    await page.locator(".card-title").first().click();
    const search = control("searchbox", "Search: Variable");
    const group = control("combobox", "Variable").locator('optgroup[label="Precipitation · 2-D"]');
    assert.match(await group.textContent(), /Total precipitation \(tp\)/);

    assert.equal(await search.count(), 0);
    const seek = (words) => press("Search: Variable").then(() => page.keyboard.type(words));
    await seek("reduced msl");
    await page.keyboard.press("Enter");
    assert.equal((await scene()).layers[0].variable, "prmsl");
    await seek("precip");
    await page.getByRole("button", { name: "Total precipitation (tp)" }).click();
    assert.equal((await scene()).layers[0].variable, "tp");
    await seek("t");
    await page.keyboard.press("Enter");
    assert.equal((await scene()).layers[0].variable, "t");
    await seek("no such thing");
    await page.getByText("No variable has these words").waitFor();
    await page.keyboard.press("Escape");
    assert.equal(await search.count(), 0);
    await page.keyboard.press("Enter");
    assert.equal(await search.inputValue(), "");
  });
});

test("only a hurricane is offered as a tropical cyclone", { skip }, async (t) => {
  for (const [file, name, isOffered] of [
    [WINTER, "winter", false],
    [KATRINA, "katrina", true],
  ]) {
    const offered = (await presetsOn(await visit(t, file, name))).join();
    assert.equal(offered.includes("Tropical cyclone"), isOffered, offered);
    // Neither has a sea-level pressure.
    assert.doesNotMatch(offered, /Surface/);
  }
});
