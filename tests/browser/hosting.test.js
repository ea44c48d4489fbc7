// Sites on real servers, with the settings that docs/publishing.md gives.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { forecast as gribForecast, publish, timeAt } from "./forecasts.js";
import { open, scratch, show, skybrick, survey } from "./harness.js";
import { bareEnvironment, nginx, python, s3 } from "./servers.js";

const DOC = readFileSync(new URL("../../docs/publishing.md", import.meta.url), "utf8");
const SCENE = { shadows: false, layers: [{ type: "slice", variable: "t", axis: "level", at: 500 }] };
const PORTAL = ["--origin", "https://portal.example"];

/** The code block of the documentation that holds `text`. */
const documented = (text) =>
  [...DOC.matchAll(/```\w+\n(.*?)```/gs)].find(([, code]) => code.includes(text))[1];
const run = (command, args, env) => promisify(execFile)(command, args, { env });
const site = (...args) => skybrick("site", ...args, "--no-poster");

/** What `verify` finds wrong: each finding on one line. */
function findings(...args) {
  let said;
  try {
    said = skybrick("verify", ...args);
  } catch (failure) {
    said = `${failure.stdout}\n\n${failure.stderr}`;
  }
  return said
    .split("\n\n")
    .flatMap((part) => (/^(error|warning)/.test(part) ? part.replaceAll("\n", "") : []));
}

function assertFindings(found, ...patterns) {
  const matches = patterns.map((pattern) => found.filter((finding) => pattern.test(finding)).length);
  assert.deepEqual([found.length, ...matches], [patterns.length, ...patterns.map(() => 1)], found.join("\n"));
}

const temperature = (hour, { lon, lat }) => 250 + hour + lon - 2 * lat;

/** The dataset of a forecast that starts at `hour`, by way of a Zarr store. */
function forecast(hour) {
  const [store, steps] = [join(scratch, `${hour}.zarr`), Array.from({ length: 12 }, (_, n) => n)];
  const level = steps.flatMap((lat) => steps.map((lon) => temperature(hour, { lon, lat })));
  const hours = { units: "hours since 2000-01-01" };
  const arrays = {
    time: [["time"], [hour], hours],
    start: [[], [hour], { ...hours, standard_name: "forecast_reference_time" }],
    level: [["level"], [700, 300], { units: "hPa" }],
    lat: [["lat"], steps, { units: "degrees_north" }],
    lon: [["lon"], steps, { units: "degrees_east" }],
    t: [["time", "level", "lat", "lon"], [...level, ...level], { units: "K", coordinates: "start" }],
  };
  for (const [name, [dimensions, values, attributes]] of Object.entries(arrays)) {
    const shape = dimensions.map((dimension) => arrays[dimension][1].length);
    const plain = {
      zarr_format: 2,
      dtype: "<f4",
      order: "C",
      compressor: null,
      filters: null,
      fill_value: null,
    };
    mkdirSync(join(store, name), { recursive: true });
    writeFileSync(join(store, name, ".zarray"), JSON.stringify({ ...plain, shape, chunks: shape }));
    writeFileSync(
      join(store, name, ".zattrs"),
      JSON.stringify({ ...attributes, _ARRAY_DIMENSIONS: dimensions }),
    );
    writeFileSync(join(store, name, shape.map(() => 0).join(".") || "0"), new Float32Array(values));
  }
  writeFileSync(join(store, ".zgroup"), '{"zarr_format": 2}');
  skybrick("convert", store, "-o", join(scratch, `run-${hour}`));
  return join(scratch, `run-${hour}`);
}

const [early, late] = [0, 3].map(forecast);
const root = join(scratch, "www");
const weather = join(root, "weather");
site(early, "-o", weather);

