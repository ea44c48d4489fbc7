// Opening the user's own files in the page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import axe from "axe-core";
import { open, portal, ROOT, realFile, STRICT_POLICY, scratch, serve, skybrick } from "./harness.js";

const fixture = (name) => join(ROOT, "crates/ingest/tests/netcdf/fixtures", name);
const RUN = ["split_levels.nc", "split_surface.nc"].map(fixture);
const RADAR = join(ROOT, "crates/convert/tests/convert/radar/fixtures/volume.h5");
const PLACE = { lon: -2, lat: 44, pressure_hpa: 600 };
const NO_LAYERS = { layers: [] };

const hosted = join(scratch, "hosted");
skybrick("convert", fixture("classic.nc"), "-o", hosted);
const served = await serve("serve", hosted);
const elsewhere = await portal(served);
const embed = (script, attributes) =>
  `<script type="module" src="${script}"></script><skybrick-viewer ${attributes}></skybrick-viewer>`;
const foreign = await portal(
  served,
  { "page.html": embed(`${elsewhere}skybrick.js`, "open-files fill-window") },
  {
    "content-security-policy": `default-src 'self' ${elsewhere}; script-src ${elsewhere} 'wasm-unsafe-eval'`,
  },
);
const site = await portal(
  served,
  {
    "empty.html": embed("skybrick.js", "open-files fill-window"),
    "plain.html": embed("skybrick.js", 'src="data/"'),
  },
  { "content-security-policy": STRICT_POLICY },
);

const upload = (path) => ({ name: basename(path), mimeType: "", buffer: readFileSync(path) });

/** Spares the host's own data their layers. */
const clearAtOnce = (page) =>
  page.addInitScript(
    (scene) => addEventListener("DOMContentLoaded", () => (viewer.scene = scene)),
    NO_LAYERS,
  );

async function choose(page, files) {
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    page.getByRole("button", { name: "Open file" }).last().press("Enter"),
  ]);
  await chooser.setFiles(files);
}

/** Tells whether the viewer took them. `copies` repeats each file's bytes. */
const drop = (page, files, copies = 1) =>
  page.evaluate(
    ([files, copies]) => {
      const dataTransfer = new DataTransfer();
      for (const [name, bytes] of files) {
        dataTransfer.items.add(new File(Array(copies).fill(new Blob([Uint8Array.fromBase64(bytes)])), name));
      }
      const target = viewer.shadowRoot.querySelector("canvas");
      const send = (type) =>
        target.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true }));
      return [send("dragover"), send("drop")].every((isLeftAlone) => !isLeftAlone);
    },
    [files.map(({ name, buffer }) => [name, buffer.toString("base64")]), copies],
  );

async function violations(page) {
  await page.evaluate(axe.source);
  return page.evaluate(async () => (await axe.run(viewer)).violations.map(({ id }) => id));
}

const untilLocal = (page) => page.waitForFunction(() => viewer.datasetUrl.startsWith("dropped:"));

/** Layers would only take long to draw. */
async function clearOnceLocal(page) {
  await untilLocal(page);
  await page.evaluate((scene) => (viewer.scene = scene), NO_LAYERS);
}

/** The page's value and the command's, for the same files. */
async function assertConverted(page, paths, variable, place) {
  const folder = join(scratch, basename(paths[0]));
  skybrick("convert", ...paths, "-o", folder);
  const level = place.pressure_hpa ? `${place.pressure_hpa}hPa` : `${place.height_m}m`;
  const at = `--at=${place.lon},${place.lat},${level}`;
  const expected = Number.parseFloat(skybrick("probe", folder, "--variable", variable, at));
  const value = await page.evaluate((question) => viewer.probe(...question), [variable, place]);
  assert.ok(Math.abs(value - expected) <= 1e-5 * Math.abs(expected), `${value} is not ${expected}`);
}

