// Measures a first visit to a dataset's page, and then the element's members.

import { connect, createServer } from "node:net";
import { basename } from "node:path";
import { pipeline } from "node:stream";
import { gzipSync } from "node:zlib";
import { open, serve, settledScene } from "../../tests/browser/harness.js";
import { listen, median, report, SCREEN } from "./measure.js";
import { readManifest } from "./regrid.js";

/** A way to `url` that notes when bytes come back. The page's own records would miss its workers'. */
async function meter(test, url) {
  const arrivals = [];
  const relay = createServer({ noDelay: true }, (browser) => {
    const server = connect({ port: new URL(url).port, host: "127.0.0.1", noDelay: true });
    // The browser cuts the connection of a request that it no longer wants.
    pipeline(browser, server, browser, () => {});
    server.on("data", ({ length }) => arrivals.push({ at: Date.now(), length }));
  });
  const bytesBy = (time) => arrivals.reduce((sum, { at, length }) => sum + (at <= time ? length : 0), 0);
  return { url: await listen(test, relay), bytesBy };
}

/** Runs in the page. The element first touches its canvas when it has data to draw. */
function watchVisit() {
  window.visit = { longestTaskMs: 0 };
  new PerformanceObserver((tasks) => {
    visit.longestTaskMs = Math.max(visit.longestTaskMs, ...tasks.getEntries().map((task) => task.duration));
  }).observe({ type: "longtask" });
  const { getCurrentTexture } = GPUCanvasContext.prototype;
  GPUCanvasContext.prototype.getCurrentTexture = function () {
    GPUCanvasContext.prototype.getCurrentTexture = getCurrentTexture;
    visit.firstFrameAt = Date.now();
    queueMicrotask(async () => {
      await this.getConfiguration().device.queue.onSubmittedWorkDone();
      visit.firstPictureMs = performance.now();
    });
    return getCurrentTexture.call(this);
  };
}

async function gzippedKb(urls) {
  const sizes = urls.map(async (url) => gzipSync(await (await fetch(url)).arrayBuffer()).length);
  return (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0) / 1000;
}

/** The time that the page takes over `action` for each of `inputs`. */
async function timeEach(page, inputs, action) {
  const work = await page.evaluateHandle(`(${action})`);
  const time = async ([work, input]) => {
    const start = performance.now();
    await work(input);
    return performance.now() - start;
  };
  const times = [];
  for (const input of inputs) times.push(await page.evaluate(time, [work, input]));
  return times;
}

const settleEach = (page, scenes) =>
  timeEach(page, scenes, (scene) => {
    viewer.scene = scene;
    return viewer.settled();
  });

async function timeMembers(page, folder, { frames, steps }) {
  const [name, scene] = [basename(folder), await settledScene(page)];
  const { camera, vertical, layers } = scene;
  const { variable } = layers[0];
  const shares = Array.from({ length: frames + 1 }, (_, n) => (n + 1) / (frames + 2));
  const levels = shares.map((share) => vertical.range[0] + share * (vertical.range[1] - vertical.range[0]));
  // The first call compiles a shader, or fetches bricks.
  const reportCalls = (member, [first, ...others]) => {
    report(`first_${member}_ms`, name, first);
    report(`${member}_ms`, name, median(others));
  };

  const pixels = shares.map((share) => [share * SCREEN.viewport.width, SCREEN.viewport.height / 2]);
  reportCalls("pick", await timeEach(page, pixels, (pixel) => viewer.pick(...pixel)));
  const altitude = vertical.axis === "height" ? "height_m" : "pressure_hpa";
  const probes = levels.map((level) => [variable, { lon: camera.lon, lat: camera.lat, [altitude]: level }]);
  reportCalls("probe", await timeEach(page, probes, (probe) => viewer.probe(...probe)));
  const slices = levels.map((at) => ({ ...scene, layers: [{ type: "slice", variable, axis: "level", at }] }));
  reportCalls("slice", await settleEach(page, slices));

  const times = readManifest(folder).times.slice(1, 1 + steps);
  if (times.length) {
    const later = times.map((time) => ({ ...scene, time }));
    const [, ...stepMs] = await settleEach(page, [scene, ...later]);
    report("time_step_ms", name, median(stepMs));
    report("loop_s", `${name}, ${times.length} steps`, stepMs.reduce((sum, ms) => sum + ms) / 1000);
  }
}

/** With `members`, it also times those, over `frames` calls and at most `steps` times. */
export async function visit(test, folder, options) {
  const [name, requested] = [basename(folder), new Set()];
  const wire = await meter(test, await serve("serve", folder));
  const before = (page) => {
    page.on("request", (request) => requested.add(request.url()));
    return page.addInitScript(watchVisit);
  };
  const page = await open(test, wire.url, { ...SCREEN, before, saveData: false });
  const settledMs = await page.evaluate(() => viewer.settled().then(() => performance.now()));
  const { firstFrameAt, firstPictureMs, longestTaskMs } = await page.evaluate(() => window.visit);
  report("first_picture_kb", name, wire.bytesBy(firstFrameAt) / 1000);
  report("first_picture_s", name, firstPictureMs / 1000);
  report("settled_s", name, settledMs / 1000);
  report("longest_task_ms", name, longestTaskMs);
  report("viewer_kb", name, await gzippedKb([...requested].filter((url) => /\.(wasm|js|css)$/.test(url))));
  if (options.members) await timeMembers(page, folder, options);
}
