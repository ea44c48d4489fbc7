// The pages of examples/, in a site under a strict policy, and through them what a host can do.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { forecast, host, PLACE, publish, temperature, timeAt } from "./forecasts.js";
import {
  inEngine,
  loseDevice,
  open,
  ROOT,
  STRICT_POLICY,
  scratch,
  settledScene,
  show,
  untilInEngine,
} from "./harness.js";

const site = join(scratch, "site");
publish(site, "Model", forecast("00z", 0, [0, 6]));
const folders = [site, join(ROOT, "examples")];
const { url, log } = Object.assign(await host(folders), { ignoresRanges: true });

const DOWN = { lon: PLACE.lon, lat: PLACE.lat, distance_km: 3000, heading: 0, pitch: 90 };
const SLICE = { type: "slice", variable: "t", axis: "level", at: 500 };
const near = (value, expected, bound = 0.02) =>
  assert.ok(Math.abs(value - expected) < bound, `${value}, not ${expected}`);

/** The picture's pixels as `#rrggbb`, by rows. */
async function colorsOf(page) {
  await page.evaluate(() => document.activeElement.blur() ?? viewer.settled());
  const png = await page.screenshot({ clip: await page.locator("skybrick-viewer").boundingBox() });
  return page.evaluate(async (png) => {
    const image = await createImageBitmap(new Blob([Uint8Array.fromBase64(png)]));
    const { width, height } = image;
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, width, height);
    const hex = (n) =>
      `#${[...data.slice(4 * n, 4 * n + 3)].map((part) => part.toString(16).padStart(2, "0")).join("")}`;
    return Array.from({ length: height }, (_, y) =>
      Array.from({ length: width }, (_, x) => hex(y * width + x)),
    );
  }, png.toString("base64"));
}
const middleOf = (list) => list[list.length >> 1];