test("an empty viewer refuses bad files in words, converts good ones in a worker, and sends nothing", async (t) => {
  const page = await open(t, `${site}empty.html`);
  const [requests, workers] = [[], []];
  await page.getByText("Drop a weather file here").waitFor();
  page.context().on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
  page.on("worker", (worker) => workers.push(worker.url()));
  await page.evaluate(() => {
    window.codes = [];
    viewer.addEventListener("error", ({ detail }) => codes.push(detail.code));
  });

  const refusal = async () => {
    await page.getByRole("alert").waitFor();
    const words = await page.getByRole("dialog").innerText();
    assert.deepEqual(await violations(page), []);
    await page.keyboard.press("Escape");
    return words;
  };
  await drop(page, [{ name: "global.grib2", buffer: Buffer.alloc(1 << 16) }], 5000);
  assert.match(await refusal(), /Too large.*256 MB.*skybrick view global\.grib2/s);
  assert.ok(!requests.some((request) => request.includes("converter")));
  await drop(page, [{ name: "a b.gz", buffer: gzipSync(Buffer.alloc(1 << 20)) }], 300);
  assert.match(await refusal(), /Too large.*skybrick view FILE/s);
  await drop(page, Array(10_001).fill({ name: "empty", buffer: Buffer.alloc(0) }), 0);
  assert.match(await refusal(), /Too large.*10000 files/s);
  await drop(page, [{ name: "<b>notes", buffer: Buffer.from("no weather") }]);
  assert.match(await refusal(), /<b>notes: it is not GRIB/);
  await drop(page, [...RUN, RADAR].map(upload));
  assert.match(await refusal(), /split_levels\.nc and volume\.h5 are not of one model or radar/);
  assert.deepEqual(await page.evaluate(() => codes), [
    ...Array(3).fill("file_too_large"),
    ...Array(2).fill("bad_file"),
  ]);

  await choose(page, RUN);
  await clearOnceLocal(page);
  await assertConverted(page, RUN, "t", PLACE);
  assert.ok(workers.some((url) => url.includes("converter.js")));
  for (const request of requests)
    assert.match(request, /^GET http:.*\/portal\/([\w-]+\.(js|wasm|bin))(\?no-inline)?$/);

  await page.getByText("Local data").click();
  assert.deepEqual(await violations(page), []);
  await page.evaluate(() => {
    const element = viewer;
    element.remove();
    document.body.append(element);
  });
  await assertConverted(page, RUN, "t", PLACE);
});

test("a served page takes files, and a link to them says that they are local and waits for them", async (t) => {
  const page = await open(t, served, { before: clearAtOnce });
  await page.evaluate(() => viewer.ready);
  assert.ok(await drop(page, RUN.map(upload).reverse()));
  await clearOnceLocal(page);
  const link = await page.evaluate(async () => {
    viewer.scene = { layers: [], camera: { heading: 123 } };
    await viewer.settled();
    return viewer.link();
  });
  assert.match(link, /&local=split_levels\.nc/);
  await page.evaluate((scene) => (viewer.scene = scene), NO_LAYERS);
  await page.getByText("Local data").click();
  await page.getByRole("button", { name: "Close the file" }).click();
  await page.evaluate(() => viewer.ready);
  assert.equal(await page.evaluate(() => viewer.datasetUrl), `${served}data/`);

  const heading = () => page.evaluate(() => viewer.settled().then(() => viewer.scene.camera.heading));
  await page.evaluate((link) => viewer.openLink(link), link);
  await page.getByText(/local data.*open split_levels\.nc/).waitFor();
  assert.equal(await heading(), 0);
  await choose(page, RUN);
  await untilLocal(page);
  assert.equal(await heading(), 123);
});

test("an embed leaves drops to its page unless it asks for them", async (t) => {
  const page = await open(t, `${site}plain.html`, { before: clearAtOnce });
  await page.evaluate(() => viewer.settled());
  assert.equal(await drop(page, RUN.map(upload)), false);
  assert.equal(await page.getByRole("button", { name: "Open file" }).count(), 0);
});

test("a viewer from another origin converts on the page where the policy allows no worker", async (t) => {
  // The breach is what the viewer learns it from.
  const before = (page) => page.removeAllListeners("console");
  const page = await open(t, `${foreign}page.html`, { before });
  await choose(page, RUN);
  await clearOnceLocal(page);
  await assertConverted(page, RUN, "t", PLACE);
  assert.deepEqual(page.workers(), []);
});

const radar = realFile("radar-polar/odim_jabbeke_2019-06-06.h5");
test("a real radar volume", { skip: !radar && "../shared/data is absent" }, async (t) => {
  const page = await open(t, `${site}empty.html`);
  await choose(page, [radar]);
  await clearOnceLocal(page);
  await assertConverted(page, [radar], "reflectivity", { lon: 3.21566, lat: 52.0099, height_m: 5186 });
});
