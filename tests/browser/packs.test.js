// Packs from hosts that send ranges, ignore them or corrupt them; format 1; and a dataset that grows.

import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { forecast, host, PLACE, publish, rangeOf, temperature, timeAt } from "./forecasts.js";
import { open, ROOT, scratch, serve, show, survey } from "./harness.js";
import { python, relay } from "./servers.js";

const MEMBERS = [0, 1, 2, 3, 4, 5, 6, 7];
const CAMERA = { lon: PLACE.lon, lat: PLACE.lat, distance_km: 900, heading: 0, pitch: 90 };
const SLICE = { type: "slice", variable: "t", axis: "level", at: 500 };

const folder = join(scratch, "site");
const ensemble = forecast("ensemble", 0, [0, 6, 12], { members: MEMBERS, shape: [140, 70], isMarked: true });
publish(folder, "Model", ensemble);
const dataset = JSON.parse(readFileSync(join(folder, "catalogue.json"))).datasets[0].url;

const writePage = (name, src) =>
  writeFileSync(
    join(folder, name),
    `<!doctype html><html lang="en"><script type="module" src="skybrick.js"></script>
    <skybrick-viewer src="${src}" hide="all" fill-window></skybrick-viewer>`,
  );
writePage("page.html", dataset);
const site = await host([folder, scratch]);

/** Opens a page that has drawn no layer yet. */
async function visit(t, url, prepare) {
  async function before(page) {
    await prepare?.(page);
    await page.addInitScript(() => {
      window.heard = [];
      document.addEventListener("error", ({ detail }) => heard.push(detail?.code), true);
      addEventListener("DOMContentLoaded", () => ([haste, viewer.scene] = [5, { layers: [] }]));
    });
  }
  const page = await open(t, url, { before });
  await page.evaluate(() => viewer.settled());
  return page;
}

/** Shows `layers`, and holds the first one's picture against `exact`. */
async function assertDrawn(page, scene, exact) {
  await show(page, { camera: CAMERA, shadows: false, map: false, ...scene });
  const hits = (await survey(page, 3)).filter(({ layer }) => layer === 0);
  assert.ok(hits.length > 0);
  for (const hit of hits) assert.ok(Math.abs(hit.value - exact(hit)) < 0.05, `${hit.value}, ${exact(hit)}`);
  assert.deepEqual(await page.evaluate(() => heard), []);
}

/** Three members, which lie apart in the packs, so that several ranges are wanted at once. */
function assertStep(page, step) {
  const below = [3, 6].map((member) => ({ ...SLICE, member, at: 850 }));
  const scene = { time: timeAt(step), layers: [SLICE, ...below] };
  return assertDrawn(page, scene, ({ lat }) => temperature({ run: 0, step, lat }));
}

const isOfObjects = ({ path }) => path.includes("/objects/");
/** The requests for objects since the last call. */
const takeRequests = () => site.log.splice(0).filter(isOfObjects);

test("python's server sends each pack once", async (t) => {
  const { origin, requests } = await relay(t, await python(t, folder));
  // A route turns off the browser's cache, which would hide a second request.
  const page = await visit(t, `${origin}/page.html`, (page) => page.route("**/none", () => {}));
  for (const step of [0, 6, 12]) await assertStep(page, step);
  const packs = requests.filter(({ url }) => isOfObjects({ path: url.pathname }));
  assert.equal(new Set(packs.map(({ url }) => url.pathname)).size, packs.length);
  assert.ok(packs.length > 1);
  assert.deepEqual(packs.map(rangeOf).filter(Boolean), [rangeOf(packs[0])]);
});

const CORRUPTIONS = {
  "refuses ranges": (response) => response.writeHead(416).end(),
  "sends other ranges": (response, bytes, pack) => response.end(pack.subarray(1, 1 + bytes.length)),
  "sends ranges of the compressed pack": (response, _, pack) =>
    response.setHeader("content-encoding", "gzip").end(gzipSync(pack).subarray(...rangeOf(response.req))),
  "sends ranges with status 200": (response, bytes) => response.writeHead(200).end(bytes),
  // To the page, that is the same as a preflight that is refused.
  "hangs up on ranges": (response) => response.destroy(),
};

for (const [name, corrupt] of Object.entries(CORRUPTIONS)) {
  test(`a host that ${name} is asked for whole packs`, async (t) => {
    t.after(() => (site.intercept = undefined));
    site.intercept = (name, response, bytes) =>
      rangeOf(response.req) && corrupt(response, bytes, readFileSync(join(folder, name)));
    takeRequests();
    const page = await visit(t, `${site.url}page.html`);
    await assertStep(page, 0);
    const first = takeRequests().filter((request) => !rangeOf(request));
    await assertStep(page, 12);
    const later = takeRequests();
    assert.deepEqual(later.filter(rangeOf), []);
    const paths = [...first, ...later].map(({ path }) => path);
    assert.deepEqual(paths, [...new Set(paths)]);
  });
}

