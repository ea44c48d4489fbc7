// Chromium, made to lack what other and older browsers lack.
// docs/portals/browsers.md says what each must get.

import assert from "node:assert/strict";
import { test } from "node:test";
import { transformSync } from "esbuild";
import { inEngine, open, portal, STRICT_POLICY, settledScene, show, untilInEngine } from "./harness.js";
import { assertDraws, backendOf, LAYERS, smallViewer } from "./pictures.js";

const url = await smallViewer();
const site = new URL(".", url).href;
const withScript = (inThreads) => ({ inThreads, deviceScaleFactor: 1 });

/** Runs in each thread. */
function beLeast() {
  delete AbortSignal.any;
  delete URL.canParse;
  delete Promise.withResolvers;
  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (wanted) {
    // Whichever limit is named, some browser may not know it.
    for (const name in wanted.requiredLimits) throw new DOMException(`${name} is unknown`, "OperationError");
    return requestDevice.call(this, wanted);
  };
  // As in Safari. A software GPU then gets the half floats that real ones always get.
  const features = Object.getOwnPropertyDescriptor(GPUAdapter.prototype, "features").get;
  Object.defineProperty(GPUAdapter.prototype, "features", {
    get() {
      return new Set([...features.call(this)].filter((name) => name !== "float32-filterable"));
    },
  });
}

/** Runs in each thread. As Firefox does but for its timer, it tells of finished work only at a later submission. */
function answerLate() {
  const due = [];
  const { submit } = GPUQueue.prototype;
  GPUQueue.prototype.submit = function (commands) {
    self.isQuiet = false;
    for (const answer of due.splice(0)) answer();
    submit.call(this, commands);
  };
  for (const [prototype, name] of [
    [GPUQueue.prototype, "onSubmittedWorkDone"],
    [GPUBuffer.prototype, "mapAsync"],
  ]) {
    const ask = prototype[name];
    prototype[name] = function (...args) {
      return ask.apply(this, args).finally(() => new Promise((answer) => due.push(answer)));
    };
  }
}

test("the least browser draws with WebGPU, from half floats", async (t) => {
  const page = await open(t, url, withScript(beLeast));
  await assertDraws(page, LAYERS, () => page.locator("skybrick-viewer").screenshot());
  await page.evaluate(() => viewer.checkForUpdates());
  assert.equal(await backendOf(page), "WebGPU");
  const formats = await inEngine(page, () =>
    [...gpu.textures].filter((it) => it.dimension === "3d").map((it) => it.format),
  );
  assert.ok(formats.includes("rg16float") && !formats.includes("rg32float"), `${formats}`);
});

test("a browser that looks for finished work only when it gets more is kept looking, but not at rest", {
  timeout: 120_000,
}, async (t) => {
  const page = await open(t, url, withScript(answerLate));
  await show(page, { layers: [{ type: "slice", variable: "t", axis: "level", at: 850 }] });
  assert.equal(await page.evaluate(async () => (await viewer.pick(96, 64)).layer), 0);
  await untilInEngine(page, () => {
    self.isQuiet = true;
    return new Promise((answer) => setTimeout(() => answer(isQuiet), 200));
  });
});

test("a WebGPU that does not describe its adapter gives way to WebGL2", async (t) => {
  const page = await open(
    t,
    url,
    withScript(() => delete GPUAdapter.prototype.info),
  );
  await settledScene(page);
  assert.equal(await backendOf(page), "WebGL2");
});

test("where a policy forbids workers, the page's own thread draws", async (t) => {
  const html = await (await fetch(url)).text();
  const host = await portal(site, { "one.html": html }, { "content-security-policy": "worker-src 'none'" });
  const page = await open(t, `${host}one.html`, { deviceScaleFactor: 1, isBreachExpected: true });
  await assertDraws(page, LAYERS, () => page.locator("skybrick-viewer").screenshot());
  assert.deepEqual([page.workers(), await page.evaluate(() => gpu.devices.length)], [[], 1]);
});

test("the styles do without light-dark(), and have Safari's prefixes", async (t) => {
  const sheet = await (await fetch(`${site}viewer.css`)).text();
  assert.doesNotMatch(sheet, /light-dark\(/);
  assert.equal(sheet.split("-webkit-user-select:").length, sheet.split(/[;{]user-select:/).length);

  const page = await open(t, url, { colorScheme: "dark" });
  await settledScene(page);
  const papers = await page.evaluate(() =>
    ["light", "dark", ""].map((theme) => {
      viewer.setAttribute("theme", theme);
      return getComputedStyle(viewer.shadowRoot.querySelector(".page")).backgroundColor;
    }),
  );
  assert.deepEqual(papers, ["rgb(246, 247, 249)", "rgb(14, 18, 24)", "rgb(14, 18, 24)"]);
});

const strict = await portal(
  site,
  {
    "old.html":
      '<script type="module" src="skybrick.js"></script><skybrick-viewer src="data/" poster="icon.svg"></skybrick-viewer>',
  },
  { "content-security-policy": STRICT_POLICY },
);
const LACKS = {
  "color-mix()": () => (CSS.supports = (...words) => !/color-mix/.test(words)),
  ":has()": () => (CSS.supports = (...words) => !/:has/.test(words)),
  "constructed style sheets": () => delete Document.prototype.adoptedStyleSheets,
  WebAssembly: () => delete window.WebAssembly,
};

for (const [lack, script] of Object.entries(LACKS)) {
  test(`a browser without ${lack} is told that it is too old`, async (t) => {
    const fetched = [];
    async function before(page) {
      page.on("request", (request) => fetched.push(request.url()));
      await page.addInitScript(script);
      await page.addInitScript(() =>
        addEventListener("error", ({ detail }) => (window.heard = detail), true),
      );
    }
    const page = await open(t, `${strict}old.html`, { before });
    const codes = await page.evaluate(() => Promise.all([viewer.ready, viewer.settled()].map(failureOf)));
    assert.deepEqual(codes, ["old_browser", "old_browser"]);
    assert.deepEqual(await page.evaluate(() => [heard.code, heard.fatal]), ["old_browser", true]);
    assert.match(
      await page.getByRole("alert").innerText(),
      /too old.*Chrome or Edge 111, Firefox 121, Safari 16.4/s,
    );
    await page.getByRole("img", { name: "A still picture of the data" }).waitFor();
    assert.deepEqual(
      fetched.filter((url) => /wasm|data\//.test(url)),
      [],
    );
  });
}

test("the element's scripts have no syntax newer than 2020", async () => {
  const read = async (name) => (await fetch(site + name)).text();
  const entry = await read("skybrick.js");
  const chunks = [...entry.matchAll(/(?:from|import)"\.\/(.+?)"/g)].map(([, name]) => read(name));
  assert.ok(chunks.length > 0);
  for (const script of [entry, ...(await Promise.all(chunks))]) {
    const [lowered, kept] = ["es2020", "esnext"].map((target) => transformSync(script, { target }).code);
    assert.ok(lowered === kept);
  }
});