test("the plain page", async (t) => {
  const origins = new Set();
  const inThreads = () => (GPUSupportedFeatures.prototype.values = () => [].values());
  async function before(page) {
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    await page.addInitScript(() => {
      window.heard = [];
      const names = ["progress", "settled", "scenechange", "hover", "pick", "error"];
      for (const name of names)
        document.addEventListener(name, ({ detail }) => heard.push({ name, ...detail }), true);
    });
  }
  const page = await open(t, `${url}plain/`, { before, inThreads, deviceScaleFactor: 0.5 });
  const heard = async (name) =>
    (await page.evaluate(() => heard.splice(0))).filter((event) => event.name === name);
  await show(page, { camera: DOWN, shadows: false, layers: [{ ...SLICE, palette: "frost" }] });

  await t.test("it lists the data, and tells how the loading goes", async () => {
    const lists = await page.evaluate(() =>
      Promise.all([viewer.variables(), viewer.times(), viewer.members()]),
    );
    assert.deepEqual(
      lists[0].map(({ name, units }) => [name, units]),
      [["t", "K"]],
    );
    assert.deepEqual(lists.slice(1), [
      [timeAt(0), timeAt(6)],
      [0, 1],
    ]);
    assert.equal(await page.getByLabel("Slice of").inputValue(), "t");
    const events = await page.evaluate(() => heard.splice(0));
    const pending = events.filter(({ name }) => name === "progress").map(({ pending }) => pending);
    assert.ok(pending[0] > 0 && pending.at(-1) === 0, `${pending}`);
    const shown = { time: timeAt(0), run: timeAt(0), full_resolution: true, ranges: [[230, 300]] };
    assert.deepEqual(events.at(-1), { name: "settled", ...shown });
    assert.ok(!events.some(({ name }) => name === "error"));
  });

  await t.test("it needs no optional feature, no range and no third party", async () => {
    assert.equal(
      await inEngine(page, () => [...gpu.devices[0].features].includes("float32-filterable")),
      false,
    );
    assert.ok(log.every(({ method }) => method === "GET"));
    assert.deepEqual([...origins], [new URL(url).origin]);
  });

  await t.test("hover and pick give the value under the pointer", async () => {
    await page.evaluate(() => viewer.setAttribute("hide", "all"));
    await page.locator("skybrick-viewer canvas").first().click();
    await page.waitForFunction(() =>
      ["hover", "pick"].every((name) => heard.some((event) => event.name === name && event.hit)),
    );
    const [{ hit }] = await heard("pick");
    near(hit.lon, PLACE.lon, 0.3);
    near(hit.value, temperature({ run: 0, step: 0, lat: hit.lat }));
    assert.match(await page.locator("output").first().innerText(), /^2[12]\d\.\d at 1[45]\.\d°/);
  });

  await t.test("a change says who made it, and a problem is told once", async () => {
    await page.keyboard.press("+");
    const { camera } = await settledScene(page);
    const [change, ...others] = await heard("scenechange");
    assert.deepEqual([change.source, change.scene.camera, others], ["user", camera, []]);
    await show(page, { camera: DOWN, layers: [{ type: "slice", variable: "rainbow" }] });
    await page.evaluate(() => viewer.redraw());
    const events = await page.evaluate(() => heard.splice(0));
    const told = (wanted) => events.filter(({ name }) => name === wanted);
    assert.deepEqual(
      told("scenechange").map(({ source }) => source),
      ["api"],
    );
    assert.deepEqual(
      told("error").map(({ code, fatal }) => [code, fatal]),
      [["unknown_variable", false]],
    );
  });

  await t.test("the host's palette colours the data, and goes into the scene", async () => {
    const stops = [
      [200, "#00ff00"],
      [300, "#00ff00"],
    ];
    await page.evaluate((green) => (viewer.palettes = { green }), stops);
    const scene = await show(page, { camera: DOWN, map: false, layers: [{ ...SLICE, palette: "green" }] });
    assert.deepEqual(scene.layers[0].palette, stops);
    assert.equal(middleOf(middleOf(await colorsOf(page))), "#00ff00");
  });

  await t.test("a screenshot is a PNG of the picture", async () => {
    const shot = await page.evaluate(async () => {
      const blob = await viewer.screenshot();
      const image = await createImageBitmap(blob);
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      const { data } = context.getImageData(0, 0, image.width, image.height);
      const green = new Uint32Array(data.buffer).filter((pixel) => pixel === 0xff00ff00).length;
      return { type: blob.type, isGreen: green > 0.1 * image.width * image.height };
    });
    assert.deepEqual(shot, { type: "image/png", isGreen: true });
  });

  await t.test("CSS variables colour the map", async () => {
    await show(page, { camera: { ...DOWN, distance_km: 12_000 }, layers: [] });
    await page.evaluate(() => viewer.style.setProperty("--skybrick-paper", "rgb(255 240 200)"));
    const colors = await colorsOf(page);
    assert.equal(colors[2][2], "#fff0c8");
    assert.ok(colors.flat().includes("#cfe3e0"));
  });

  await t.test("GeoJSON is drawn where it belongs, whatever its encoding", async () => {
    const parallel = {
      type: "LineString",
      coordinates: [
        [10, PLACE.lat],
        [20, PLACE.lat],
      ],
    };
    writeFileSync(join(site, "windows.geojson"), `\ufeff${JSON.stringify(parallel)}\r\n`, "utf16le");
    await show(page, { camera: DOWN, layers: [] });
    await page.evaluate(() => (viewer.overlays = [{ data: "../windows.geojson", color: "#f0f", width: 6 }]));
    const colors = await colorsOf(page);
    const rows = colors.flatMap((row, y) => (row.includes("#ff00ff") ? [y + 0.5] : []));
    near((rows[0] + rows.at(-1)) / 2, colors.length / 2, 1);
    const row = middleOf(colors);
    near((row.indexOf("#ff00ff") + row.lastIndexOf("#ff00ff") + 1) / 2, row.length / 2, 1);
  });

  await t.test("the host's borders replace the built-in ones, even if they cannot be read", async () => {
    const withBorders = async (borders) => {
      await page.evaluate((borders) => Object.assign(viewer, { overlays: [], borders }), borders);
      return (await colorsOf(page)).map((row) => row.join(""));
    };
    const [builtIn, none] = [await withBorders(null), await withBorders("none")];
    assert.notDeepEqual(builtIn, none);
    const own = await withBorders({
      type: "LineString",
      coordinates: [
        [12, 47],
        [18, 53],
      ],
    });
    assert.notDeepEqual(own, none);
    const corner = (colors) => colors.slice(0, colors.length >> 2);
    assert.deepEqual(corner(own), corner(none));
    assert.notDeepEqual(corner(builtIn), corner(none));
    await heard();
    assert.deepEqual(corner(await withBorders("missing.geojson")), corner(none));
    const [error] = await heard("error");
    assert.deepEqual([error.code, error.fatal], ["bad_geojson", false]);
    assert.match(error.message, /missing\.geojson.*404/);
  });

  await t.test("it speaks the page's language, or the host's own words", async () => {
    const scene = await page.evaluate(() => {
      viewer.borders = null;
      viewer.removeAttribute("hide");
      document.documentElement.lang = "zh-Hans-CN";
      return viewer.scene;
    });
    await page.getByRole("slider", { name: "时间" }).waitFor();
    await page.evaluate(() => (viewer.strings = { time: "时效" }));
    await page.getByRole("slider", { name: "时效" }).waitFor();
    assert.deepEqual(await settledScene(page), scene);
  });
});