test("an outage that ends at the request for a whole pack does not cost a host its ranges", async (t) => {
  t.after(() => (site.intercept = undefined));
  const page = await visit(t, `${site.url}page.html`);
  site.intercept = (name, response) => {
    if (rangeOf(response.req)) return response.destroy();
    if (name.includes("objects/")) site.intercept = undefined;
  };
  await assertDrawn(page, { layers: [SLICE] }, ({ lat }) => temperature({ run: 0, step: 0, lat }));
  assert.equal(site.intercept, undefined);
  takeRequests();
  await assertStep(page, 12);
  const requests = takeRequests();
  assert.ok(requests.length > 0 && requests.every(rangeOf));
});

test("what came in a gap of a range is not fetched again", async (t) => {
  const page = await visit(t, `${site.url}page.html`);
  const layers = (members) => members.map((member) => ({ ...SLICE, member, range: [250, 330] }));
  takeRequests();
  for (const members of [[0, 2, 4, 6], [5], [1, 3]]) {
    const exact = ({ lat }) => temperature({ run: 0, step: 6, member: members[0], lat });
    const scene = { time: timeAt(6), layers: layers(members).map((it, n) => (n ? { ...it, at: 850 } : it)) };
    await assertDrawn(page, scene, exact);
  }
  const requests = takeRequests().map((request) => [request.path, ...rangeOf(request)]);
  const repeats = ([path, start, end], n) =>
    requests.slice(0, n).some((other) => other[0] === path && other[1] <= start && end <= other[2]);
  assert.deepEqual(requests.filter(repeats), []);
});

test("a slice of the mean is drawn from the stored mean", async (t) => {
  const page = await visit(t, `${site.url}page.html`);
  // Without a `range`, the palette would ask for the indexes of other times and members too.
  const cost = async (statistic, step, member) => {
    takeRequests();
    const scene = { time: timeAt(step), layers: [{ ...SLICE, statistic, range: [250, 330] }] };
    await assertDrawn(page, scene, ({ lat }) => temperature({ run: 0, step, member, lat }));
    const ranges = takeRequests().map(rangeOf);
    return { requests: ranges.length, bytes: ranges.reduce((sum, [start, end]) => sum + end - start, 0) };
  };
  const [mean, max] = [await cost("mean", 6, 3.5), await cost("max", 12, 7)];
  assert.ok(mean.requests <= MEMBERS.length && mean.bytes < max.bytes / 2, JSON.stringify([mean, max]));
});

test("format 1 is drawn as it was stored, and beside the packs of another variable", async (t) => {
  cpSync(join(ROOT, "tests/fixtures/format-1/dataset"), join(scratch, "old"), { recursive: true });
  writePage("old.html", "old/");
  const page = await visit(t, `${site.url}old.html`);
  const old = {
    camera: { ...CAMERA, lon: -4, lat: 18 },
    layers: [{ ...SLICE, variable: "many_bricks", at: 900 }],
  };
  // The formula that the fixture was made by, at its second level.
  const exact = ({ lon, lat }) => 100 * Math.sin((lon * Math.PI) / 180) + 2 * lat + 10;
  takeRequests();
  await assertDrawn(page, { ...old, time: "2001-02-28T00:00:00Z" }, exact);
  const files = takeRequests();
  assert.ok(files.length > 0 && !files.some(rangeOf));

  // No job adds to the fixture, which another program has written.
  const [own, other] = [join(scratch, "old"), ensemble].map((it) =>
    JSON.parse(readFileSync(join(it, "skybrick.json"))),
  );
  const both = {
    ...other,
    times: [...own.times, ...other.times],
    variables: [...own.variables, ...other.variables],
  };
  writeFileSync(join(scratch, "old/skybrick.json"), JSON.stringify(both));
  cpSync(join(ensemble, "objects"), join(scratch, "old/objects"), { recursive: true });
  const mixed = await visit(t, `${site.url}old.html`);
  await assertDrawn(mixed, { ...old, time: "2001-02-28T00:00:00Z" }, exact);
  const scene = { time: timeAt(0), layers: [SLICE] };
  await assertDrawn(mixed, scene, ({ lat }) => temperature({ run: 0, step: 0, lat }));
  assert.deepEqual(new Set(takeRequests().map((request) => !!rangeOf(request))), new Set([true, false]));
});

test("a page whose index is gone takes the new manifest by itself", async (t) => {
  const add = (step) => forecast("growing", 0, [step], { members: [0] });
  const [growing, statuses] = [add(0), []];
  const manifest = readFileSync(join(growing, "skybrick.json"));
  const [{ pack }] = JSON.parse(manifest).places;
  const path = join(growing, "objects", pack.slice(0, 2), `${pack.slice(2)}.bin`);
  for (let step = 1; step < 40 && existsSync(path); step++) add(step);

  const before = async (page) => {
    await page.route("**/skybrick.json", (route) => route.fulfill({ body: manifest }), { times: 1 });
    page.on("response", (answer) => statuses.push(answer.status()));
  };
  const page = await visit(t, await serve("serve", growing), before);
  await assertDrawn(page, { layers: [SLICE] }, ({ lat }) => temperature({ run: 0, step: 0, lat }));
  assert.ok(statuses.includes(404));
  assert.ok((await page.evaluate(() => viewer.times())).length > 16);
});
