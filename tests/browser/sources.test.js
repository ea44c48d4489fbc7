// The source picker, from a click to a picture, and what a page says of a dataset's provider.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { deferred } from "../../web/promises.js";
import { forecast, host, PLACE, publish, scans, standIn, temperature } from "./forecasts.js";
import { open, scratch, serve, settledScene, show } from "./harness.js";

const MARKUP = "<img src=x onerror=alert(1)>";

/** All the text that the page's PNG is lettered with. */
const lettering = (page) =>
  page.evaluate(async () => {
    const [{ prototype }, written] = [CanvasRenderingContext2D, []];
    const { fillText } = prototype;
    prototype.fillText = function (letters, ...place) {
      written.push(letters);
      fillText.call(this, letters, ...place);
    };
    await viewer.screenshot();
    prototype.fillText = fillText;
    return written.join(" ").replace(/\s+/g, " ");
  });

test("a click on the demo's page fetches a source", async (t) => {
  const first = deferred();
  let isDown = true;
  const provider = await standIn(t, (step) => (step === 0 ? first.promise : step === 12 && isDown && 400));
  const options = ["--variables=t", "--steps=0,6,12", `--mirror=${provider.url}`];
  const page = await open(t, await serve("view", "--no-open", ...options));
  await page.getByText("Today's weather").click();
  assert.deepEqual(provider.asked, []);
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    axe.run({ fromShadowDom: ["skybrick-viewer", ".picker"] }),
  );
  assert.deepEqual(violations, []);

  await page.getByRole("textbox", { name: "Station of NEXRAD" }).fill("kabc");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").filter({ hasText: provider.url }).filter({ hasText: "KABC" }).waitFor();

  await page.getByRole("button", { name: "GFS", exact: true }).dblclick();
  await page.getByText(/About .* MB in all/).waitFor();
  first.resolve();
  await page.waitForURL("**/picked/gfs/");
  await settledScene(page);
  const value = await page.evaluate((place) => viewer.probe("t", place), PLACE);
  assert.ok(Math.abs(value - temperature({ run: 0, step: 0 })) < 0.01, `${value}`);
  assert.equal(provider.asked.filter((url) => url.endsWith("f000")).length, 1);

  await page.getByText("2 of 3 steps").waitFor();
  const failure = page.getByRole("alert").filter({ hasText: provider.url }).filter({ hasText: "f012" });
  await failure.waitFor();
  isDown = false;
  await failure.getByRole("button").click();
  await page.locator(".steps").waitFor({ state: "hidden" });
  await failure.waitFor({ state: "hidden" });
  assert.equal((await page.evaluate(() => viewer.times())).length, 3);
  assert.match(await lettering(page), /GFS 0\.25°.*Data \(modified\): NOAA/);
});

test("a site's page credits each provider, and says when the newest data are overdue", async (t) => {
  const [site, now] = [join(scratch, "site"), Date.now()];
  const inMinutes = (minutes) => new Date(now + minutes * 60_000).toJSON().replace(/\.\d+/, "");
  const provide = (folder, provider) => {
    const path = join(folder, "skybrick.json");
    writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path)), provider }));
    return folder;
  };
  const run = (hour, minutes) =>
    provide(forecast(`${hour}z`, hour, [0], { members: [0] }), {
      ...{ credit: "Ours", terms: MARKUP, planned_times: 2 },
      stale_after: inMinutes(minutes),
    });
  const radar = (minutes, due) =>
    provide(scans("radar", minutes), { credit: MARKUP, terms: "Theirs", stale_after: inMinutes(due) });
  publish(site, "Model", run(0, -60), run(6, 60));
  publish(site, "Radar", radar([0], 600));
  writeFileSync(
    join(site, "page.html"),
    `<!doctype html><html lang="en"><script type="module" src="skybrick.js"></script>
    <skybrick-viewer catalogue="catalogue.json" series="Model" hide="all" fill-window></skybrick-viewer>`,
  );
  const { url, log } = await host([site]);
  const page = await open(t, `${url}page.html`, { before: (page) => page.clock.install() });
  const [notices, credit] = [page.locator(".messages"), page.locator(".credit")];
  const noticed = () => settledScene(page).then(() => notices.innerText());
  const choose = (entry) => page.evaluate((url) => (viewer.datasetUrl = url), entry.url);
  assert.equal(await noticed(), "");
  const entries = await page.evaluate(() => viewer.catalogueEntries);
  const [newest, older] = entries.filter(({ title }) => title === "Model");

  await page.clock.fastForward(61 * 60_000);
  await notices.getByText("Model is out of date").waitFor();
  await choose(older);
  assert.equal(await noticed(), "");
  await choose(newest);
  assert.match(await noticed(), /Model is out of date/);
  publish(site, "Model", run(12, 600));
  await page.clock.fastForward(15_000);
  await notices.getByText("out of date").waitFor({ state: "hidden" });

  const datasets = { radar: entries.find(({ title }) => title === "Radar").url };
  await show(page, { datasets, layers: [{ type: "slice", dataset: "radar" }] });
  await credit.getByText(`Data (modified): Ours; ${MARKUP}`).click();
  assert.deepEqual(await credit.locator("p").allInnerTexts(), [MARKUP, "Theirs"]);
  const backing = await credit.locator(".surface").evaluate((node) => getComputedStyle(node).backgroundColor);
  assert.equal(backing, "rgb(255, 255, 255)");
  assert.ok((await lettering(page)).includes(`Ours; ${MARKUP}`));
  publish(site, "Radar", radar([2], 30));
  await page.evaluate(() => viewer.checkForUpdates());
  assert.match(await noticed(), /Radar is out of date/);
  assert.ok(!log.some(({ path }) => /picker|sources/.test(path)));
});
