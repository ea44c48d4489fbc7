// The element's members, on the demo.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import {
  cachedDatasets,
  difference,
  inEngine,
  loseDevice,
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

const demo = await serveDemo();
const [folder] = cachedDatasets();
const SCENE = {
  shadows: false,
  vertical: { range: [900, 150] },
  camera: { heading: 30, pitch: 55 },
  layers: [
    { type: "isosurface", variable: "wind_speed", value: 35, color: "#e69632", opacity: 0.6 },
    { type: "slice", variable: "temperature", axis: "level", at: 700 },
  ],
};

/** The canvas alone. */
async function picture(page) {
  await page.evaluate(() => viewer.setAttribute("hide", "all") ?? viewer.settled());
  return page.screenshot();
}

test("the demo opens on its storm, and a link outranks that", async (t) => {
  // In software, drawing it would take long.
  const firstScene = (page) =>
    page.evaluate(async () => {
      await viewer.ready;
      const { scene } = viewer;
      viewer.scene = { layers: [] };
      return scene;
    });
  const page = await open(t, demo);
  const { time, layers } = await firstScene(page);
  const { times, variables } = await (await fetch(`${demo}data/skybrick.json`)).json();
  const shown = variables.map(({ name }) => name).filter((name) => layers.some((l) => l.variable === name));
  assert.ok(times.indexOf(time) > 0, time);
  assert.deepEqual(shown.sort(), ["2t", "prmsl", "r", "refd", "wind_speed"]);
  const linked = await open(t, await page.evaluate(() => viewer.link()));
  assert.deepEqual((await firstScene(linked)).layers, []);
});