test("the iframe", async (t) => {
  const page = await open(t, `${url}iframe/`);
  const expose = () =>
    page.evaluate(async () => {
      window.remote = (await import("./main.js")).viewer;
      await remote.settled();
    });
  await expose();

  await t.test("the page drives it, and hears of its errors by code", async () => {
    await page.getByLabel("Time").selectOption(timeAt(6));
    await page.frames()[1].waitForFunction((time) => viewer.scene.time === time, timeAt(6));
    near(await page.evaluate((place) => remote.probe("t", place), PLACE), temperature({ run: 0, step: 6 }));
    assert.equal(await page.evaluate(() => failureOf(remote.setScene({ camra: {} }))), "bad_scene");
    const bomb = () => failureOf(remote.configure({ overlays: [{ data: Array(4e9) }] }));
    assert.equal(await page.evaluate(bomb), "bad_message");
    assert.equal(
      await page.evaluate(() => failureOf(remote.configure({ overlays: Array(65) }))),
      "bad_geojson",
    );
    assert.equal(await page.evaluate(() => remote.screenshot().then((blob) => blob.type)), "image/png");
  });

  await t.test("its scene comes back after the device is lost", async () => {
    await loseDevice(page, page.frames()[1]);
    assert.equal((await page.evaluate(() => remote.pick(194, 121))).layer, 0);
  });

  await t.test("its link opens the host's page, and outranks the host's scene", async () => {
    const scene = await page.evaluate(() =>
      remote
        .setScene({ camera: { heading: 77 }, layers: [] })
        .then(remote.settled)
        .then(remote.getScene),
    );
    await page.getByRole("button", { name: "Make a link" }).click();
    const link = await page.getByRole("link").getAttribute("href");
    assert.ok(link.startsWith(`${url}iframe/#scene=`), link);
    assert.equal(await page.frames()[1].evaluate(() => viewer.link()), link);
    await page.goto(link);
    await page.reload();
    await expose();
    assert.deepEqual(await page.evaluate(() => remote.getScene()), scene);
  });

  await t.test("another origin may drive it only once it is listed", async () => {
    const other = await host(folders, `${STRICT_POLICY}; frame-src ${url}`);
    writeFileSync(join(site, "blank.html"), "<!doctype html><body>");
    await page.goto(`${other.url}blank.html`);
    const attempt = (message) =>
      page.evaluate(
        async ({ src, message }) => {
          const { connect } = await import("./client.js");
          const frame = Object.assign(document.createElement("iframe"), { src });
          document.body.replaceChildren(frame);
          const remote = connect(frame, { catalogue: "catalogue.json", scene: { layers: [] } });
          const times = await remote.times().catch((error) => error.code);
          const answer = Promise.withResolvers();
          addEventListener("message", ({ data }) => data.id === "raw" && answer.resolve(data.error?.code));
          frame.contentWindow.postMessage({ id: "raw", ...message }, new URL(src).origin);
          const answers = [times, await answer.promise];
          remote.close();
          return [...answers, await failureOf(remote.settled())];
        },
        { src: `${url}iframe.html`, message },
      );
    assert.deepEqual(await attempt({ skybrick: 1, method: "getScene" }), [
      "forbidden_origin",
      "forbidden_origin",
      "closed",
    ]);
    writeFileSync(join(site, "iframe-origins.json"), JSON.stringify([`${new URL(other.url).origin}/`]));
    assert.deepEqual(await attempt({ skybrick: 2, method: "getScene" }), [
      [timeAt(0), timeAt(6)],
      "bad_message",
      "closed",
    ]);
  });
});

