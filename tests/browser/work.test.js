// What the user has done is not lost, and the page does not mislead while data are slow or away.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { forecast, host, publish, timeAt } from "./forecasts.js";
import { drag, handsOn } from "./hands.js";
import { open, ROOT, scratch, settledScene, show } from "./harness.js";

const FILE = join(ROOT, "crates/ingest/tests/netcdf/fixtures/classic.nc");
const SCREEN = { viewport: { width: 1000, height: 760 }, deviceScaleFactor: 0.1 };
const SLICE = { type: "slice", variable: "t", axis: "level", at: 500 };
const PLAIN = { shadows: false, map: false };

const folder = join(scratch, "site");
publish(folder, "Other", forecast("other", 0, [0], { members: [0] }));
publish(folder, "Model", forecast("06z", 6, [0, 6, 12], { members: [0] }));
writeFileSync(
  join(folder, "embed.html"),
  `<!doctype html><html lang="en"><script type="module" src="skybrick.js"></script>
  <skybrick-viewer catalogue="catalogue.json" hide="panel" open-files></skybrick-viewer>`,
);
const site = await host([folder]);

async function openFile(page) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), handsOn(page).press("Open file")]);
  await chooser.setFiles(FILE);
  await page.waitForURL(/&local=classic\.nc/);
}

test("the user's work", async (t) => {
  const page = await open(t, site.url, SCREEN);
  const { control, press, choose, enter, scene } = handsOn(page);
  const toast = () => page.locator(".toast:visible").innerText();

  await t.test("a section that is given up leaves the old one", async () => {
    const path = [5, 25].map((lon) => [lon, 50]);
    await show(page, { ...PLAIN, layers: [SLICE], path });
    await press("Draw a section");
    await page.keyboard.press(" ");
    await page.waitForFunction(() => viewer.scene.path.length === 1);
    await page.keyboard.press("Escape");
    assert.deepEqual((await settledScene(page)).path, path);
  });

  await t.test("undo leaves the time that a loop has reached, but not one that was chosen", async () => {
    await show(page, { ...PLAIN, layers: [{ ...SLICE, palette: "greys" }] });
    await choose("Palette", "plasma");
    await press("Play");
    await page.waitForFunction((first) => viewer.scene.time !== first, timeAt(6));
    await press("Pause");
    const { time } = await scene();
    await press("Later");
    for (const palette of ["plasma", "greys"]) {
      await press("Undo");
      assert.deepEqual([(await scene()).time, (await scene()).layers[0].palette], [time, palette]);
    }
  });

  await t.test("a double click removes one layer, and a new point and its drag are one step", async () => {
    const opacity = [220, 240].map((value) => [value, 0.1]);
    const layers = [SLICE, { ...SLICE, at: 250 }, { type: "volume", variable: "t", opacity }];
    await show(page, { ...PLAIN, layers });
    await control("button", "Remove layer").first().dblclick();
    assert.equal((await settledScene(page)).layers.length, 2);
    await page.locator(".card-title").last().click();
    await drag(page.locator(".plot"), [0.5, 0.5], [0.6, 0.3]);
    assert.equal((await scene()).layers[1].opacity.length, 3);
    await press("Undo");
    assert.deepEqual((await scene()).layers[1].opacity, opacity);
  });

  await t.test("a hidden slice's range keeps its other end", async () => {
    await show(page, { ...PLAIN, layers: [{ ...SLICE, hidden: true }] });
    await page.waitForURL(await page.evaluate(() => viewer.link()));
    await page.reload();
    await enter("Lowest value", 220);
    const [low, high] = (await scene()).layers[0].range;
    // The formula's greatest is 243 K at the first time, and 245 K at the last.
    assert.ok(low === 220 && high > 235 && high <= 246, `${low} to ${high}`);
  });

  await t.test("numbers that cannot be used are met in the controls' own words", async () => {
    await show(page, { ...PLAIN, layers: [{ ...SLICE, opacity: 0.5 }] });
    await enter("Opacity", 150);
    assert.equal((await scene()).layers[0].opacity, 1);
    await enter("Bands of", 0);
    assert.equal(await toast(), "An interval must be above 0");
    await enter("Position", 1e9);
    assert.equal(await toast(), "That value cannot be used here");
    await show(page, { ...PLAIN, layers: [SLICE], time: timeAt(7) });
    await page.getByText(/nothing for .*2024, 07:00 UTC; showing .*2024, 12:00 UTC/).waitFor();
  });

  await t.test("a link and a file take turns, and the host hears of each change", async () => {
    await show(page, { ...PLAIN, layers: [{ ...SLICE, at: 850 }] });
    const [link, model] = await page.evaluate(() => {
      window.changes = [];
      viewer.addEventListener("datachange", ({ detail }) => changes.push(detail.dataset));
      return [viewer.link(), viewer.datasetUrl];
    });
    const follow = async () => {
      // The address is written a moment after a change, and to go where one is does nothing.
      await page.waitForFunction((link) => location.href !== link, link);
      await page.evaluate((link) => (location.href = link), link);
      await page.waitForFunction((url) => changes.at(-1) === url, model);
      assert.equal((await settledScene(page)).layers[0].at, 850);
      assert.equal(await page.getByText("no longer on the server").count(), 0);
    };
    await openFile(page);
    await follow();
    await choose("Dataset", { label: "Other" });
    await page.waitForFunction(() => changes.at(-1).includes("other"));
    await settledScene(page);
    await follow();
    await openFile(page);
    await page.getByText("Local data").click();
    await press("Close the file");
    await page.waitForFunction((url) => changes.at(-1) === url, model);
    assert.equal(await page.evaluate(() => changes.length), 6);
  });

  await t.test("an imported table comes back with its variable, and stays in the menu", async () => {
    const table = join(scratch, "mine.pal");
    writeFileSync(table, "Color: 200 0 0 255\nColor: 300 255 0 0\n");
    await openFile(page);
    const [first, second] = await page.evaluate(() =>
      viewer.variables().then((all) => all.filter(({ surface }) => !surface).map(({ name }) => name)),
    );
    await show(page, { ...PLAIN, layers: [{ type: "slice", variable: first }] });
    await page.locator('input[accept*=".pal"]').setInputFiles(table);
    await page.waitForFunction(() => Array.isArray(viewer.scene.layers[0].palette));
    const palette = async () => (await settledScene(page)).layers[0].palette;
    const mine = await palette();
    await choose("Variable", second);
    assert.equal(typeof (await palette()), "string");
    await choose("Variable", first);
    assert.deepEqual(await palette(), mine);
    await choose("Palette", "greys");
    await choose("Palette", { label: "mine.pal" });
    assert.deepEqual(await palette(), mine);
  });
});

