// The tasks of docs/guide, done through the controls on real files.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import axe from "axe-core";
import { guide, PICTURES, served } from "./guide.js";
import { portal, scratch, show } from "./harness.js";

const JOACHIM = "pressure-levels/ifs_2011-12-15_storm-joachim_8-times.grib1";

const near = (actual, expected, tolerance) =>
  assert.ok(Math.abs(actual - expected) < tolerance, `${actual} is not ${expected}`);

guide(
  "a jet and its tropopause",
  "hybrid-levels/ifs_2018-11-15_europe_l137.grib2",
  "t u v wind_speed dew_point potential_temperature potential_vorticity".split(" "),
  async ({ page, press, unfold, flip, click, control, openCard, legends, scene, picture }) => {
    await press("Tropopause");
    await press("Add to these layers: Jet stream");
    await openCard("40 m/s");
    await unfold("More");
    await flip("Normal curves");
    await unfold("View");
    if (!(await scene()).shadows) await flip("Shadows");
    await unfold("View", false);
    await page.locator(".card-title").first().scrollIntoViewIfNeeded();
    assert.match(
      await legends(),
      /Dynamic tropopause2 PVUPotential temperature.*Wind speed40 m\/sNormal curves.*Wind speed55 m\/s/,
    );
    assert.ok((await scene()).shadows);
    await picture("tropopause");

    if (!PICTURES) await page.keyboard.press("Control+z");
    await press("Show layer");
    await unfold("More", false);
    await press("Draw a section");
    await click(0.4, 0.68);
    await click(0.62, 0.58);
    await press("Done");
    await press("Place a sounding");
    await click(0.52, 0.62);
    await control("region", "Vertical section").waitFor();
    await control("region", "Sounding").waitFor();

    await unfold("Units");
    await press("kt");
    await press("FL");
    await unfold("Units", false);
    await press("Find the maximum");
    // ecCodes and NumPy: 137.6 kt at 258.3 hPa, which is 33,291 ft in the standard atmosphere.
    await page.locator("output", { hasText: "kt" }).waitFor();
    assert.match(
      await page.locator("output:visible").innerText(),
      /^138 kt\nFL333 · 258 hPa · 51°N\s25\.5°W$/,
    );
    assert.match(await legends(), /77\.75 kt.*106\.9 kt.*Path/);
    await picture("section");
  },
);

guide(
  "the globe",
  "pressure-levels/gfs_2011-01-15_global_complex.grib2",
  "u v wind_speed prmsl prate".split(" "),
  async ({ page, legends, picture }) => {
    const { projection, camera } = await show(page, { shadows: !!PICTURES });
    // The strongest jet of that January day is over Japan.
    assert.ok(projection === "globe" && camera.lon > 120 && camera.lat > 0, JSON.stringify(camera));
    assert.match(await legends(), /Wind speed.*Precipitation ratemm\/h.*Sea-level pressureEvery 4 hPa/);
    await picture("globe");
  },
);

guide(
  "a standard chart",
  JOACHIM,
  "t u v wind_speed geopotential_height".split(" "),
  async ({ page, press, legends, scene, picture }) => {
    const camera = { lon: 0, lat: 52, distance_km: 6500 };
    await show(page, { time: "2011-12-16T12:00:00Z", camera, layers: [] });
    await press("850 hPa");
    assert.match(await legends(), /Temperature.*°C.*Geopotential height850 hPaEvery 4 dam.*Wind850 hPa/);
    assert.ok((await scene()).camera.chart);
    await picture("chart");
  },
);

guide(
  "a jet over contours and barbs",
  JOACHIM,
  "u v wind_speed geopotential_height".split(" "),
  async ({ page, press, choose, zoomTo, legends, probe, scene, picture }) => {
    await zoomTo([0.1, 0.25], [0.6, 0.58]);
    await press("Jet stream");
    await press("Add contours");
    await press("Add barbs");
    assert.match(await legends(), /Geopotential height500 hPaEvery 4 dam.*Wind500 hPa/);
    await choose("Speed of the loop", "2×");
    await press("Play");
    await page.locator(".source", { hasText: "+12 h" }).waitFor();
    await press("Pause");
    await page.getByRole("slider", { name: "Time" }).fill("5");
    await legends();
    assert.equal((await scene()).time, "2011-12-16T06:00:00Z");
    assert.match(
      await page.locator(".title").innerText(),
      /Run Thu 15 Dec 2011, 00:00 UTC · \+30 h\nFri 16 Dec/,
    );
    // ecCodes has a geopotential of 51,372.4 m²/s² there.
    near(await probe(2, { lon: -10, lat: 50, pressure_hpa: 500 }), 51372.4 / 9.80665, 0.3);
    const labels = await page.locator(".labels span").allInnerTexts();
    assert.ok(
      labels.some((label) => /^5\d[02468]$/.test(label)),
      labels.join(),
    );
    await picture("loop");
  },
);

