// Browsers without WebGPU: the same pictures on WebGL2, and a poster without that too.

import assert from "node:assert/strict";
import { test } from "node:test";
import { difference, inEngine, open, portal, STRICT_POLICY, serve, settledScene, survey } from "./harness.js";
import { LAYERS } from "./pictures.js";

const demo = await serve("view", "--no-open", "--bbox=-112,36,-92,50");
const SCRIPT = '<script type="module" src="skybrick.js"></script>';
const site = await portal(
  demo,
  {
    "one.html": `${SCRIPT}<skybrick-viewer src="data/" hide="all" fill-window></skybrick-viewer>`,
    "poster.html": `${SCRIPT}<skybrick-viewer src="data/" poster="icon.svg"></skybrick-viewer>`,
    "none.html": SCRIPT,
  },
  { "content-security-policy": STRICT_POLICY },
);

/** Runs in each thread. */
function withoutAdapter() {
  GPU.prototype.requestAdapter = async () => null;
  const { getContext } = OffscreenCanvas.prototype;
  const contexts = new Set();
  self.liveContexts = () => [...contexts].filter((context) => !context.isContextLost());
  OffscreenCanvas.prototype.getContext = function (kind, options) {
    const context = getContext.call(this, kind, options);
    if (kind === "webgl2") contexts.add(context);
    return context;
  };
}

/** Opens a page with a scene, and lists the modules that it fetches. */
async function visit(t, url, scene, before) {
  const modules = [];
  const page = await open(t, url, {
    async before(page) {
      page.on("request", (request) => modules.push(...(request.url().match(/\w+(?=_bg\.wasm)/) ?? [])));
      await before?.(page);
    },
  });
  await page.evaluate((scene) => (viewer.scene = scene), scene);
  await settledScene(page);
  return { page, modules };
}

test("over plain HTTP, WebGL2 draws and picks what WebGPU does", async (t) => {
  // Browsers trust loopback, so the same server is given another name.
  const intranet = new URL(site.replace("127.0.0.1", "intranet.test"));
  const asIntranet = (page) =>
    page.context().route(`${intranet.origin}/**`, async (route) => {
      const url = route.request().url().replace(intranet.hostname, "127.0.0.1");
      await route.fulfill({ response: await route.fetch({ url }) });
    });
  const scene = { shadows: false, layers: LAYERS };
  const reference = await visit(t, `${site}one.html`, scene);
  const { page, modules } = await visit(t, `${intranet}one.html`, scene, asIntranet);
  assert.deepEqual(await page.evaluate(() => [isSecureContext, "gpu" in navigator]), [false, false]);
  assert.deepEqual([reference.modules, modules], [["viewer"], ["webgl"]]);

  const [expected, drawn] = [await reference.page.screenshot(), await page.screenshot()];
  assert.ok((await difference(page, expected, drawn)) < 0.2);
  const hits = await survey(page, 6);
  assert.deepEqual(new Set(hits.map(({ layer }) => layer)), new Set([0, 1, 2]));
  for (const { value, exact } of hits) assert.ok(Math.abs(value - exact) < 0.1, `${value} is not ${exact}`);
});

test("without an adapter, more viewers than a browser has contexts share one, and survive its loss", async (t) => {
  const page = await open(t, `${site}none.html`, { inThreads: withoutAdapter, deviceScaleFactor: 1 });
  const COUNT = 17;
  await page.evaluate((count) => {
    window.viewers = Array.from({ length: count }, (_, n) => {
      const viewer = Object.assign(document.createElement("skybrick-viewer"), { src: "data/" });
      viewer.scene = { layers: n ? [] : [{ type: "slice", variable: "t" }] };
      viewer.setAttribute("hide", "all");
      viewer.setAttribute("theme", n % 2 ? "dark" : "light");
      Object.assign(viewer.style, { display: "inline-block", width: `${60 + n}px`, height: "50px" });
      return document.body.appendChild(viewer);
    });
  }, COUNT);
  const corners = () =>
    page.evaluate(async () => {
      await Promise.all(viewers.map((viewer) => viewer.settled()));
      return viewers.map(({ shadowRoot }) => {
        const canvas = shadowRoot.querySelector("canvas");
        const context = new OffscreenCanvas(1, 1).getContext("2d");
        context.drawImage(canvas, 0, 0);
        return [canvas.width, ...context.getImageData(0, 0, 1, 1).data];
      });
    });
  // The themes' --paper, in the corner above the map.
  const paper = (n) => (n % 2 ? [0x0e, 0x12, 0x18] : [0xf6, 0xf7, 0xf9]);
  const expected = Array.from({ length: COUNT }, (_, n) => [60 + n, ...paper(n), 255]);
  assert.deepEqual(await corners(), expected);
  assert.equal(await inEngine(page, () => liveContexts().length), 1);

  const hit = await page.evaluate(() => viewer.pick(30, 25));
  // It is lost with a fence outstanding, whose promise must still settle.
  await inEngine(page, () => {
    const [gl] = liveContexts();
    gl.flush = () =>
      gl.isContextLost() || queueMicrotask(() => gl.getExtension("WEBGL_lose_context")?.loseContext());
  });
  await page.evaluate(() => {
    // Only a new frame can bring these back.
    for (const { shadowRoot } of viewers) shadowRoot.querySelector("canvas").width = 1;
    return viewer.pick(30, 25);
  });
  await page.waitForFunction(() =>
    viewers.every(({ shadowRoot }) => shadowRoot.querySelector("canvas").width > 1),
  );
  assert.deepEqual(await corners(), expected);
  assert.ok(hit);
  assert.deepEqual(await page.evaluate(() => viewer.pick(30, 25)), hit);
});

test("with neither there is a message and the poster, and no module is fetched", async (t) => {
  const fetched = [];
  const before = (page) => page.on("request", (request) => fetched.push(request.url()));
  function inThreads() {
    delete Object.getPrototypeOf(navigator).gpu;
    for (const { prototype } of [OffscreenCanvas, self.HTMLCanvasElement ?? OffscreenCanvas])
      prototype.getContext = () => null;
  }
  const page = await open(t, `${site}poster.html`, { before, inThreads });
  const codes = await page.evaluate(() => Promise.all([viewer.ready, viewer.settled()].map(failureOf)));
  assert.deepEqual(codes, ["no_device", "no_device"]);
  assert.match(await page.getByRole("alert").innerText(), /neither WebGPU nor WebGL2/);
  await page.getByRole("img", { name: "A still picture of the data" }).waitFor();
  assert.deepEqual(
    fetched.filter((url) => /wasm|webgl/.test(url)),
    [],
  );
});
