// The element as a guest on somebody else's page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { forecast } from "./forecasts.js";
import {
  inEngine,
  open,
  portal,
  STRICT_POLICY,
  serve,
  settledScene,
  show,
  survey,
  untilInEngine,
} from "./harness.js";

const served = await serve("serve", forecast("00z", 0, [0, 6]));
const SCRIPT = '<script type="module" src="skybrick.js"></script>';
const VIEWER = '<skybrick-viewer src="data/"></skybrick-viewer>';
/** Quick to draw in software. */
const SLICE = { layers: [{ type: "slice" }] };
const PAGES = { one: SCRIPT + VIEWER, two: SCRIPT + VIEWER + VIEWER, none: SCRIPT };
const site = await portal(served, PAGES, { "content-security-policy": STRICT_POLICY });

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
    const open = await page.evaluate(async () => {
      window.element = viewer;
      const open = failureOf(element.redraw());
      await null;
      element.remove();
      return open;
    });
    assert.equal(open, "closed");
    // The canvas's own textures are not counted: the browser makes those.
    await untilInEngine(page, () => !gpu.textures.size);
    await page.evaluate(() => {
      document.body.append(element);
      element.remove();
      document.body.append(element);
      return element.ready;
    });
    assert.equal(await inEngine(page, () => gpu.devices.length), 1);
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
      const before = frameCount;
      viewer.scene = { ...viewer.scene, shadows: true };
      await someFrames();
      const unasked = frameCount - before;
      window.requestAnimationFrame = () => 1;
      await viewer.settled();
      return { unasked, asked: frameCount > before };
    });
    assert.deepEqual(frames, { unasked: 0, asked: true });
  });
});

/** Runs in each thread. Each viewer is told its share by a command. */
async function watchShares() {
  const { Core } = await import(new URL("skybrick-viewer.js", location.href));
  const { send } = Core.prototype;
  self.shares = new Map();
  Core.prototype.send = function (command) {
    const mb = JSON.parse(command).set_memory_mb;
    if (mb !== undefined) shares.set(this, mb);
    send.call(this, command);
  };
}

test("twelve viewers", async (t) => {
  const page = await open(t, `${site}none`, { inThreads: watchShares, deviceScaleFactor: 0.5 });
  const BUDGET_MB = 120;
  const mount = () =>
    page.evaluate(async (budget) => {
      window.all = Array.from({ length: 12 }, () => document.createElement("skybrick-viewer"));
      for (const one of all) {
        Object.assign(one, { src: "data/", scene: { shadows: false, layers: [{ type: "slice" }] } });
        Object.assign(one.style, { display: "inline-block", width: "120px" });
        one.setAttribute("hide", "all");
        one.setAttribute("group", "wall");
        one.setAttribute("sync", "time");
      }
      all[5].setAttribute("memory-mb", budget);
      document.body.append(...all);
      await Promise.all(all.map((one) => one.settled()));
    }, BUDGET_MB);
  const heldMb = () =>
    inEngine(page, () => {
      const bytesOf = ({ format }) =>
        (format.match(/^(rgba|bgra|rg|r)(\d+)/)?.slice(1) ?? ["r", 32]).reduce(
          (channels, bits) => (channels.length * bits) / 8,
        );
      const sizes = [...gpu.textures].map(
        (texture) => texture.width * texture.height * texture.depthOrArrayLayers * bytesOf(texture),
      );
      return sizes.reduce((sum, size) => sum + size, 0) / 2 ** 20;
    });
  await mount();

  await t.test("share one device and one budget", async () => {
    assert.equal(await inEngine(page, () => gpu.devices.length), 1);
    assert.deepEqual(await inEngine(page, () => [...shares.values()]), Array(12).fill(BUDGET_MB / 12));
    assert.ok((await heldMb()) < BUDGET_MB);
    const hits = await page.evaluate(() => Promise.all(all.map((one) => one.pick(60, 37))));
    assert.ok(hits.every((hit) => hit.value === hits[0].value));
  });

  await t.test("those out of sight leave their share to the others, and keep in step", async () => {
    const before = await heldMb();
    await page.evaluate(() => all.slice(2).map((one) => (one.hidden = true)));
    await untilInEngine(page, `[...shares.values()].filter((mb) => mb === ${BUDGET_MB / 2}).length === 2`);
    assert.ok((await heldMb()) < before / 2);
    const scenes = await page.evaluate(async () => {
      all[0].scene = { ...all[0].scene, time: (await all[0].times())[1], camera: { heading: 90 } };
      await all[0].settled();
      all[11].hidden = false;
      await all[11].settled();
      return [all[0].scene, all[11].scene, await all[11].pick(60, 37)];
    });
    assert.equal(scenes[1].time, "2024-01-01T06:00:00Z");
    assert.notDeepEqual(scenes[0].camera, scenes[1].camera);
    assert.equal(scenes[2].layer, 0);
  });

  await t.test("a link opens the host's page, and restores the viewer that made it", async (t) => {
    const [link, scene] = await page.evaluate(async () => {
      all[1].scene = { camera: { heading: 45 }, layers: [] };
      await all[1].settled();
      return [all[1].link(), all[1].scene];
    });
    assert.ok(link.startsWith(`${site}none#`));
    const other = await open(t, link.replace("none#", "two#"), {
      before: (page) => page.addInitScript(() => (window.requestAnimationFrame = () => 1)),
    });
    const scenes = await other
      .locator("skybrick-viewer")
      .evaluateAll((all) => Promise.all(all.map((one) => one.ready.then(() => one.scene))));
    assert.notDeepEqual(scenes[0], scene);
    assert.deepEqual(scenes[1], scene);
  });

  await t.test("removing them frees all", async () => {
    await page.evaluate(() => document.body.replaceChildren());
    await untilInEngine(page, () => !gpu.textures.size);
  });
});

test("the viewer and the data may be on another origin", async (t) => {
  const other = await portal(served);
  const host = await portal(served, { far: (SCRIPT + VIEWER).replaceAll('src="', `src="${other}`) });
  const page = await open(t, `${host}far`);
  await show(page, SLICE);
  assert.ok((await survey(page)).length > 0);
  assert.ok(page.workers().length > 0);
});