guide(
  "a section's layers, in flight levels",
  "pressure-levels/era5_2020-02-23_us_new-cds.nc",
  "t u v wind_speed potential_temperature".split(" "),
  async ({ press, choose, enter, unfold, click, control, openCard, legends, scene, picture }) => {
    await unfold("Units");
    for (const unit of ["kt", "°C", "FL"]) await press(unit);
    await unfold("Units", false);
    await press("Jet stream");
    assert.match(await legends(), /80 kt.*110 kt/);
    await press("Draw a section");
    for (const [x, y] of [
      [0.2, 0.74],
      [0.4, 0.64],
      [0.56, 0.46],
    ])
      await click(x, y);
    await press("Done");
    await control("region", "Vertical section").waitFor();
    await openCard("Contours");
    await choose("Variable", "t");
    await enter("Or only at", "0, -20");
    await press("Add barbs");
    assert.match(await legends(), /TemperaturePath0, −20 °C.*WindPath/);
    const { path, layers, units } = await scene();
    assert.deepEqual([path.length, layers.at(-2).values, units.altitude], [3, [273.15, 253.15], "FL"]);
    await openCard("Contours");
    await picture("route");
  },
);

/** From NumPy, at the first time: `100 * (r > 50).mean(axis=0)` at longitude, latitude and hPa. */
const HUMID_PERCENT = [
  [-49.5, -20.5, 225, 0],
  [-49, -21.5, 775, 10],
  [-49.5, -24, 600, 20],
  [-49.5, -21, 775, 30],
  [-48, -23.5, 775, 40],
  [-47.5, -23, 875, 50],
  [-49.5, -24.5, 600, 60],
  [-45.5, -23, 875, 70],
  [-49, -25.5, 600, 80],
  [-49, -20.5, 775, 90],
  [-49.5, -25, 600, 100],
];

guide(
  "a probability",
  "pressure-levels/era5-eda_2019-08-10_brazil_10-members_old-cds.nc",
  ["r", "wind_speed"],
  async ({ page, press, choose, enter, slide, legends, probe, scene, picture }) => {
    await press("Add slice");
    await choose("Variable", "r");
    await choose("Ensemble", "Probability above");
    await legends();
    const median = (await scene()).layers[0].threshold;
    await slide("Threshold", 0.3, 0.8);
    const { threshold } = (await scene()).layers[0];
    assert.ok(threshold > median && (await legends()).includes(`> ${threshold} %`), `${threshold}`);
    await enter("Threshold", 50);
    await enter("Position", 775);
    await enter("Bands of", 10);
    assert.match(await legends(), /^Probability: Relative humidity > 50 % · 775 hPa%0.*100From 10 members/);
    assert.doesNotMatch(await page.locator(".source").innerText(), /Member/);
    for (const [lon, lat, pressure_hpa, percent] of HUMID_PERCENT) {
      near(await probe(0, { lon, lat, pressure_hpa }), percent, 0.05);
    }
    await picture("probability");
  },
);

