// Starts the command, a static host and Chromium for the tests of one file, and stops them after it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const SKYBRICK = process.env.SKYBRICK ?? join(ROOT, "target/release/skybrick");
const SOFTWARE_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
];
const NO_OUTSIDE_HOSTS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost";
/** A frame in software, on a busy machine, can take seconds. */
export const PATIENCE_MS = 120_000;
/** Room for the controls, with few pixels to draw. */
const SCREEN = { viewport: { width: 420, height: 480 }, deviceScaleFactor: 1 / 3 };

export const STRICT_POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
export const scratch = mkdtempSync(join(tmpdir(), "skybrick-"));

const cleanUps = [() => rmSync(scratch, { recursive: true })];
after(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

/** The path of a real file, if it is there. */
export const realFile = (name) => [join(ROOT, "../shared/data", name)].find(existsSync);

export const skybrick = (...args) => execFileSync(SKYBRICK, args, { stdio: "pipe", encoding: "utf8" });

/** Runs `serve` or `view`, and gives its URL. */
export async function serve(...args) {
  const env = { ...process.env, HOME: scratch, XDG_CACHE_HOME: scratch };
  const server = spawn(SKYBRICK, [...args, "--port", "0"], { env, stdio: ["ignore", "pipe", "pipe"] });
  cleanUps.push(() => server.kill());
  let messages = "";
  server.stderr.on("data", (text) => (messages += text));
  await once(server, "spawn");
  for await (const url of createInterface(server.stdout)) return url;
  throw new Error(`skybrick ${args.join(" ")} ended: ${messages}`);
}

export const serveDemo = () => serve("view", "--no-open");

/** The folders that `view` has converted into. */
export function cachedDatasets() {
  const manifests = readdirSync(scratch, { recursive: true }).filter((path) =>
    path.endsWith("skybrick.json"),
  );
  return manifests.map((path) => dirname(join(scratch, path)));
}

/**
 * Somebody else's site, under /portal/: `files` by name, and all else as `upstream` has it.
 * It allows other origins to read it.
 */
export async function portal(upstream, files = {}, headers = {}) {
  const server = createServer(async (request, response) => {
    const name = request.url.match(/^\/portal\/(.*)/)?.[1];
    const send = (status, type, body) =>
      response
        .writeHead(status, { "content-type": type, "access-control-allow-origin": "*", ...headers })
        .end(body);
    if (name === undefined) return send(request.url === "/favicon.ico" ? 204 : 404, "text/plain");
    if (name in files) return send(200, "text/html", `<!doctype html><html lang="en">${files[name]}`);
    const answer = await fetch(upstream + name);
    send(answer.status, answer.headers.get("content-type") ?? "text/plain", await answer.bytes());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUps.push(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/portal/`;
}

export const onPath = (program) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);

let browser;

function launch() {
  const executablePath = process.env.SKYBRICK_CHROMIUM ?? onPath("chromium");
  if (!executablePath) throw new Error("put chromium on PATH, or name it in SKYBRICK_CHROMIUM");
  cleanUps.push(async () => (await browser).close());
  return chromium.launch({ executablePath, args: [...SOFTWARE_WEBGPU, NO_OUTSIDE_HOSTS] });
}

/** Runs in the page: gives the tests `viewer`, and counts the frames that it shows. */
function instrument(saveData) {
  Object.defineProperty(navigator.connection, "saveData", { value: saveData });
  Object.defineProperty(window, "viewer", { get: () => document.querySelector("skybrick-viewer") });
  window.failureOf = (promise) =>
    promise.then(
      () => "none",
      (error) => error instanceof Error && error.code,
    );
  window.frameCount = 0;
  const { transferFromImageBitmap } = ImageBitmapRenderingContext.prototype;
  ImageBitmapRenderingContext.prototype.transferFromImageBitmap = function (bitmap) {
    frameCount += Number(!!bitmap);
    transferFromImageBitmap.call(this, bitmap);
  };
  // A worker counts as ready only once it has been instrumented too, which it tells by another message.
  window.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", (event) => event.stopImmediatePropagation(), { once: true });
    }
  };
}

/** Runs in the page and in its workers: keeps what reaches WebGPU. */
function instrumentThread() {
  // Pauses of a quarter second and more pass this many times as fast.
  self.haste = 1;
  const { setTimeout } = self;
  self.setTimeout = (run, ms) => setTimeout(run, ms >= 250 ? ms / haste : ms);
  if (!isSecureContext) return;
  self.gpu = { devices: [], textures: new Set() };
  const watch = (prototype, name, note) => {
    const original = prototype[name];
    prototype[name] = function (...args) {
      const result = original.apply(this, args);
      note(result, this);
      return result;
    };
  };
  watch(GPUAdapter.prototype, "requestDevice", async (device) => gpu.devices.push(await device));
  watch(GPUDevice.prototype, "createTexture", (texture) => gpu.textures.add(texture));
  watch(GPUTexture.prototype, "destroy", (_, texture) => gpu.textures.delete(texture));
}

/**
 * Opens a page for the length of a test, which fails on any uncaught error or breach of the page's policy.
 * `before` may set the page up. `inThreads` runs first in the page and in each of its workers.
 * `saveData` spares the work of preparing the next times.
 */
export async function open(
  test,
  url,
  { before, inThreads = () => {}, saveData = true, isBreachExpected, ...options } = {},
) {
  browser ??= launch();
  const context = await (await browser).newContext({ ...SCREEN, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on(
    "console",
    (message) =>
      !isBreachExpected && /Content Security Policy/.test(message.text()) && faults.push(message.text()),
  );
  test.after(async () => {
    await context.close();
    if (faults.length) throw new Error(faults.join("\n"));
  });
  await page.addInitScript(instrument, saveData);
  const script = `(${instrumentThread})(), (${inThreads})()`;
  await page.addInitScript(script);
  page.on("worker", (worker) =>
    worker
      .evaluate(script)
      .then(() => worker.evaluate(() => postMessage("instrumented")))
      .catch((error) => /closed|destroyed/.test(error.message) || faults.push(error.stack)),
  );
  await before?.(page);
  await page.goto(url);
  return page;
}

/** Evaluates on the thread that draws: the page's first worker, or else the page. */
export const inEngine = (page, ...call) => (page.workers()[0] ?? page).evaluate(...call);

/** Waits until `holds` does on that thread. */
export async function untilInEngine(page, holds) {
  for (const end = Date.now() + PATIENCE_MS; !(await inEngine(page, holds)); await page.waitForTimeout(20))
    if (Date.now() > end) throw new Error(`${holds} never held`);
}

/** Destroys the first device, and waits for a frame of its successor in `frame`. */
export async function loseDevice(page, frame = page) {
  const count = await frame.evaluate(() => frameCount);
  await inEngine(page, () => gpu.devices[0].destroy());
  await untilInEngine(page, () => gpu.devices.length === 2);
  await frame.waitForFunction((count) => frameCount > count, count);
}

/** The scene, once it is on screen. */
export const settledScene = (page) => page.evaluate(() => viewer.settled().then(() => viewer.scene));

/** Sets a scene, and gives it back once it is on screen. */
export const show = (page, scene) =>
  page.evaluate((scene) => {
    viewer.scene = scene;
    return viewer.settled().then(() => viewer.scene);
  }, scene);

/** What is drawn at a lattice of pixels, each with the exact value there. */
export const survey = (page, side = 16) =>
  page.evaluate(async (side) => {
    const { layers } = await viewer.settled().then(() => viewer.scene);
    const look = async (n) => {
      const x = Math.round(viewer.clientWidth * (0.15 + (0.7 * ((n % side) + 0.5)) / side));
      const y = Math.round(viewer.clientHeight * (0.15 + (0.7 * (Math.floor(n / side) + 0.5)) / side));
      const hit = await viewer.pick(x, y);
      if (!hit) return [];
      const { layer, value, ...place } = hit;
      return { x, y, ...hit, exact: await viewer.probe(layers[layer].variable, place) };
    };
    return (await Promise.all(Array.from({ length: side * side }, (_, n) => look(n)))).flat();
  }, side);

/** The mean difference of two PNG files' channels, from 0 to 255. */
export const difference = (page, ...images) =>
  page.evaluate(
    async (images) => {
      const pixels = async (bytes) => {
        const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
        const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
        context.drawImage(image, 0, 0);
        return context.getImageData(0, 0, image.width, image.height).data;
      };
      const [a, b] = await Promise.all(images.map(pixels));
      if (a.length !== b.length) throw new Error("the images differ in size");
      return a.reduce((sum, channel, n) => sum + Math.abs(channel - b[n]), 0) / (0.75 * a.length);
    },
    images.map((image) => [...(typeof image === "string" ? readFileSync(image) : image)]),
  );
