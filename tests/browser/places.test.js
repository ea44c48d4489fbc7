// An idealised run, whose places are shown and entered in km though the scene has them in degrees.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { host, publish } from "./forecasts.js";
import { handsOn } from "./hands.js";
import { open, ROOT, scratch, show, skybrick } from "./harness.js";

/** On a sphere of 6371 km. */
const KM_PER_DEGREE = 111.195;
const degrees = (km) => km / KM_PER_DEGREE;

// Its cells' centres lie from −4 to 1.5 km in x and from 11 to 15 km in y, and `th` rises along both.
const [box, site] = [join(scratch, "box"), join(scratch, "site")];
skybrick("convert", join(ROOT, "crates/ingest/tests/netcdf/fixtures/cm1_flat.nc"), "-o", box);
publish(site, "Box", box);
const { url } = await host([site]);

test("an idealised run's places", async (t) => {
  const page = await open(t, url, { viewport: { width: 1000, height: 700 }, deviceScaleFactor: 0.1 });
  const { control, press, enter, unfold, legends, scene } = handsOn(page);
  const assertAt = (found, km) => assert.ok(Math.abs(found - degrees(km)) < 1e-6, `${found} is not ${km} km`);
  const slice = { type: "slice", variable: "th", axis: "lat", at: degrees(13) };

  await t.test("a slice is placed and cut in km", async () => {
    await show(page, { shadows: false, layers: [slice] });
    assert.equal(await control("combobox", "Axis").innerText(), "Level\nx\ny");
    assert.equal(await control("spinbutton", "Position").inputValue(), "13");
    await enter("Position", 12.25);
    assertAt((await scene()).layers[0].at, 12.25);
    assert.match(await legends(), /y = 12\.25 km/);
    await unfold("More");
    await press("Box");
    await enter("x, to", -1);
    assertAt((await scene()).layers[0].clip.lon[1], -1);
  });

  await t.test("the maximum and the read-out name them", async () => {
    await show(page, { shadows: false, layers: [slice] });
    await press("Find the maximum");
    await page.locator("output", { hasText: /x\s=\s1\.5\skm, y\s=\s13\skm/ }).waitFor();
    await control("application", /3-D view/).press("Enter");
    await page.locator(".readout", { hasText: /x = −?[\d.]+ km, y = 13 km/ }).waitFor();
  });

  await t.test("so do a sounding and its table", async () => {
    const sounding = { lon: degrees(-1), lat: degrees(13), variable: "th" };
    await show(page, { ...(await scene()), sounding });
    await page.getByText(/^x = −1 km, y = 13 km$/).waitFor();
    const [download] = await Promise.all([page.waitForEvent("download"), press(/CSV/)]);
    assert.match(readFileSync(await download.path(), "utf8"), /^time,member,x_km,y_km,.*\r\n[^,]+,0,-1,13,/);
  });
});
