// Measures a first visit to a dataset's page, and then the element's members.

import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import { inEngine, open, serve, settledScene } from "../../tests/browser/harness.js";
import { median, report, SCREEN } from "./measure.js";
import { readManifest } from "./objects.js";
import { relay } from "./wire.js";

/** Runs in the page. */
function watchVisit() {
  const tasks = [];
  const observer = new PerformanceObserver((list) => tasks.push(...list.getEntries()));
  observer.observe({ type: "longtask" });
  // Since the last call. A browser tells of none under 50 ms, which gives 0.
  const takeLongestTaskMs = () =>
    Math.max(0, ...[...tasks.splice(0), ...observer.takeRecords()].map((task) => task.duration));
  window.visit = { takeLongestTaskMs };
  const { transferFromImageBitmap } = ImageBitmapRenderingContext.prototype;
  ImageBitmapRenderingContext.prototype.transferFromImageBitmap = function (bitmap) {
    visit.firstPictureMs ??= performance.now();
    transferFromImageBitmap.call(this, bitmap);
  };
}

/** Runs in each thread. The engine first touches its canvas when it has data to draw. */
function watchFirstFrame() {
  const { getCurrentTexture } = GPUCanvasContext.prototype;
  GPUCanvasContext.prototype.getCurrentTexture = function () {
    self.firstFrameAt ??= Date.now();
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

/** Those that take no argument, or always the same. */
const CALLS = {
  redraw: () => viewer.redraw(),
  screenshot: () => viewer.screenshot(),
  variables: () => viewer.variables(),
  times: () => viewer.times(),
  members: () => viewer.members(),
  get_scene: () => viewer.scene,
  link: () => viewer.link(),
  check_for_updates: () => viewer.checkForUpdates(),
};

/** For each kind of scene that a dataset allows, what it changes in the default one at a `share` from 0 to 1. */
function sceneKinds({ camera: { lon, lat }, layers: [first] }, levelAt, { variables, members }) {
  const { variable } = first;
  const onLevel = (layer) => (share) => ({
    layers: [{ variable, axis: "level", at: levelAt(share), ...layer }],
  });
  const surface = (layer) => (share) => ({
    layers: [{ ...first, value: first.value * (1 - share / 10), ...layer }],
  });
  const isEnsemble = members.length > 1;
  const kinds = {
    slice: onLevel({ type: "slice" }),
    contours: onLevel({ type: "contours" }),
    barbs:
      variables.some((it) => it.standard_name === "northward_wind") &&
      onLevel({ type: "barbs", variable: undefined }),
    section: (share) => ({
      path: [-1, 1].map((side) => [lon + side, lat + side * share]),
      layers: ["slice", "contours"].map((type) => ({ type, variable, axis: "path" })),
    }),
    isovalue: first.value && surface(),
    normals: first.value && surface({ normals: {} }),
    terrain: first.value && ((share) => ({ ...surface()(share), terrain: true })),
    member: isEnsemble && ((share) => ({ member: Math.floor(share * members.length) })),
    mean: isEnsemble && surface({ statistic: "mean" }),
    spread: isEnsemble && onLevel({ type: "slice", statistic: "spread" }),
    probability:
      isEnsemble &&
      ((share) => ({
        layers: [{ variable, statistic: "above", threshold: first.value * (1 - share / 10) }],
      })),
  };
  return Object.entries(kinds).filter(([, change]) => change);
}

async function timeMembers(page, folder, { frames, steps }) {
  const [name, scene, manifest] = [basename(folder), await settledScene(page), readManifest(folder)];
  const { camera, vertical, layers } = scene;
  const { variable } = layers[0];
  const shares = Array.from({ length: frames + 1 }, (_, n) => (n + 1) / (frames + 2));
  const levelAt = (share) => vertical.range[0] + share * (vertical.range[1] - vertical.range[0]);
  // The first call compiles a shader, or fetches bricks.
  const reportCalls = async (member, [first, ...others]) => {
    report(`first_${member}_ms`, name, first);
    report(`${member}_ms`, name, median(others));
    report(`${member}_task_ms`, name, await page.evaluate(() => visit.takeLongestTaskMs()));
  };

  const pixels = shares.map((share) => [share * SCREEN.viewport.width, SCREEN.viewport.height / 2]);
  await reportCalls("pick", await timeEach(page, pixels, (pixel) => viewer.pick(...pixel)));
  const altitude = vertical.axis === "height" ? "height_m" : "pressure_hpa";
  const places = shares.map((share) => ({ lon: camera.lon, lat: camera.lat, [altitude]: levelAt(share) }));
  const probeEach = (of) =>
    timeEach(
      page,
      places.map((place) => [of, place]),
      (probe) => viewer.probe(...probe),
    );
  await reportCalls("probe", await probeEach(variable));
  if (manifest.members.length > 1)
    await reportCalls("probe_mean", await probeEach({ variable, statistic: "mean" }));
  for (const [member, call] of Object.entries(CALLS))
    await reportCalls(member, await timeEach(page, shares, call));
  for (const [kind, change] of sceneKinds(scene, levelAt, manifest))
    await reportCalls(
      kind,
      await settleEach(
        page,
        shares.map((share) => ({ ...scene, ...change(share) })),
      ),
    );

  // These are timed on a slice, whose frame hides little of their own time.
  const plain = { ...scene, layers: [{ type: "slice", variable }] };
  const linkAt = async (share) => {
    await settleEach(page, [{ ...plain, camera: { ...camera, heading: 20 * share } }]);
    return page.evaluate(() => viewer.link());
  };
  const links = [];
  for (const share of shares) links.push(await linkAt(share));
  await reportCalls(
    "open_link",
    await timeEach(page, links, (link) => viewer.openLink(link) ?? viewer.settled()),
  );
  const rings = shares.map((share) => ({
    type: "LineString",
    coordinates: Array.from({ length: 5000 }, (_, n) => [
      camera.lon + share * Math.cos(n / 795),
      camera.lat + Math.sin(n / 795),
    ]),
  }));
  await reportCalls(
    "overlays",
    await timeEach(page, rings, (data) => Object.assign(viewer, { overlays: [{ data }] }).settled()),
  );
  await page.evaluate(() => (viewer.overlays = []));

  const times = manifest.times.slice(1, 1 + steps);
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
  const wire = await relay(test, await serve("serve", folder));
  const before = (page) => {
    page.on("request", (request) => requested.add(request.url()));
    return page.addInitScript(watchVisit);
  };
  const page = await open(test, wire.url, { ...SCREEN, before, inThreads: watchFirstFrame, saveData: false });
  const settledMs = await page.evaluate(() => viewer.settled().then(() => performance.now()));
  const firstFrameAt = await inEngine(page, () => self.firstFrameAt);
  const { firstPictureMs, longestTaskMs } = await page.evaluate(() => ({
    ...visit,
    longestTaskMs: visit.takeLongestTaskMs(),
  }));
  report("first_picture_kb", name, wire.bytesBy(firstFrameAt) / 1000);
  report("first_picture_s", name, firstPictureMs / 1000);
  report("settled_s", name, settledMs / 1000);
  report("longest_task_ms", name, longestTaskMs);
  const code = [...requested].filter((url) => /\.(wasm|js|css)(\?|$)/.test(url));
  report("viewer_kb", name, await gzippedKb(code));
  if (options.members) await timeMembers(page, folder, options);
}