test("the members", async (t) => {
  const page = await open(t, demo, { permissions: ["clipboard-read", "clipboard-write"] });
  const scene = await show(page, SCENE);

  await t.test("a scene set at once is kept, and takes its defaults", () => {
    assert.deepEqual(scene.layers[0], { ...SCENE.layers[0], lit: true });
    assert.deepEqual([scene.vertical.range, scene.camera.pitch], [[900, 150], 55]);
    assert.ok(scene.time && scene.camera.distance_km > 0 && scene.vertical.exaggeration > 0);
  });

  await t.test("an invalid scene throws and changes nothing", async () => {
    for (const bad of [
      { layers: [{ type: "cube" }] },
      { camera: { pitch: 91 } },
      { version: 2 },
      null,
      "x",
    ]) {
      const set = (bad) => failureOf((async () => (viewer.scene = bad))());
      assert.equal(await page.evaluate(set, bad), "bad_scene");
    }
    assert.deepEqual(await settledScene(page), scene);
  });

  await t.test("probe and pick say where there is nothing", async () => {
    const answers = await page.evaluate(
      async ({ lon, lat }) => [
        await viewer.probe("wind_speed", { lon, lat, pressure_hpa: 1200 }),
        await failureOf(viewer.probe("rainbow", { lon, lat, pressure_hpa: 500 })),
        await failureOf(viewer.probe("wind_speed", { lon })),
        await viewer.pick(1, 1),
        await viewer.pick(-5, 1e6),
      ],
      scene.camera,
    );
    assert.deepEqual(answers, [Number.NaN, "unknown_variable", "bad_place", null, null]);
  });

  await t.test("nothing is drawn at rest; redraw draws one frame, and settling smooths it", async () => {
    const frames = await page.evaluate(async () => {
      const framesOf = async (action) => {
        const before = frameCount;
        await action();
        for (let n = 0; n < 10; n++) await new Promise(requestAnimationFrame);
        return frameCount - before;
      };
      const [moving, settled] = [() => viewer.redraw({ quality: "moving" }), () => viewer.settled()];
      const turned = (quality, by) => () => {
        const { camera } = viewer.scene;
        viewer.scene = { ...viewer.scene, camera: { ...camera, heading: camera.heading + by } };
        return viewer.redraw({ quality });
      };
      const counts = [];
      const turns = [turned("moving", 2), turned("full", -2), settled];
      for (const action of [() => {}, () => viewer.redraw(), settled, moving, moving, settled, ...turns])
        counts.push(await framesOf(action));
      return [...counts, await viewer.redraw({ quality: "best" }).catch(({ name }) => name)];
    });
    assert.deepEqual(frames, [0, 1, 1, 1, 1, 2, 1, 1, 1, "TypeError"]);
  });

  await t.test("hovering reads the value out", async () => {
    const hit = (await survey(page)).find(({ layer }) => layer === 1);
    await page.locator(".overlay").evaluate((node) => (node.hidden = true));
    await page.mouse.move(hit.x, hit.y);
    const readout = await page.getByRole("tooltip").innerText();
    assert.match(readout, /700 hPa/);
    assert.ok(Math.abs(readout.match(/([\d.]+) K/)[1] - hit.exact) < 0.1, readout);
    await page.mouse.move(1, 1);
    await page.getByRole("tooltip").waitFor({ state: "hidden" });
    await page.locator(".overlay").evaluate((node) => (node.hidden = false));
  });

  await t.test("two fingers zoom", async () => {
    const session = await page.context().newCDPSession(page);
    const touch = (type, ...xs) =>
      session.send("Input.dispatchTouchEvent", { type, touchPoints: xs.map((x, id) => ({ id, x, y: 240 })) });
    await touch("touchStart", 160, 260);
    await touch("touchMove", 110, 310);
    await touch("touchEnd");
    const isHalved = (before) => Math.abs(viewer.scene.camera.distance_km / before - 0.5) < 0.01;
    await page.waitForFunction(isHalved, scene.camera.distance_km);
    assert.deepEqual(await show(page, scene), scene);
  });

  await t.test("the link is in the address bar and the clipboard, and restores the scene", async (t) => {
    await page.getByRole("button", { name: "Share" }).click();
    await page.getByText("Link copied").waitFor();
    const link = await page.evaluate(() => navigator.clipboard.readText());
    await page.waitForURL(link);
    assert.ok(link.length < 500);
    assert.deepEqual(await settledScene(await open(t, link)), scene);

    await show(page, { layers: [] });
    await page.waitForURL((url) => url.href !== link);
    await page.goto(link);
    await page.waitForFunction(() => viewer.scene.layers.length);
    assert.deepEqual(await settledScene(page), scene);
  });

  await t.test("a layer without data says so, and the others are drawn", async () => {
    await show(page, { ...SCENE, layers: [{ type: "volume", variable: "<b>rainbow" }, SCENE.layers[1]] });
    assert.match(await page.locator(".legend .problem").innerText(), /<b>rainbow/);
    assert.ok((await survey(page, 3)).length > 0);
  });

  await t.test("the scene comes back by itself after the device is lost", async () => {
    await show(page, scene);
    const before = await picture(page);
    await inEngine(page, () => (haste = 10));
    await loseDevice(page);
    assert.deepEqual(await settledScene(page), scene);
    await page.getByText("drawn again").waitFor({ state: "detached" });
    assert.ok((await difference(page, before, await picture(page))) < 0.1);
  });

  await t.test("the dark theme reaches the picture", async () => {
    const light = await picture(page);
    await page.evaluate(() => viewer.setAttribute("theme", "dark") ?? viewer.settled());
    assert.ok((await difference(page, light, await picture(page))) > 50);
  });
});

const ENSEMBLE = realFile("pressure-levels/era5-eda_2019-08-10_brazil_10-members_old-cds.nc");

test("a member can be chosen", { skip: !ENSEMBLE && "../shared is absent" }, async (t) => {
  const page = await open(t, await serve("view", "--no-open", ENSEMBLE));
  await settledScene(page);
  await page.locator(".panel > summary").click();
  await page.getByRole("combobox", { name: "Member" }).selectOption("7");
  assert.equal((await settledScene(page)).member, 7);
  assert.match(await page.locator(".source").innerText(), /Member 7/);
});

test("the browser's picture is that of skybrick render", async (t) => {
  const file = join(scratch, "native.png");
  const page = await open(t, demo, { viewport: { width: 240, height: 160 }, deviceScaleFactor: 1 });
  await show(page, {
    ...SCENE,
    shadows: true,
    layers: [...SCENE.layers, { type: "volume", variable: "wind_speed" }],
  });
  const link = await page.evaluate(() => viewer.link());
  skybrick("render", folder, "--scene", link, "--size", "240x160", "--no-text", "-o", file);
  const mean = await difference(page, file, await picture(page));
  assert.ok(mean < 1, `the channels differ by ${mean} on average`);
});