/** Opens a site, and holds its picture against the formula. Gives the bricks' responses too. */
async function openSite(t, url, hour = 0) {
  const responses = [];
  const page = await open(t, url, {
    before: (page) => page.on("response", (answer) => responses.push(answer)),
  });
  await page.evaluate(() => customElements.whenDefined("skybrick-viewer"));
  await show(page, SCENE);
  const [hit] = await survey(page, 3);
  const exact = temperature(hour, hit);
  assert.ok(Math.abs(hit.value - exact) < 0.05, `${hit.value} is drawn for ${exact}`);

  const folder = new URL(".", url).href;
  const strays = responses.filter((answer) => !answer.ok() || !answer.url().startsWith(folder));
  assert.deepEqual(
    strays.map((answer) => answer.url()),
    [],
  );
  const bricks = responses.filter((answer) => /objects.*bin$/.test(answer.url()));
  assert.ok(bricks.length > 0);
  return { page, bricks };
}

test("nginx passes as documented, and may compress the bricks too", async (t) => {
  const settings = documented("location /weather/").replace("/srv", root);
  site(early, "-o", join(root, "all/weather"));
  const compressingAll = settings
    .replace("/weather/", "/all/weather/")
    .replace(/gzip_types.*/, "gzip_types *; gzip_min_length 0;");
  const careless = `location /careless/ { alias ${weather}/; types {} expires 1d; }`;
  const host = await nginx(t, join(scratch, "nginx"), settings + compressingAll + careless);

  for (const path of ["weather", "all/weather"])
    assertFindings(findings(`${host.origin}/${path}`, ...PORTAL));
  assert.equal((await fetch(`${host.origin}/weather/.skybrick-site/record.json`)).status, 404);
  const mistakes = findings(`${host.origin}/careless/`, ...PORTAL).join("\n");
  for (const remedy of [
    /^error.*text\/javascript/m,
    /application\/wasm/,
    /^error.*CORS/m,
    /^error.*no-cache/m,
  ])
    assert.match(mistakes, remedy);

  const secure = `${host.secureOrigin}/weather/`;
  assertFindings(findings(secure), /^error.*certificate/);
  process.env.SSL_CERT_FILE = host.certificate;
  assertFindings(findings(secure));
  delete process.env.SSL_CERT_FILE;

  const { bricks } = await openSite(t, `${host.origin}/all/weather/`);
  assert.ok(bricks.every((answer) => answer.headers()["content-encoding"] === "gzip"));
});

test("a host that lets all be kept for ten minutes, as GitHub Pages does, passes and shows new data", async (t) => {
  const add = (name, run, step) => publish(join(root, "pages"), "Model", gribForecast(name, run, [step]));
  add("00z", 0, 0);
  const settings = documented("location /weather/")
    .replace("/srv", root)
    .replace("/weather/", "/pages/")
    .replace(/Cache-Control .*/g, "Cache-Control max-age=600;");
  const url = `${(await nginx(t, join(scratch, "nginx-pages"), settings)).origin}/pages/`;
  assertFindings(findings(url, ...PORTAL), /^warning.*600 s.*later/, /^warning.*immutable/);

  const page = await open(t, url);
  const times = () => page.evaluate(() => viewer.times());
  const check = () => page.evaluate(() => viewer.checkForUpdates());
  assert.deepEqual(await times(), [timeAt(0)]);
  add("00z", 0, 6);
  assert.deepEqual(await check().then(times), [0, 6].map(timeAt));
  add("00z", 0, 12);
  assert.deepEqual(await page.reload().then(times), [0, 6, 12].map(timeAt));
  add("18z", 18, 0);
  assert.deepEqual(await check().then(times), [timeAt(18)]);
});

