// The element as a guest on somebody else's page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, portal, STRICT_POLICY, serveDemo, settledScene, show, survey } from "./harness.js";

const demo = await serveDemo();
const SCRIPT = '<script type="module" src="skybrick.js"></script>';
const VIEWER = '<skybrick-viewer src="data/"></skybrick-viewer>';
/** Quick to draw in software. */
const SLICE = { layers: [{ type: "slice" }] };
const PAGES = { one: SCRIPT + VIEWER, two: SCRIPT + VIEWER + VIEWER };
const site = await portal(demo, PAGES, { "content-security-policy": STRICT_POLICY });

test("under a strict policy, at a sub-path", async (t) => {
  const page = await open(t, `${site}one`);
  await show(page, SLICE);
  assert.ok((await survey(page)).length > 0);
  assert.ok(page.workers().length > 0);

  await t.test("it takes neither the page's URL nor its scrolling", async () => {
    const { camera } = await settledScene(page);
    await page.evaluate(() => {
      document.body.style.height = "200vh";
      viewer.scene = { ...viewer.scene, shadows: false };
    });
    await page.mouse.move(150, 120);
    await page.mouse.wheel(0, 50);
    await page.waitForFunction(() => scrollY > 0);
    assert.deepEqual((await settledScene(page)).camera, camera);
    assert.equal(page.url(), `${site}one`);
  });

  await t.test("removal frees the GPU's memory, and the scene returns with the element", async () => {
    const scene = await settledScene(page);
    const outcome = await page.evaluate(async () => {
      const element = viewer;
      const open = failureOf(element.redraw());
      await null;
      element.remove();
      // The canvas's own textures are not counted: the browser makes those.
      const left = gpu.textures.size;
      document.body.append(element);
      element.remove();
      document.body.append(element);
      await element.ready;
      return { open: await open, left, devices: gpu.devices.length };
    });
    assert.deepEqual(outcome, { open: "closed", left: 0, devices: 1 });
    assert.deepEqual(await settledScene(page), scene);
    assert.ok((await survey(page)).length > 0);
  });

  await t.test("settled waits for a new size", async () => {
    const width = await page.evaluate(async () => {
      viewer.style.width = "300px";
      await viewer.settled();
      return viewer.shadowRoot.querySelector("canvas").width / devicePixelRatio;
    });
    assert.equal(Math.round(width), 300);
  });

  await t.test("out of sight it draws only for a promise", async () => {
    const frames = await page.evaluate(async () => {
      const someFrames = async () => {
        for (let n = 0; n < 20; n++) await new Promise(requestAnimationFrame);
      };
      viewer.hidden = true;
      await someFrames();
      const before = gpu.frames;
      viewer.scene = { ...viewer.scene, shadows: true };
      await someFrames();
      const unasked = gpu.frames - before;
      window.requestAnimationFrame = () => 1;
      await viewer.settled();
      return { unasked, asked: gpu.frames > before };
    });
    assert.deepEqual(frames, { unasked: 0, asked: true });
  });
});

test("a link opens the host's page, and restores the viewer that made it", async (t) => {
  const scenes = (page) =>
    page
      .locator("skybrick-viewer")
      .evaluateAll((all) => Promise.all(all.map((one) => one.ready.then(() => one.scene))));
  const page = await open(t, `${site}two`);
  const link = await page
    .locator("skybrick-viewer")
    .last()
    .evaluate(async (second) => {
      second.scene = { camera: { heading: 90 }, layers: [{ type: "slice" }] };
      await second.ready;
      return second.link();
    });
  assert.ok(link.startsWith(`${site}two#`));
  const made = await scenes(page);
  assert.notDeepEqual(made[0], made[1]);
  assert.equal(await page.evaluate(() => gpu.devices.length), 1);
  assert.deepEqual(await scenes(await open(t, link)), made);
});

test("the viewer and the data may be on another origin", async (t) => {
  const other = await portal(demo);
  const host = await portal(demo, { far: (SCRIPT + VIEWER).replaceAll('src="', `src="${other}`) });
  const page = await open(t, `${host}far`);
  await show(page, SLICE);
  assert.ok((await survey(page)).length > 0);
  assert.ok(page.workers().length > 0);
});
