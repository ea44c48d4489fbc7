// The page around the picture: units, cuts, palettes, undo, keys, export, hiding, theming, languages, access.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { drag, handsOn } from "./hands.js";
import { open, portal, STRICT_POLICY, serveDemo, show } from "./harness.js";

const demo = await serveDemo();
const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
const WIDE = { viewport: { width: 1100, height: 700 }, deviceScaleFactor: 0.15 };
const PHONE = { viewport: { width: 360, height: 640 }, deviceScaleFactor: 0.25, hasTouch: true };
/** Cheap to draw in software. */
const SLICE = {
  type: "slice",
  variable: "t",
  axis: "level",
  at: 500,
  palette: "greys",
  range: [233.15, 273.15],
};
const SCENE = { shadows: false, layers: [SLICE] };

async function assertAccessible(page) {
  const violations = await page.evaluate(`${AXE}; axe.run(viewer).then((result) => result.violations)`);
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`),
    [],
  );
}

test("the workbench", async (t) => {
  const url = await portal(demo, {}, { "content-security-policy": STRICT_POLICY });
  const page = await open(t, `${url}index.html`, WIDE);
  const { control, press, choose, enter, slide, flip, unfold, legends, scene } = handsOn(page);
  const layer = async (index = 0) => (await scene()).layers[index];
  const field = (name) => control("spinbutton", name).inputValue();
  const canvas = page.getByRole("application", { name: "3-D view" });
  await show(page, SCENE);

  await t.test("fields and legends show the chosen units, and the scene keeps its own", async () => {
    await unfold("Units");
    for (const unit of ["°C", "FL", "kt"]) await press(unit);
    // ICAO's table has 500 hPa at 18,289 ft, and 34,000 ft at 249.99 hPa.
    assert.match(await legends(), /^Temperature · FL183°C−40−30−20−100$/);
    assert.deepEqual([await field("Position"), await field("Lowest value")], ["182.9", "-40"]);
    await enter("Position", 340);
    await enter("Lowest value", -60);
    await enter("Bands of", 5);
    const { at, range, interval } = await layer();
    assert.ok(Math.abs(at - 249.99) < 0.01, `${at}`);
    assert.deepEqual([range, interval], [[213.15, 273.15], 5]);
  });

  await t.test("a drag is one step to undo", async () => {
    const before = await scene();
    await slide("Position", 0.2, 0.5);
    const slid = await scene();
    await drag(canvas, [0.5, 0.5], [0.55, 0.6]);
    assert.notDeepEqual((await scene()).camera, slid.camera);
    await page.keyboard.press("Control+z");
    assert.deepEqual(await scene(), slid);
    await press("Undo");
    assert.deepEqual(await scene(), before);
    await page.keyboard.press("Control+Shift+Z");
    assert.deepEqual(await scene(), slid);
    await page.keyboard.press("1");
    assert.equal((await layer()).hidden, true);
    await page.locator('[aria-label="Redo"][aria-disabled="true"]').waitFor();
    await page.keyboard.press("1");
  });

  await t.test("a range of values is open at the end that is left alone", async () => {
    await unfold("More");
    await enter("Values, from", -30);
    assert.deepEqual((await layer()).filter, [243.15, 1e20]);
    assert.match(await legends(), /≥ −30 °C/);
    await enter("Values, from", "");
    assert.equal((await layer()).filter, undefined);
  });

  await t.test("cuts open towards the camera, on all layers or on one", async () => {
    const { camera } = await show(page, {
      ...SCENE,
      camera: { heading: 30 },
      layers: [SLICE, { ...SLICE, hidden: true }],
    });
    await press("Plane");
    await enter("Tilt", 20);
    const { plane } = (await layer()).clip;
    assert.deepEqual(
      [plane.facing, plane.tilt, (await layer(1)).clip],
      [Math.round(camera.heading + 180), 20, { plane }],
    );
    await flip("Cut all layers");
    await press("Plane");
    await press("Box");
    await flip("Cut all layers");
    await enter("Latitude, to", 45);
    const { lon, lat } = (await layer()).clip;
    assert.ok(lon[0] < -100 && lon[1] > -100 && lat[1] === 45, `${lon} ${lat}`);
    assert.equal((await layer(1)).clip, undefined);
    await assertAccessible(page);
  });

  await t.test("palettes come from the host and from GR files", async () => {
    const brand = [
      [240, "#000000"],
      [270, "#ff0000"],
    ];
    await page.evaluate((brand) => (viewer.palettes = { brand }), brand);
    await choose("Palette", "brand");
    assert.deepEqual([(await layer()).palette, (await layer()).range], [brand, undefined]);
    const importPal = async (text) => {
      const choosing = page.waitForEvent("filechooser");
      await control("combobox", "Palette").focus();
      await page.keyboard.press("End");
      await (await choosing).setFiles({
        name: "a.pal",
        mimeType: "text/plain",
        buffer: Buffer.from(text, "utf16le"),
      });
    };
    await importPal("\ufeffColor: 230 0 0 255\r\nColor: 260 0 255 0\r\n");
    await page.waitForFunction(() => viewer.scene.layers[0].palette[0][1] === "#0000ff");
    await importPal("\ufeffColor: 230 blue\r\n");
    await page.getByText(/The palette cannot be read.*line 1/).waitFor();
  });

  await t.test("a dataset that cannot be read says so, and can be removed", async () => {
    await unfold("Other datasets");
    await enter("URL of a dataset", "nowhere/");
    await page.locator(".fold .problem", { hasText: "skybrick.json" }).waitFor();
    await press("Remove the dataset and its layers");
    assert.equal((await scene()).datasets, undefined);
  });

  await t.test("a double click zooms to what is under it", async () => {
    const before = (await show(page, SCENE)).camera;
    const hit = await page.evaluate(() => viewer.pick(400, 380));
    await page.mouse.dblclick(400, 380);
    await page.waitForFunction(
      (distance) => viewer.scene.camera.distance_km < distance / 2,
      before.distance_km,
    );
    const { lon, lat, level } = (await scene()).camera;
    assert.ok(Math.hypot(lon - hit.lon, lat - hit.lat) < 0.001 && level === 500, `${[lon, lat, level]}`);
  });

  await t.test("the PNG has the title and the legend, though the page hides them", async () => {
    await show(page, {
      map: false,
      shadows: false,
      layers: [
        {
          ...SLICE,
          palette: [
            [0, "#00ff00"],
            [1, "#00ff00"],
          ],
          filter: [0, 1],
        },
      ],
    });
    await page.evaluate(() => viewer.setAttribute("hide", "title legends"));
    const saving = page.waitForEvent("download");
    await page.keyboard.press("e");
    const download = await saving;
    assert.match(download.suggestedFilename(), /^[\w-]+T\d{4}\.png$/);
    const [title, legend, rest] = await page.evaluate(
      async (png) => {
        const image = await createImageBitmap(new Blob([new Uint8Array(png)]));
        const pen = new OffscreenCanvas(100, 100).getContext("2d");
        pen.drawImage(image, 0, 0, 100, 100);
        const leastRed = (...box) => Math.min(...pen.getImageData(...box).data.filter((_, n) => n % 4 === 0));
        return [leastRed(0, 0, 35, 10), leastRed(72, 85, 28, 15), leastRed(0, 20, 100, 55)];
      },
      [...readFileSync(await download.path())],
    );
    assert.ok(title < 200 && legend < 150 && rest > 240, `${[title, legend, rest]}`);
  });

  await t.test("hidden controls take their keys with them", async () => {
    await page.evaluate(() => viewer.setAttribute("hide", "timeline, Undo"));
    await control("button", "Undo").waitFor({ state: "hidden" });
    const before = await scene();
    for (const key of [".", "Control+z", "?"]) await page.keyboard.press(key);
    assert.deepEqual(await scene(), before);
    const help = await control("dialog", "Keys and gestures").innerText();
    assert.ok(/Reset view\s+R/.test(help) && !/Undo|Later/.test(help), help);
    await assertAccessible(page);
    await page.keyboard.press("Escape");
    await page.evaluate(() => viewer.setAttribute("hide", "all"));
    await control("button", "Reset view").waitFor({ state: "hidden" });
    assert.equal(await page.locator(".page").innerText(), "");
    await page.evaluate(() => viewer.removeAttribute("hide"));
    await control("button", "Undo").waitFor();
    await page.keyboard.press(".");
    assert.ok((await scene()).time > before.time);
  });

  await t.test("a link pins the time or follows the latest", async () => {
    // The run of a time is known only once that has loaded.
    await page.evaluate(() => viewer.settled());
    await press("Share");
    const pinned = await control("textbox", "Link").inputValue();
    await press("The latest");
    const links = await page.evaluate(() => [viewer.link(), viewer.link({ latest: true })]);
    assert.deepEqual([pinned, await control("textbox", "Link").inputValue()], links);
    assert.notEqual(links[0], links[1]);
    await page.keyboard.press("Escape");
  });

  await t.test("every kind of card is accessible, also in the dark", async () => {
    const where = { variable: "t", range: [250, 260] };
    const members = { variable: "t", hidden: true, color_by: "altitude", normals: {}, where };
    const types = ["isosurface", "volume", "contours", "barbs"];
    await page.evaluate(() => viewer.setAttribute("theme", "dark"));
    await show(page, { shadows: false, layers: types.map((type) => ({ type, ...members })) });
    await unfold("View");
    for (const index of types.keys()) {
      if (index) await page.locator(".card-title").nth(index).click();
      if (index < 3) await unfold("More");
      await assertAccessible(page);
    }
  });

  await t.test("storm presets find the eye, and put a hail core against the model's −20 °C", async () => {
    await show(page, { shadows: false, layers: [] });
    assert.equal(await control("button", "Tropopause").count(), 0);
    // Each is undone before it is drawn, which would take seconds.
    const layersOf = (name) =>
      control("button", name).evaluate(async (button) => {
        button.click();
        while (!viewer.scene.layers.length) await new Promise((resume) => setTimeout(resume));
        const { layers } = viewer.scene;
        viewer.scene = { shadows: false, layers: [] };
        return layers;
      });
    // The demo's formula puts the eye there.
    const { lon, lat } = (await layersOf("Tropical cyclone"))[0].clip.quadrant;
    assert.ok(Math.hypot(lon + 89.55, lat - 26.6) < 0.04, `${lon} ${lat}`);
    const hail = (await layersOf("Hail core")).map(({ variable, value }) => `${variable} ${value}`);
    assert.deepEqual(hail, ["reflectivity 50", "reflectivity 60", "temperature 253.15"]);
    const echo = { type: "slice", variable: "reflectivity" };
    await show(page, { ...SCENE, vertical: { axis: "pressure" }, layers: [echo] });
    assert.match(await legends(), /dBZ.*No data.*related by the model's geopotential/);
  });

  await t.test("CSS variables theme it", async () => {
    await page.evaluate(() => viewer.style.setProperty("--skybrick-accent", "rgb(1, 2, 3)"));
    assert.equal(
      await control("button", "Play").evaluate((node) => getComputedStyle(node).backgroundColor),
      "rgb(1, 2, 3)",
    );
  });
});

test("on a phone, in Chinese, within a page that scrolls", async (t) => {
  const element = '<skybrick-viewer src="data/" lang="zh-CN" style="height: 600px"></skybrick-viewer>';
  const html = `<body style="margin: 0 0 2000px"><script type="module" src="skybrick.js"></script>${element}`;
  const page = await open(t, `${await portal(demo, { "a.html": html })}a.html`, PHONE);
  await page.evaluate(() => customElements.whenDefined("skybrick-viewer"));
  const { camera } = await show(page, SCENE);
  const { control, scene } = handsOn(page);

  await page.locator(".panel > summary").tap();
  await control("combobox", "变量").waitFor();
  const words = (await page.locator(".side, .tools").allInnerTexts())
    .join()
    .match(/\b(Add|Layers|Slice|More|View)\b/g);
  assert.equal(words, null);
  const outside = await page
    .locator(":is(.tools, .panel, .timeline) :is(button, input, select):visible")
    .evaluateAll((nodes) => nodes.filter((node) => node.getBoundingClientRect().right > innerWidth).length);
  assert.equal(outside, 0);
  await assertAccessible(page);

  const session = await page.context().newCDPSession(page);
  const touch = (type, ...ys) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: ys.map((y) => ({ x: 60, y })) });
  await touch("touchStart", 260);
  for (const y of [252, 230, 200, 160]) await touch("touchMove", y);
  await touch("touchEnd");
  await page.waitForFunction(() => scrollY > 0);
  assert.deepEqual((await scene()).camera, camera);
});