test("the ensemble's four panels", async (t) => {
  const page = await open(t, `${url}ensemble/`, {
    viewport: { width: 800, height: 720 },
    deviceScaleFactor: 0.25,
  });
  const panels = page.locator("skybrick-viewer");
  const scenes = () =>
    panels.evaluateAll((all) =>
      Promise.all(all.map((one) => one.settled())).then(() => all.map((one) => one.scene)),
    );
  const [before] = await scenes();

  await page.locator("#spread canvas").first().press("ArrowLeft");
  await page.locator("#first").getByRole("button", { name: "Later" }).click();
  await scenes();
  await page.getByLabel("Variable").first().dispatchEvent("change");
  const after = await scenes();
  assert.ok(after[1].layers[0].range);
  assert.deepEqual(after[1].layers[0].range, after[2].layers[0].range);
  assert.notDeepEqual(after[0].camera, before.camera);
  for (const { camera, time } of after) assert.deepEqual([camera, time], [after[0].camera, timeAt(6)]);

  const hits = await panels.evaluateAll((all) =>
    Promise.all(all.map((one) => one.pick(one.clientWidth / 2, one.clientHeight / 2))),
  );
  const [first, second] = [0, 1].map((member) => temperature({ run: 0, step: 6, member, lat: hits[0].lat }));
  for (const [n, expected] of [first, second, (first + second) / 2].entries()) near(hits[n].value, expected);
  // As numpy.std has it, of two values that are 10 apart.
  near(hits[3].value, 5);
  assert.equal(await inEngine(page, () => gpu.devices.length), 1);
});

test("the React app", async (t) => {
  const app = join(scratch, "examples/react");
  const isSource = (path) => !/react\/(node_modules|dist)/.test(path);
  cpSync(join(ROOT, "examples"), join(scratch, "examples"), { recursive: true, filter: isSource });
  // As npm would install them: the package is its package.json and dist/.
  const modules = join(app, "node_modules");
  mkdirSync(join(modules, "skybrick"), { recursive: true });
  for (const name of ["package.json", "dist"])
    cpSync(join(ROOT, name), join(modules, "skybrick", name), { recursive: true });
  for (const name of readdirSync(join(ROOT, "node_modules")))
    symlinkSync(join(ROOT, "node_modules", name), join(modules, name));
  const run = (command, ...args) =>
    execFileSync(command, args, { cwd: app, stdio: "pipe", encoding: "utf8" });

  await t.test("the package can be imported on a server", () => {
    const script =
      "const all = await Promise.all([import('skybrick'), import('skybrick/client')]); console.log(all.flatMap(Object.keys).join())";
    assert.equal(
      run(process.execPath, "--input-type=module", "-e", script).trim(),
      "SkybrickViewer,strings,connect",
    );
  });

  await t.test("it has the right types, builds, and mounts again and again", async (t) => {
    run(join(modules, ".bin/tsc"));
    run(join(modules, ".bin/vite"), "build", "--outDir", join(site, "react"));
    const page = await open(t, `${url}react/`);
    const valid = page.getByText(`Valid ${timeAt(0)}`);
    await valid.waitFor();
    assert.ok(page.workers().length > 0);
    await page.getByLabel("Show the viewer").uncheck();
    await untilInEngine(page, () => gpu.devices.length && !gpu.textures.size);
    await page.getByLabel("Show the viewer").check();
    assert.equal((await settledScene(page)).layers[0].type, "slice");
    near(await page.evaluate((place) => viewer.probe("t", place), PLACE), temperature({ run: 0, step: 0 }));
    assert.ok(log.some(({ path }) => /react\/assets\/map-50m.*\.bin$/.test(path)));
  });
});