test("python's server, which ignores Range and dates by the second, shows a site and its next run", async (t) => {
  const [url, folder] = [`${await python(t, root)}/a/b%20c/`, join(root, "a/b c")];
  site(early, "-o", folder, "--title", "Demo");
  const first = await fetch(`${url}catalogue.json`, { headers: { range: "bytes=0-0" } });
  assert.equal(first.status, 200);
  site(early, "-o", folder, "--title", "Renamed");
  const since = { "if-modified-since": first.headers.get("last-modified") };
  assert.equal((await fetch(`${url}catalogue.json`, { headers: since })).status, 200);
  assertFindings(findings(url), /CORS/, /caches guess/, /immutable/, /uncompressed/);

  const { page } = await openSite(t, url);
  const [pinned, following] = await page.evaluate(() =>
    [false, true].map((latest) => viewer.link({ latest })),
  );
  const render = (source, link) => {
    skybrick(
      "render",
      source,
      "--scene",
      link,
      "--size",
      "96x64",
      "--no-text",
      "-o",
      join(scratch, "link.png"),
    );
    return readFileSync(join(scratch, "link.png"));
  };
  site(late, "-o", folder, "--title", "Renamed");
  assert.deepEqual(render(url, pinned), render(early, pinned));
  assert.deepEqual(render(folder, following), render(late, following));
  assert.throws(() => render(late, pinned), /the run 200001010000/);

  await page.evaluate(() => viewer.setAttribute("poll-seconds", "5"));
  await page.evaluate((link) => viewer.openLink(link), following);
  skybrick("site", late, "-o", folder, "--keep", "1");
  await page.waitForFunction(() => viewer.scene.time === "2000-01-01T03:00:00Z");
  assert.throws(() => render(url, pinned), /expired/);
  assert.match(await (await fetch(url)).text(), /poster="poster.png"/);
  assert.equal(readFileSync(join(folder, "poster.png")).readUInt32BE(16), 1280);
});

test("an S3 bucket passes as documented, and loses its retired runs", async (t) => {
  const home = join(scratch, "s3");
  const { origin, accessKey, secretKey } = await s3(t, home);
  const remote = {
    TYPE: "s3",
    PROVIDER: "SeaweedFS",
    ENDPOINT: origin,
    ACCESS_KEY_ID: accessKey,
    SECRET_ACCESS_KEY: secretKey,
  };
  const settings = Object.entries(remote).map(([name, value]) => [`RCLONE_CONFIG_S3_${name}`, value]);
  const env = { ...bareEnvironment(home), ...Object.fromEntries(settings) };
  const put = (path, body) => {
    const digest = (kind, letters) => createHash(kind).update(body).digest(letters);
    const headers = [
      `x-amz-content-sha256: ${digest("sha256", "hex")}`,
      `content-md5: ${digest("md5", "base64")}`,
      "content-type: text/plain",
    ];
    const signing = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", `${accessKey}:${secretKey}`];
    const request = [...headers.flatMap((header) => ["-H", header]), "-X", "PUT", "--data-binary", body];
    return run("curl", ["-sSf", ...signing, ...request, `${origin}/${path}`], env);
  };
  writeFileSync(join(home, "upload-site"), documented("rclone sync"));
  const [folder, url] = [join(scratch, "for-s3"), `${origin}/bucket/weather/`];
  const upload = () => run("sh", [join(home, "upload-site"), folder, "s3:bucket/weather"], env);

  site(early, "-o", folder, "--title", "Demo");
  await put("bucket", "");
  await upload();
  assertFindings(findings(url), /forbidden/);

  await put("bucket?policy=", documented("s3:GetObject").replace("BUCKET", "bucket"));
  const tags = ([name, values]) => [values].flat().map((value) => `<${name}>${value}</${name}>`);
  const [rule] = JSON.parse(documented("AllowedOrigins").replace(/(Origin|Method)s/g, "$1"));
  const xml = Object.entries(rule).flatMap(tags).join("");
  await put("bucket?cors=", `<CORSConfiguration><CORSRule>${xml}</CORSRule></CORSConfiguration>`);
  assertFindings(findings(url, ...PORTAL), /uncompressed/);
  assert.equal((await fetch(`${url}.skybrick-site/record.json`)).status, 404);

  const listed = async () => (await (await fetch(`${url}catalogue.json`)).json()).datasets;
  const [retired] = await listed();
  site(late, "-o", folder, "--title", "Demo", "--keep", "1");
  await upload();
  assert.deepEqual(
    (await listed()).map(({ run }) => run),
    ["2000-01-01T03:00:00Z"],
  );
  assert.equal((await fetch(`${url}${retired.url}skybrick.json`)).status, 404);
  await openSite(t, `${url}index.html`, 3);
});
