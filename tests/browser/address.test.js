// A site's own page: what it opens on and follows, and that its address names what is on show.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { forecast, host, publish, scans, timeAt } from "./forecasts.js";
import { handsOn } from "./hands.js";
import { open, ROOT, scratch, settledScene } from "./harness.js";

const FILE = join(ROOT, "crates/ingest/tests/netcdf/fixtures/classic.nc");
const SCREEN = { viewport: { width: 700, height: 480 }, deviceScaleFactor: 0.1 };

const site = join(scratch, "site");
publish(site, "Model", forecast("00z", 0, [0, 6]));
publish(site, "Radar", scans("radar", [10, 20]));
publish(site, "Later model", forecast("03z", 3, [0, 6]));
const { url } = await host([site]);

test("a site's page", async (t) => {
  const before = (page) =>
    page.addInitScript(() =>
      addEventListener("DOMContentLoaded", () => viewer.setAttribute("hide", "panel")),
    );
  const page = await open(t, url, { ...SCREEN, before });
  const { control, press, chooseSeries } = handsOn(page);
  const title = () => settledScene(page).then(() => page.locator(".title").innerText());
  const addressed = (latest) =>
    page.waitForFunction((latest) => location.href === viewer.link({ latest }), latest);
  async function arrive(name, ...minutes) {
    publish(site, "Radar", scans(name, minutes));
    await page.evaluate(() => viewer.checkForUpdates());
  }

  await t.test("a forecast opens on its first time, and the address follows another series", async () => {
    assert.equal((await settledScene(page)).time, timeAt(3));
    assert.equal(page.url(), url);
    await press("Later");
    await addressed(false);
    await chooseSeries("Model");
    await settledScene(page);
    await addressed(false);
    await page.reload();
    assert.match(await title(), /^Model.*\n.*00:00 UTC$/);
  });

  await t.test("a newer run is offered in sight", async () => {
    const offer = page.getByRole("button", { name: /^Newer run: .*06:00 UTC/ });
    assert.equal(await page.getByText("Newer run").count(), 0);
    publish(site, "Model", forecast("06z", 6, [0]));
    await page.evaluate(() => viewer.checkForUpdates());
    assert.match(await title(), /Run .*00:00 UTC/);
    await offer.click();
    assert.match(await title(), /Run .*06:00 UTC/);
    await offer.waitFor({ state: "hidden" });
  });

  await t.test("the address follows a local file, and its closing", async () => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press("Open file")]);
    await chooser.setFiles(FILE);
    await page.waitForURL(/&local=classic\.nc/);
    await page.getByText("Local data").click();
    await press("Close the file");
    await page.waitForURL(url);
  });

  await t.test("a radar opens on its newest scan, and follows while the camera moves", async () => {
    await chooseSeries("Radar");
    assert.match(await title(), /00:20 UTC/);
    await control("application", /3-D view/).press("ArrowLeft");
    await arrive("radar", 25);
    assert.match(await title(), /00:25 UTC/);
    await addressed(true);
  });

  await t.test("it stays where the user steps to, and follows again from the newest", async () => {
    await press("Earlier");
    await arrive("radar", 30);
    assert.match(await title(), /00:20 UTC/);
    await addressed(false);
    await press("Later");
    await press("Later");
    // Each day's scans may be a dataset of their own.
    await arrive("next", 35, 40);
    assert.match(await title(), /00:40 UTC/);
  });

  await t.test("a link pins even the newest scan", async () => {
    await page.evaluate(() => viewer.openLink(viewer.link()));
    await control("application", /3-D view/).press("ArrowLeft");
    await arrive("next", 45);
    assert.match(await title(), /00:40 UTC/);
  });
});