guide(
  "cloud, and the difference of two runs",
  "pressure-levels/gfs_2011-01-15_global_complex.grib2",
  ["t", "r", "prmsl"],
  async ({ file, control, zoomTo, press, choose, enter, unfold, legends, probe, picture }) => {
    await press("Cloud and icing");
    await press("Add contours");
    await choose("Variable", "prmsl");
    await zoomTo([0.4, 0.34], [0.56, 0.43]);
    assert.match(await legends(), /Where: Temperature −20 to 0 °C.*Sea-level pressureEvery 4 hPa/);
    assert.equal(await control("slider", "Level of the horizontal section").count(), 0);
    // As ecCodes reads it.
    near(await probe(2, { lon: 10, lat: 50, pressure_hpa: 1000 }), 102382, 2);
    await picture("cloud");

    const copy = join(scratch, "perturbed.grib2");
    execFileSync("grib_set", [
      "-S",
      "-w",
      "shortName=t,typeOfLevel=isobaricInhPa",
      "-s",
      "scaleValuesBy=0.8,offsetValuesBy=52",
      file,
      copy,
    ]);
    await unfold("Other datasets");
    await enter("URL of a dataset", `${await portal(await served(copy, "perturbed", ["t"]))}data/`);
    await press("Add the difference from this dataset");
    for (let n = 0; n < 2; n++) await press("Remove layer");
    assert.match(await legends(), /Temperature difference · 500 hPa.*Minus NCEP/);
    const [own, other] = [file, copy].map((path) =>
      Number(execFileSync("grib_get", ["-F", "%.4f", "-w", "shortName=t,level=500", "-l", "50,10,1", path])),
    );
    assert.ok(own - other < -1, `${own} and ${other}`);
    near(await probe(1, { lon: 10, lat: 50, pressure_hpa: 500 }), own - other, 0.01);
    await picture("difference");
  },
);

const AIR =
  "t u v tp wind_speed geopotential_height dew_point relative_humidity potential_temperature potential_vorticity".split(
    " ",
  );
const EUROPE = { lon: -8, lat: 50, distance_km: 7500 };

/** What the guides' pictures start from. */
const set = (page, members) =>
  page.evaluate((members) => (viewer.scene = { ...viewer.scene, ...members }), members);

guide(
  "air in motion",
  JOACHIM,
  AIR,
  async ({ page, press, enter, click, control, legends, scene, picture }) => {
    await set(page, {
      camera: EUROPE,
      layers: [{ type: "slice", variable: "wind_speed", axis: "level", at: 300, palette: "blues" }],
    });
    await press("Add streamlines");
    assert.match(await legends(), /Streamlines300 hPa/);
    await page.locator("canvas.particles").waitFor();
    await picture("streamlines");

    await press("Warm conveyor belt");
    const [, rising] = /42 h from .* (\d+) of \d+ rise by 450 hPa · On isentropes with the heat/.exec(
      await legends(),
    );
    assert.ok(rising > 20 && rising < 800, rising);
    await set(page, {
      time: "2011-12-16T00:00",
      camera: { lon: -22, lat: 46, distance_km: 13000, pitch: 38 },
    });
    await picture("conveyor");

    await set(page, { layers: [] });
    await press("Add trajectories");
    await press("Start at a click");
    await click(0.4, 0.6);
    await page.waitForFunction(() => viewer.scene.layers[0].seeds.points);
    await press("Done");
    await enter("Hours", -12);
    assert.match(await legends(), /12 h back from Fri 16 Dec 2011, 00:00 UTC · On isentropes, since/);
    assert.equal((await scene()).layers[0].seeds.points.length, 5);
    assert.equal(await control("combobox", "Start from").inputValue(), "points");
  },
);

guide(
  "formulas",
  JOACHIM,
  AIR,
  async ({ page, press, choose, enter, openCard, legends, probe, scene, picture }) => {
    await set(page, { time: "2011-12-16T00:00", camera: { ...EUROPE, distance_km: 6000 } });
    await press("850 hPa");
    await openCard("Temperature");
    await choose("Variable", { label: "Temperature advection" });
    assert.match(await legends(), /Temperature advection · 850 hPaK\/h/);
    await picture("advection");

    await choose("Variable", { label: "A formula…" });
    await enter("Formula", "= temperature - wind_speed");
    assert.match(await legends(), /not valid at character 15: the units differ: K and m s-1/);
    await enter("Formula", "potential_temperature[320 K]");
    near(await probe(0, { lon: 3, lat: 51, pressure_hpa: 500 }), 320, 0.01);
    await enter("Formula", "= min(potential_vorticity[320 K], 8)");
    await page.evaluate(() => (viewer.scene = { ...viewer.scene, layers: viewer.scene.layers.slice(0, 1) }));
    await set(page, { camera: { ...(await scene()).camera, lon: -15, distance_km: 10000 } });
    assert.match(await legends(), /potential_vorticity\[320 K\], 8\)PVU/);
    await picture("isentrope");
  },
);