test("data that are slow or away", async (t) => {
  const held = new Map();
  const hold = (pattern) => {
    site.intercept = (name, response, bytes) =>
      pattern.test(name) && held.set(name, () => response.end(bytes));
  };
  t.after(() => (site.intercept = undefined));
  hold(/viewer_bg\.wasm|catalogue\.json/);
  const page = await open(t, `${site.url}embed.html`, SCREEN);
  const { control, press, choose } = handsOn(page);

  await t.test("the element has its size, and says that it is loading", async () => {
    for (const file of [/wasm/, /catalogue/]) {
      let name;
      while (!name) {
        await page.getByText("Loading").waitFor();
        name = [...held.keys()].find((name) => file.test(name));
      }
      const { width, height } = await page.locator("skybrick-viewer").boundingBox();
      assert.ok(Math.abs(width / height - 1.6) < 0.01, `${width} by ${height}`);
      held.get(name)();
    }
    site.intercept = undefined;
    await show(page, { ...PLAIN, layers: [SLICE] });
    assert.equal(await page.getByText("Loading").count(), 0);
  });

  await t.test("offline, the picture and the loop wait for the network", async () => {
    const url = await page.evaluate(() => viewer.datasetUrl);
    site.intercept = (_, response) => response.destroy();
    await choose("Dataset", { label: "Other" });
    await page.getByText("Cannot fetch Other").waitFor();
    assert.equal(await control("combobox", "Dataset").inputValue(), url);
    assert.equal((await settledScene(page)).time, timeAt(6));

    await page.evaluate(() => (window.haste = 20));
    await press("Play");
    await page.getByRole("alert").waitFor();
    site.intercept = undefined;
    await page.waitForFunction((last) => viewer.scene.time === last, timeAt(18));
    await press("Pause");
  });

  await t.test("a catalogue's failure does not blink, and its retries spare a dropped file", async () => {
    let tries = 0;
    site.intercept = (name, response, bytes) => {
      const send = () => response.setHeader("content-type", "text/javascript").end(bytes);
      if (name.endsWith("/converter.js")) return held.set("converter", send);
      return name === "catalogue.json" && ++tries && response.writeHead(503).end();
    };
    await page.reload();
    await page.evaluate(() => (window.haste = 50));
    await page.getByRole("alert").waitFor();
    await page.evaluate(
      (bytes) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], "classic.nc"));
        viewer.shadowRoot.querySelector(".page").dispatchEvent(new DragEvent("drop", { dataTransfer }));
        window.blinks = 0;
        setInterval(() => (blinks += !viewer.shadowRoot.querySelector(".failure:not([hidden])")), 2);
      },
      [...readFileSync(FILE)],
    );
    for (const enough = tries + 12; tries < enough || !held.has("converter"); ) await page.waitForTimeout(20);
    assert.equal(await page.evaluate(() => blinks), 0);
    held.get("converter")();
    await page.getByText("Local data").waitFor();
  });
});
