// A page that stays open while its site changes, the links made on it, and the host's credentials.

import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inflateRawSync } from "node:zlib";
import axe from "axe-core";
import { forecast, host, PLACE, publish, temperature, timeAt } from "./forecasts.js";
import { handsOn } from "./hands.js";
import { open, ROOT, STRICT_POLICY, scratch, settledScene, show } from "./harness.js";

const site = join(scratch, "site");
const [midnight, morning] = [forecast("00z", 0, [0, 6, 12]), forecast("06z", 6, [0, 6])];
publish(site, "Model", midnight, morning);
const stranger = await host([site]);
const { url, log } = await host([site], `${STRICT_POLICY}; connect-src 'self' ${stranger.url}`);
const PAGE = '<!doctype html><html lang="en"><script type="module" src="skybrick.js"></script>';
writeFileSync(
  join(site, "page.html"),
  `${PAGE}<skybrick-viewer catalogue="catalogue.json" fill-window></skybrick-viewer>`,
);

const SLICE = { type: "slice", variable: "t", axis: "level", at: 500 };
const SCENE = { camera: { heading: 20 }, shadows: false, layers: [SLICE] };

test("an open page and its links", async (t) => {
  const page = await open(t, `${url}page.html#/weather`, { before: (page) => page.clock.install() });
  const [runs, notices] = [page.getByRole("combobox", { name: "Run" }), page.locator(".messages")];
  const check = () => page.evaluate(() => viewer.checkForUpdates());
  const go = (link) =>
    page.evaluate(async (link) => {
      const changed = new Promise((resume) => addEventListener("hashchange", resume, { once: true }));
      location.href = link;
      await changed;
    }, link);

  /** Both the picture and the exact value must be of that forecast. */
  async function expect(run, step, member = 0) {
    const [hit, exact] = await page.evaluate(async (place) => {
      await viewer.settled();
      return [
        await viewer.pick(viewer.clientWidth / 2, viewer.clientHeight / 2),
        await viewer.probe("t", place),
      ];
    }, PLACE);
    const errors = [
      hit.value - temperature({ run, step, member, lat: hit.lat }),
      exact - temperature({ run, step, member }),
    ];
    assert.ok(
      errors.every((error) => Math.abs(error) < 0.02),
      `off by ${errors}`,
    );
  }

  const { camera } = await show(page, SCENE);
  const links = {};

  await t.test("it starts with the newest run, and polls for new times and runs", async () => {
    await expect(6, 0);
    forecast("06z", 6, [12]);
    publish(site, "Model", morning);
    const polls = () => log.filter(({ path }) => path.endsWith("catalogue.json")).length;
    const before = polls();
    await page.evaluate(() => Object.defineProperty(document, "hidden", { value: true, configurable: true }));
    await page.clock.fastForward("05:00");
    await page.evaluate(() => fetch("icon.svg", { cache: "no-store" }).then(() => delete document.hidden));
    assert.equal(polls(), before);
    const changed = page.evaluate(
      () => new Promise((resume) => viewer.addEventListener("datachange", () => resume())),
    );
    await page.clock.fastForward("00:10");
    await changed;
    assert.deepEqual(await page.evaluate(() => viewer.times()), [6, 12, 18].map(timeAt));
    assert.equal(polls(), before + 1);

    publish(site, "Model", forecast("12z", 12, [0, 6]));
    await check();
    await expect(12, 0);
    assert.equal(await runs.getByRole("option").count(), 3);
  });

  await t.test("another run keeps the scene and its valid time, and stays chosen", async () => {
    await runs.selectOption({ index: 2 });
    await expect(0, 12);
    assert.deepEqual((await settledScene(page)).camera, camera);
    Object.assign(
      links,
      await page.evaluate(() => ({ pinned: viewer.link(), latest: viewer.link({ latest: true }) })),
    );
    publish(site, "Model", forecast("18z", 18, [0, 6]));
    await check();
    await expect(0, 12);
  });

  await t.test("a link made at once of a new scene pins its time and its run", async () => {
    const before = await settledScene(page);
    const link = await page.evaluate((scene) => Object.assign(viewer, { scene }).link(), SCENE);
    await show(page, before);
    assert.match(link, /&run=202401010000$/);
    await page.evaluate((link) => viewer.openLink(link), link);
    assert.equal(await page.evaluate(() => viewer.scene.time), timeAt(0));
    await show(page, before);
  });

  await t.test("a link keeps the host's route, and zlib can read it", async () => {
    const [, packed] = links.pinned.match(
      /page\.html#\/weather\?scene=1\.([\w-]+)&data=\w+\.\w+&run=202401010000$/,
    );
    const dictionary = readFileSync(join(ROOT, "src/scene/link-dictionary-1.txt"));
    const json = inflateRawSync(Buffer.from(packed, "base64url"), { dictionary });
    assert.deepEqual(JSON.parse(json), await settledScene(page));
  });

  await t.test("one link follows the latest run, and the other returns to its own", async () => {
    await go(links.latest);
    await expect(18, 0);
    publish(site, "Model", forecast("21z", 21, [0, 6]));
    await check();
    await expect(21, 0);
    await page.getByRole("button", { name: "Later" }).click();
    await expect(21, 6);
    // As it comes out of a chat, in brackets and at the end of a sentence.
    await go(`${links.pinned}).`);
    await expect(0, 12);
    assert.equal(await notices.innerText(), "");
  });

  await t.test("a retired run says so and gives way, on an open page and in a link", async () => {
    publish(site, "Model", join(scratch, "21z"), "--keep", "2");
    // Its files are found missing before any poll.
    await page.evaluate(() => (viewer.scene = { ...viewer.scene, member: 1 }));
    await expect(21, 0, 1);
    assert.match(await notices.innerText(), /no longer on the server/);
    await page.reload();
    await expect(21, 0);
    assert.match(await notices.innerText(), /no longer on the server/);
    assert.deepEqual((await settledScene(page)).camera, camera);
  });

  await t.test("a layer of a retired run leaves the others", async () => {
    await show(page, {
      ...SCENE,
      datasets: { old: "data/gone/" },
      layers: [SLICE, { ...SLICE, minus: "old" }],
    });
    await expect(21, 0);
    assert.match(await page.locator(".legend .problem").innerText(), /could not be read.*404/);
  });

  await t.test(
    "a dataset that is replaced in place is never stale, and may be wider than a texture",
    async () => {
      const current = join(site, "data/current");
      cpSync(midnight, current, { recursive: true });
      await page.evaluate(() => (viewer.src = "data/current/"));
      await show(page, { ...SCENE, time: timeAt(6) });
      await expect(0, 6);
      const link = await page.evaluate(() => viewer.link());
      rmSync(current, { recursive: true });
      cpSync(forecast("wide", 6, [0], { members: [0], shape: [2501, 3] }), current, { recursive: true });
      await check();
      await expect(6, 0);
      await page.evaluate((link) => viewer.openLink(link), link);
      await expect(6, 0);
      assert.match(await notices.innerText(), /no longer on the server/);
    },
  );

  await t.test("another series starts afresh", async () => {
    publish(site, "<b>Other", forecast("other", 3, [0]));
    await page.evaluate(() => viewer.removeAttribute("src"));
    await show(page, SCENE);
    const { chooseSeries } = handsOn(page);
    await chooseSeries("<b>Other");
    await expect(3, 0);
    const link = await page.evaluate(() => viewer.link());
    await chooseSeries("Model");
    await expect(21, 0);
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => axe.run(viewer));
    assert.deepEqual(
      violations.map(({ id }) => id),
      [],
    );
    await go(link);
    await expect(3, 0);

    // A colleague's link may be newer than this page's last poll.
    publish(site, "<b>Other", forecast("newer", 9, [0]));
    const newer = await page.evaluate(async () => {
      const colleague = Object.assign(document.createElement("skybrick-viewer"), {
        catalogue: viewer.catalogue,
        scene: { ...viewer.scene, time: undefined },
      });
      colleague.setAttribute("series", "<b>Other");
      await document.body.appendChild(colleague).ready;
      const link = colleague.link();
      colleague.remove();
      return link;
    });
    await page.evaluate((link) => viewer.openLink(link), newer);
    await page.waitForFunction(
      (run) => viewer.catalogueEntries.some((entry) => entry.url === viewer.datasetUrl && entry.run === run),
      timeAt(9),
    );
    await expect(9, 0);
    assert.equal(await notices.innerText(), "");
  });

  await t.test("the host's headers go to its own origin only", async () => {
    log.length = 0;
    const folder = await page.evaluate(() => {
      viewer.request = async () => ({ headers: { "x-key": "secret" }, credentials: "include" });
      return new URL(viewer.datasetUrl).pathname;
    });
    const far = new URL(folder, stranger.url).href;
    const datasets = { far, redirected: `/redirect?to=${far}` };
    await show(page, {
      ...SCENE,
      member: 1,
      datasets,
      layers: [SLICE, ...Object.keys(datasets).map((dataset) => ({ ...SLICE, dataset }))],
    });
    const own = log.filter(({ path }) => /data|redirect/.test(path));
    assert.ok(own.length > 1 && own.every(({ headers }) => headers["x-key"] === "secret"));
    assert.ok(stranger.log.length > 0);
    assert.ok(stranger.log.every(({ method, headers }) => method === "GET" && !headers["x-key"]));
  });

  await t.test("a catalogue that cannot be used is refused with its cause", async () => {
    const good = JSON.parse(readFileSync(join(site, "catalogue.json")));
    const cases = [
      ["<html>", "bad_catalogue"],
      [{ ...good, skybrick_catalogue: 2 }, "newer_version"],
      [{ ...good, datasets: [] }, "bad_catalogue"],
      [{ ...good, datasets: Array(10_001).fill(good.datasets[0]) }, "bad_catalogue"],
      [{ ...good, notes: JSON.parse("[".repeat(64) + "]".repeat(64)) }, "bad_catalogue"],
      [{ ...good, notes: " ".repeat(8 << 20) }, "fetch_failed"],
      [{ ...good, datasets: [{ url: "data/" }] }, "bad_catalogue"],
      [`\ufeff${JSON.stringify(good, null, 2).replaceAll("\n", "\r\n")}`, "none"],
    ];
    await show(page, { layers: [] });
    for (const [n, [content, code]] of cases.entries()) {
      writeFileSync(join(site, `${n}.json`), typeof content === "string" ? content : JSON.stringify(content));
      assert.equal(
        await page.evaluate((n) => failureOf(Object.assign(viewer, { catalogue: `${n}.json` }).ready), n),
        code,
      );
    }
  });
});

test("defaults that the host reads and writes back do not follow it to another dataset", async (t) => {
  const page = await open(t, `${url}page.html`);
  const opening = await show(page, { shadows: false });
  const next = await page.evaluate(async () => {
    const [time] = await viewer.times();
    viewer.scene = { ...viewer.scene, time };
    viewer.src = "missing/";
    return viewer.scene;
  });
  assert.ok(opening.camera.distance_km && opening.layers[0].variable && opening.vertical.range);
  assert.deepEqual(
    [next.camera, next.layers, next.vertical, next.shadows],
    [undefined, undefined, {}, false],
  );
});