guide(
  "a route briefing, and a meteogram",
  JOACHIM,
  AIR,
  async ({ page, press, enter, unfold, choose, control, legends, scene, picture }) => {
    await unfold("Route briefing");
    await enter("Route", "CYQX XXXX");
    await page.getByText("“XXXX” is no known airport").waitFor();
    await page.getByLabel("Departs, UTC").fill("2011-12-15T21:00");
    await enter("Route", "CYQX 52N30W eddf");
    await control("region", "Vertical section").waitFor();
    assert.match(
      await legends(),
      /Icing index.*Turbulence.*Temperature.*Headwind.*tropopause.*En route.*no official product/,
    );
    const { path, flight } = await scene();
    assert.deepEqual(path.flat().map(Math.round), [-55, 49, -30, 52, 9, 50]);
    assert.deepEqual(flight, { departure: "2011-12-15T21:00:00Z", speed_kt: 480, flight_level: 350 });
    await unfold("Route briefing", false);
    await picture("briefing");

    await press("Close: Vertical section");
    assert.equal((await scene()).flight, undefined);
    await set(page, { camera: EUROPE, units: {}, sounding: { lon: 2, lat: 48 } });
    if (PICTURES) await press("850 hPa");
    await press("All times");
    const chart = control("slider", "Time of the meteogram");
    await page.locator(".series:not([aria-busy])").waitFor();
    for (let steps = 0; steps < 4; steps++) await chart.press("ArrowRight");
    await page.waitForFunction(() => viewer.scene.time === "2011-12-16T00:00:00Z");
    await page.locator('.series canvas[aria-valuenow="4"]').waitFor();
    // ecCodes gives these at that grid point.
    assert.match(
      await chart.getAttribute("aria-valuetext"),
      /Temperature · 850 hPa: 2\.1 °C.*precipitation: 7\.3 mm/,
    );
    await picture("meteogram");
    await choose("What is shown through time", { label: "Relative humidity" });
    await page.locator('.series canvas[aria-valuetext*="Relative humidity (%)"]').waitFor();
    await picture("time-height");
  },
);

guide(
  "a sounding",
  "pressure-levels/gfs_2011-01-15_global_complex.grib2",
  "t u v gh dew_point prmsl prate".split(" "),
  async ({ page, press, control, picture }) => {
    await set(page, { camera: { lon: 130, lat: -15, distance_km: 7000 }, sounding: { lon: 130, lat: -15 } });
    if (PICTURES) await press("Surface");
    const row = async (name) =>
      (await page.getByRole("row", { name }).getByRole("cell").allTextContents()).map(Number);
    await page.getByRole("row", { name: "CAPE" }).waitFor();
    await control("radio", "ML: the mixed layer's parcel").check();
    // MetPy's, as in the command's tests.
    for (const [n, cape] of [1007, 521, 1007].entries()) near((await row("CAPE"))[n], cape, 0.05 * cape);
    assert.deepEqual(await row("Water"), [62]);
    await control("radio", "MU: the most unstable parcel").check();
    await picture("sounding");
  },
);

guide(
  "all members",
  "pressure-levels/era5-eda_2019-08-10_brazil_10-members_old-cds.nc",
  "t u v r wind_speed dew_point geopotential_height".split(" "),
  async ({ page, press, choose, enter, openCard, legends, picture }) => {
    await press("Spaghetti");
    assert.match(await legends(), /Geopotential height500 hPa.* dam · From 10 members/);
    await set(page, { sounding: { lon: -47.5, lat: -23 } });
    await press("All members");
    await page.locator(".profile:not([aria-busy]) .figures").waitFor();
    await press("All times");
    await page.locator(".series:not([aria-busy])").waitFor();
    await picture("plumes");
    await openCard("Geopotential height");
    await choose("Ensemble", "percentile");
    await enter("Percentile", 90);
    assert.match(await legends(), /Percentile 90/);
  },
);

