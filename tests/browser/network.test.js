// Faults of the network, made by the server. docs/portals/faults.md says what each must do.

import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { forecast, host, PLACE, rangeOf, temperature, timeAt } from "./forecasts.js";
import { STRICT_POLICY, show } from "./harness.js";
import { comesTo, onShow, sceneAt, stage, TIMES, visit } from "./stage.js";

const stranger = await host([]);
const site = await stage(`${STRICT_POLICY}; connect-src 'self' ${new URL(stranger.url).origin}`);

const KEPT = { "cache-control": "max-age=3600" };
const status = (code) => (response) => response.writeHead(code, KEPT).end();
const stall = () => true;
const webPage = (response) =>
  response.writeHead(200, { ...KEPT, "content-type": "text/html" }).end("<!doctype html>Please log in");
const half = (bytes) => bytes.subarray(0, bytes.length >> 1);
function cutOff(response, bytes) {
  response.setHeader("content-length", bytes.length).write(half(bytes), () => response.destroy());
  return true;
}
/** Spoils the byte before `end`. */
const flipped = (response, bytes, end = bytes.length) =>
  response.writeHead(response.statusCode, KEPT).end(bytes.with(end - 2, bytes[end - 2] ^ 1));
const BOMB = gzipSync(Buffer.alloc(40 << 20));
const bomb = (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(BOMB);

const [BRICK, INDEX] = ["SKY2", "SKYI"];
const CHECKSUM = /objects\/\w+\/\w+\.bin.*checksum/;
const FAULTS = {
  "a brick that is not found": [BRICK, status(404), "fetch_failed", /HTTP 404/],
  "a server error": [BRICK, status(500), "fetch_failed", /HTTP 500/],
  "a stall": [BRICK, stall, "fetch_failed", /stopped answering/],
  "a brick that is cut off": [BRICK, cutOff, "fetch_failed", /cut off/],
  "a corrupted brick, which the browser keeps": [BRICK, flipped, "damaged_data", CHECKSUM],
  "a corrupted index": [INDEX, flipped, "damaged_data", CHECKSUM],
  "a web page with status 200": [BRICK, webPage, "fetch_failed", /web page/],
};

/** Into the files whose names match, or into the ranges that start with a magic word and then into their whole packs. */
function inject(target, fault) {
  const ends = new Map();
  function intercept(name, response, bytes) {
    if (target instanceof RegExp) return target.test(name) && fault(response, bytes);
    const range = rangeOf(response.req);
    if (!range) return ends.has(name) && fault(response, bytes, ends.get(name));
    return bytes?.toString("latin1", 0, 4) === target && ends.set(name, range[1]) && fault(response, bytes);
  }
  site.intercept = fault && intercept;
}

const failureAt = (page, n) =>
  page.evaluate((scene) => failureOf(Object.assign(viewer, { scene }).settled()), sceneAt(n));

test("an open page", async (t) => {
  t.afterEach(() => inject());
  const page = await visit(t, site);
  const [alert, notices] = [page.getByRole("alert"), page.locator(".messages")];
  await show(page, sceneAt(0));
  await page.evaluate(() => (haste = 20));
  /** Each case goes on to a time that has not been fetched. */
  let n = 0;

  for (const [name, [pattern, fault, code, cause]] of Object.entries(FAULTS)) {
    await t.test(`${name} is told, leaves the old picture under its own time, and mends itself`, async () => {
      inject(pattern, fault);
      assert.equal(await failureAt(page, ++n), code);
      assert.match(await alert.innerText(), cause);
      assert.match(await alert.innerText(), /earlier picture/);
      assert.deepEqual(await onShow(page), { named: n - 1, drawn: n - 1 });
      assert.equal(await page.evaluate((place) => failureOf(viewer.probe("t", place)), PLACE), code);
      inject();
      await comesTo(page, n);
    });
  }

  await t.test("a link to a time that is still loading names its run", async () => {
    inject(INDEX, stall);
    const link = await page.evaluate((scene) => Object.assign(viewer, { scene }).link(), sceneAt(TIMES - 1));
    assert.deepEqual(await onShow(page), { named: n, drawn: n });
    assert.match(link, /&run=202401010000$/);
    await show(page, sceneAt(n));
  });

  await t.test("faults that pass at once are not told", async () => {
    const faults = [status(503), flipped];
    inject(BRICK, (...answer) => faults.shift()?.(...answer));
    await page.evaluate(() => heard.splice(0));
    assert.equal(await failureAt(page, ++n), "none");
    assert.deepEqual([faults, await page.evaluate(() => heard)], [[], []]);
    assert.deepEqual(await onShow(page), { named: n, drawn: n });
  });

  await t.test("a body that unpacks beyond its limit is refused", async () => {
    inject(INDEX, bomb);
    assert.equal(await failureAt(page, ++n), "fetch_failed");
    assert.match(await alert.innerText(), /larger than 32 MB/);
    inject();
    await page.getByRole("button", { name: "Try again" }).click();
    await comesTo(page, n);
  });

  await t.test("offline, it says what is missing and that there may be newer data", async () => {
    await page.context().setOffline(true);
    await page.evaluate(() => viewer.checkForUpdates());
    await notices.getByText(/may be newer data.*UTC/).waitFor();
    assert.equal(await failureAt(page, ++n), "fetch_failed");
    assert.match(await alert.innerText(), /offline/);
    await page.context().setOffline(false);
    await comesTo(page, n);
    await notices.getByText(/may be newer data/).waitFor({ state: "detached" });
  });

  await t.test(
    "a link's dataset follows no redirect with the host's headers, even where the host's own may",
    async () => {
      await page.evaluate(
        () => (viewer.request = () => ({ headers: { "x-key": "secret" }, redirect: "follow" })),
      );
      const { layers } = sceneAt(n);
      const datasets = { far: `/redirect?to=${stranger.url}` };
      await show(page, { ...sceneAt(n), datasets, layers: [...layers, { type: "slice", dataset: "far" }] });
      assert.ok(site.log.some(({ path, headers }) => path === "/redirect" && headers["x-key"]));
      assert.deepEqual(stranger.log, []);

      const redirected = [];
      inject(/skybrick\.json$/, (response) => {
        const isFirst = redirected.push(response.req.url) === 1;
        return isFirst && response.writeHead(302, { location: "?signed" }).end();
      });
      await show(page, sceneAt(n));
      await page.evaluate(() => viewer.checkForUpdates().then(() => (viewer.request = undefined)));
      assert.match(redirected[1], /\?signed$/);
    },
  );

  await t.test(
    "a replaced dataset leaves the old picture its old title, until the new one is whole",
    async () => {
      const folder = join(
        site.folder,
        new URL(await page.evaluate(() => viewer.datasetUrl)).pathname.slice(8),
      );
      const kept = `${folder.slice(0, -1)}-kept`;
      cpSync(folder, kept, { recursive: true });
      rmSync(folder, { recursive: true });
      cpSync(forecast("other", 0, [6 * n], { members: [1], shape: [16, 11] }), folder, { recursive: true });
      const manifest = JSON.parse(readFileSync(join(folder, "skybrick.json")));
      writeFileSync(join(folder, "skybrick.json"), JSON.stringify({ ...manifest, title: "<b>Other" }));
      inject(BRICK, status(500));
      await page.evaluate(() => viewer.checkForUpdates());
      await alert.waitFor();
      // A new frame of the old picture.
      await page.locator("canvas").first().press("+");
      assert.match(await page.locator(".source").innerText(), /^Model/);
      assert.deepEqual(await onShow(page), { named: n, drawn: n });
      inject();
      await page.getByText("<b>Other").waitFor();
      await page.evaluate(() => viewer.settled());
      const hit = await page.evaluate(() => viewer.pick(viewer.clientWidth / 2, viewer.clientHeight / 2));
      assert.ok(Math.abs(hit.value - temperature({ run: 0, step: 6 * n, member: 1, lat: hit.lat })) < 0.02);
      cpSync(kept, folder, { recursive: true });
    },
  );
});

test("a page that opens during an outage starts by itself, and scrubbing never mislabels its picture", async (t) => {
  const outages = [/\.wasm$/, /catalogue\.json$/, /skybrick\.json$/];
  inject(outages[0], webPage);
  const page = await visit(t, site);
  await page.evaluate(() => (haste = 20));
  for (const [n, name] of ["wasm", "catalogue.json", "skybrick.json"].entries()) {
    await page
      .getByRole("alert")
      .getByText(new RegExp(`${name}.*web page`))
      .waitFor();
    inject(outages[n + 1], outages[n + 1] && webPage);
  }
  await comesTo(page, 0);
  await page.evaluate(() => viewer.ready.then(() => (haste = 1)));

  // Answers come out of order.
  let count = 0;
  inject(/objects/, (response, bytes) => setTimeout(() => response.end(bytes), (count++ * 37) % 90));
  const seen = await page.evaluate(async (times) => {
    const [seen, slider] = [[], viewer.shadowRoot.querySelector(".timeline input")];
    const titles = new MutationObserver(() => setTimeout(() => seen.push(onShow())));
    titles.observe(viewer.shadowRoot.querySelector(".valid"), { childList: true });
    for (let step = 1; new Set(seen.map(({ drawn }) => drawn)).size < times / 2; step++) {
      slider.value = (step * 5) % times;
      slider.dispatchEvent(new Event("input"));
      await new Promise((resume) => setTimeout(resume, (step * 13) % 60));
      seen.push(onShow());
    }
    return seen;
  }, TIMES);
  assert.deepEqual(
    seen.filter(({ named, drawn }) => named !== drawn),
    [],
  );

  const scripts = () =>
    site.log.map(({ path }) => path).filter((path) => /\/(zh|section)-\w+\.js$/.test(path));
  assert.deepEqual(scripts(), []);
  inject(/section-\w+\.js$/, status(404));
  const path = [
    [10, 50],
    [20, 50],
  ];
  await show(page, { time: timeAt(0), path, layers: [{ type: "slice", axis: "path" }] });
  await page
    .locator(".messages")
    .getByText(/reload the page/)
    .waitFor();
  inject();
});