guide(
  "supercells",
  "radar-polar/cfradial_KHTX_2009-04-10_supercells.nc.gz",
  "reflectivity dealiased_velocity azimuthal_shear composite_reflectivity echo_top vil".split(" "),
  async ({ page, press, unfold, enter, control, legends, scene, picture }) => {
    await show(page, { shadows: false });
    assert.match(await legends(), /^ReflectivitydBZ/);
    await picture("radar");

    await unfold("Storms");
    await enter("0 °C at", 3.2);
    await enter("−20 °C at", 6.1);
    const strongest = page.locator(".cells:not([aria-busy]) tbody tr").first();
    await strongest.filter({ hasNotText: "–" }).waitFor();
    const [town, dbz, , , hail, rotation] = await strongest.locator("th, td").allInnerTexts();
    // NumPy on the file's gates within 10 km of 86.86°W 35.39°N: 70 dBZ, and a MESH of 38.4 mm.
    assert.equal(town, "Lewisburg");
    near(Number(dbz), 70, 1.5);
    near(Number(hail), 38.4, 2);
    assert.ok(Number(rotation) > 10, rotation);
    await press("Hail size");
    assert.match(await legends(), /Hail size \(MESH\)mm.*0 °C at 3.2 km, −20 °C at 6.1 km/);
    await picture("hail");

    await press("Lewisburg");
    await press("Rotation");
    assert.match(await legends(), /Azimuthal shear6 ×10⁻³ s⁻¹.*Reflectivity40 dBZ/);
    assert.ok((await scene()).layers.every(({ clip }) => clip.lon[0] < -86.86 && clip.lon[1] > -86.86));
    await enter("Moves from", 245);
    await enter("Speed", 22);
    // By GeoNames, they lie 8.4 and 37.0 km along that course from the scan of 17:41:43.
    const towns = control("list", "Towns ahead, UTC");
    await towns.filter({ hasText: /Lewisburg17:48.*Shelbyville18:09/ }).waitFor();
    await towns.scrollIntoViewIfNeeded();
    await picture("rotation");
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() =>
      axe.run({ fromShadowDom: ["skybrick-viewer", ".page"] }),
    );
    assert.deepEqual(violations, []);

    await page.getByRole("application").focus();
    await page.keyboard.press("n");
    assert.match(await legends(), /Reflectivity · 0.5°.*Scanned 17:41:43.*Dealiased velocity · 0.5°/);
    await unfold("Storms", false);
    await page.locator('.card-title[aria-expanded="false"]', { hasText: "Dealiased velocity" }).click();
    await control("switch", "Storm-relative").click();
    assert.match(await legends(), /Storm-relative velocity · 0.5°.*Storm motion from 245° at 22 m\/s/);
    await picture("sweeps");
    await page.getByRole("application").focus();
    await page.keyboard.press("]");
    assert.match(await legends(), /Reflectivity · 0.9°.*Storm-relative velocity · 0.9°/);
    await page.keyboard.press("v");
    assert.match(await legends(), /Azimuthal shear/);
  },
);

guide(
  "notes on a chart",
  JOACHIM,
  "t u v wind_speed geopotential_height".split(" "),
  async ({ page, press, unfold, enter, click, legends, scene, picture }) => {
    const camera = { lon: 6, lat: 50, distance_km: 4500 };
    await show(page, { time: "2011-12-16T12:00:00Z", camera, layers: [] });
    await press("850 hPa");
    await legends();
    await unfold("Notes and story");
    const fronts = {
      "Cold front": [0.56, 0.44, 0.55, 0.57, 0.45, 0.7, 0.25, 0.82],
      "Warm front": [0.56, 0.44, 0.65, 0.42, 0.74, 0.48],
    };
    for (const [name, shares] of Object.entries(fronts)) {
      await press(name);
      for (let n = 0; n < shares.length; n += 2) await click(shares[n], shares[n + 1]);
      await press("Done");
    }
    await press("Text");
    await click(0.52, 0.37);
    await enter("Text 3", "Joachim");
    await enter("Caption", "Joachim crosses Germany, with mild air ahead of its cold front.");
    await page.locator(".labels").getByText("Joachim").waitFor();
    assert.deepEqual(
      (await scene()).notes.map(({ points }) => points.length),
      [4, 3, 1],
    );
    await picture("notes");
  },
);
