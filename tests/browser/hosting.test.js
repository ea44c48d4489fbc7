// Sites on real servers, with the settings that docs/portals/publish.md gives.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { promisify } from "node:util";
import { forecast as gribForecast, host as portalHost, publish, standIn, timeAt } from "./forecasts.js";
import { open, SKYBRICK, STRICT_POLICY, scratch, show, skybrick, survey } from "./harness.js";
import { bareEnvironment, caddy, nginx, python, relay, s3 } from "./servers.js";

const DOC = readFileSync(new URL("../../docs/portals/publish.md", import.meta.url), "utf8");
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

/** Opens a site, and holds its picture against the formula. Gives the packs' responses too. */
async function openSite(t, url, hour = 0, folder = url) {
  const responses = [];
  const page = await open(t, url, {
    before: (page) => page.on("response", (answer) => responses.push(answer)),
  });
  await page.evaluate(() => customElements.whenDefined("skybrick-viewer"));
  await show(page, SCENE);
  const [hit] = await survey(page, 3);
  const exact = temperature(hour, hit);
  assert.ok(Math.abs(hit.value - exact) < 0.05, `${hit.value} is drawn for ${exact}`);

  const isOwn = (answer) => [folder, new URL(".", url).href].some((own) => answer.url().startsWith(own));
  const strays = responses.filter((answer) => !answer.ok() || !isOwn(answer));
  assert.deepEqual(
    strays.map((answer) => answer.url()),
    [],
  );
  const packs = responses.filter((answer) => /objects.*bin$/.test(answer.url()));
  assert.ok(packs.length > 0);
  return { page, packs };
}

/** A page of another origin must read the site at `path` by ranges alone, and with no preflight. */
async function assertReadFromAfar(t, server, path) {
  const [{ origin, requests }, home] = [await relay(t, server), mkdtempSync(join(scratch, "portal-"))];
  writeFileSync(
    join(home, "index.html"),
    `<!doctype html><html lang="en"><script type="module" src="skybrick.js"></script>
    <skybrick-viewer catalogue="${origin}${path}catalogue.json" fill-window></skybrick-viewer>`,
  );
  const portal = await portalHost([home, weather], `${STRICT_POLICY}; connect-src 'self' ${origin}`);
  const { packs } = await openSite(t, portal.url, 0, origin + path);
  assert.ok(packs.every((answer) => answer.status() === 206 && !answer.headers()["content-encoding"]));
  assert.deepEqual(new Set(requests.map(({ method }) => method)), new Set(["GET"]));
}

test("nginx passes as documented, and sends ranges even if it compresses all", async (t) => {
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

  await assertReadFromAfar(t, host.origin, "/weather/");
  await assertReadFromAfar(t, host.origin, "/all/weather/");
});

test("Caddy sends ranges, with compression on", async (t) => {
  const directives = `root * ${root}
    encode zstd gzip
    header Access-Control-Allow-Origin *
    @objects {
      path */objects/*
      file
    }
    header @objects Cache-Control "public, max-age=31536000, immutable"
    @others not path */objects/*
    header @others Cache-Control no-cache
    file_server {
      hide .*
    }`;
  const origin = await caddy(t, join(scratch, "caddy"), directives);
  await assertReadFromAfar(t, origin, "/weather/");
  assert.equal((await fetch(`${origin}/weather/.skybrick-site/record.json`)).status, 404);
  assertFindings(findings(`${origin}/weather/`, ...PORTAL));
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
  assertFindings(findings(url), /CORS/, /caches guess/, /immutable/, /uncompressed/, /ignores ranges/);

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

test("a bucket", async (t) => {
  const home = join(scratch, "s3");
  const { origin, accessKey, secretKey } = await s3(t, home);
  const keys = { AWS_ACCESS_KEY_ID: accessKey, AWS_SECRET_ACCESS_KEY: secretKey };
  const env = { ...bareEnvironment(home), ...keys, AWS_ENDPOINT_URL: origin };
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
  const job = (prefix, args, settings) =>
    run(SKYBRICK, ["site", ...args, "-o", `s3://bucket/${prefix}`], { ...env, ...settings });
  const upload = (prefix, args, settings) => job(prefix, [...args, "--no-poster"], settings);
  const through = async (t, meddle) => {
    const { origin: AWS_ENDPOINT_URL, requests } = await relay(t, origin, meddle);
    return { settings: { AWS_ENDPOINT_URL }, requests };
  };
  const fails = (job, pattern) =>
    assert.rejects(job, ({ code, stderr }) => {
      assert.match(stderr, pattern);
      assert.doesNotMatch(stderr, new RegExp(`X-Amz|${accessKey}|${secretKey}`));
      return code === 1;
    });
  const address = (prefix) => `${origin}/bucket/${prefix}/`;
  const read = async (prefix, path) => (await fetch(address(prefix) + path)).text();
  const listed = async (prefix) => JSON.parse(await read(prefix, "catalogue.json")).datasets;
  const isWhole = (prefix) => assertFindings(findings(address(prefix), ...PORTAL), /uncompressed/);
  const isObject = ({ url }) => url.pathname.includes("/objects/");
  const isLock = ({ url }) => url.pathname.endsWith("/lock");
  const changes = (requests) => requests.filter((it) => /PUT|DELETE/.test(it.method) && !isLock(it));
  /** The paths of the packs that the newest dataset's manifest names. */
  const packsOf = async (prefix) => {
    const [{ url }] = await listed(prefix);
    const { places } = JSON.parse(await read(prefix, `${url}skybrick.json`));
    return places.map(({ pack }) => `${url}objects/${pack.slice(0, 2)}/${pack.slice(2)}.bin`);
  };
  const objectsIn = (folder) =>
    readdirSync(folder, { recursive: true }).filter((path) => /^objects.*\./.test(path));

  await t.test("passes as documented, with the right headers, and loses its retired runs", async (t) => {
    const url = address("weather");
    await fails(upload("weather", [early]), /NoSuchBucket.*create/);
    await put("bucket", "");
    await upload("weather", [early, "--title", "Demo"]);
    assertFindings(findings(url), /forbidden/);

    await put("bucket?policy=", documented("s3:GetObject").replace("BUCKET", "bucket"));
    const tags = ([name, values]) => [values].flat().map((value) => `<${name}>${value}</${name}>`);
    const [rule] = JSON.parse(documented("AllowedOrigins").replace(/(Origin|Method|Header)s/g, "$1"));
    const xml = Object.entries(rule).flatMap(tags).join("");
    await put("bucket?cors=", `<CORSConfiguration><CORSRule>${xml}</CORSRule></CORSConfiguration>`);
    isWhole("weather");

    const [retired] = await listed("weather");
    const objects = objectsIn(early).map((path) => retired.url + path);
    const viewer = Object.keys(JSON.parse(await read("weather", "checksums.json")));
    const types = {
      html: "text/html",
      css: "text/css",
      js: "text/javascript",
      json: "application/json",
      wasm: "application/wasm",
      bin: "application/octet-stream",
      svg: "image/svg+xml",
    };
    const [pack] = await packsOf("weather");
    for (const path of ["index.html", "catalogue.json", `${retired.url}skybrick.json`, pack, ...viewer]) {
      const { headers } = await fetch(url + path, { method: "HEAD" });
      const caching = /^viewer|objects/.test(path) ? "public, max-age=31536000, immutable" : "no-cache";
      const sent = ["content-type", "cache-control"].map((name) => headers.get(name));
      assert.deepEqual(sent, [types[path.split(".").at(-1)], caching], path);
    }

    const own = ["index.html", `${retired.url}objects/notes.txt`];
    for (const path of own) await put(`bucket/weather/${path}`, "mine");
    await job("weather/", [late, "--title", "Demo", "--keep", "1"]);
    assert.deepEqual(
      (await listed("weather")).map(({ run }) => run),
      ["2000-01-01T03:00:00Z"],
    );
    for (const path of [`${retired.url}skybrick.json`, ...objects]) {
      assert.equal((await fetch(url + path)).status, 404, path);
    }
    for (const path of own) assert.equal(await read("weather", path), "mine");
    const poster = await fetch(`${url}poster.png`);
    assert.equal(poster.headers.get("content-type"), "image/png");
    assert.equal(Buffer.from(await poster.arrayBuffer()).readUInt32BE(16), 1280);

    await upload("weather/a b+ü", [late]);
    await openSite(t, `${address("weather/a%20b%2B%C3%BC")}index.html`, 3);
  });

  await t.test("gets only what is new, in order, and nothing private", async (t) => {
    const { settings, requests } = await through(t);
    const [prefix, source] = ["weather/growing", gribForecast("alice", 0, [0])];
    await upload(prefix, [source]);
    const before = objectsIn(source);
    gribForecast("alice", 0, [6]);
    await upload(prefix, [source], settings);
    isWhole(prefix);
    assert.deepEqual((await listed(prefix))[0].times, [0, 6].map(timeAt));
    const paths = changes(requests).map(({ url }) =>
      url.pathname.replace(/.*\/(?=objects|[^/]*k\.json|cata)/, ""),
    );
    const published = paths.filter((path) => !path.endsWith("record.json"));
    assert.deepEqual(published.splice(-2), ["skybrick.json", "catalogue.json"]);
    assert.ok(published.length > 0 && published.every((path) => path.startsWith("objects/")));
    assert.ok(!published.some((path) => before.includes(path)));
    assert.equal(requests.filter(isObject).length, published.length);

    requests.length = 0;
    await upload(prefix, [source], settings);
    assert.deepEqual([...changes(requests), ...requests.filter(isObject)], []);
    assert.doesNotMatch(
      await read(prefix, ".skybrick-site/record.json"),
      new RegExp(`alice|${scratch}|${accessKey}|${secretKey}`),
    );
  });

  await t.test("is not listed for a large dataset, unless it is to be repaired", async (t) => {
    const { settings, requests } = await through(t);
    const [prefix, source] = ["weather/large", gribForecast("large", 0, [0])];
    await upload(prefix, [source]);
    const record = JSON.parse(await read(prefix, ".skybrick-site/record.json"));
    record.entries[0].tally.size = 1e6;
    await put(`bucket/${prefix}/.skybrick-site/record.json`, JSON.stringify(record));
    const onObjects = () => {
      const isListing = ({ url }) => url.searchParams.get("prefix")?.includes("/objects/");
      const own = requests.splice(0).filter((it) => isObject(it) || isListing(it));
      return own.map(({ method }) => method).sort();
    };
    await upload(prefix, [source], settings);
    assert.deepEqual(onObjects(), []);
    gribForecast("large", 0, [6]);
    await upload(prefix, [source], settings);
    assert.deepEqual([...new Set(onObjects())], ["HEAD", "PUT"]);
    isWhole(prefix);

    await put(`bucket/${prefix}/${(await packsOf(prefix))[0]}`, "rot");
    assert.match(findings(address(prefix)).join(), /checksum.*--repair/);
    await upload(prefix, [source, "--repair"]);
    isWhole(prefix);
  });

  await t.test("is read by ranges for a poster of what the job has not brought", async (t) => {
    const { settings, requests } = await through(t);
    await upload("weather/poster", [late]);
    await job("weather/poster", [early], settings);
    const reads = requests.filter((it) => it.method === "GET" && isObject(it));
    assert.ok(reads.length > 0 && reads.every(({ headers }) => /^bytes=\d+-\d+$/.test(headers.range)));
    assert.match(await read("weather/poster", "index.html"), /poster="poster.png"/);
  });

  await t.test("is listed page by page", async (t) => {
    const [prefix, source] = ["weather/paged", gribForecast("paged", 0, [0, 6])];
    await upload(prefix, [source]);
    // A service may give fewer keys than it was asked for.
    let whole;
    const { settings, requests } = await through(t, async ({ url, forward }) => {
      const query = url.searchParams;
      if (!query.get("prefix")?.endsWith("/objects/")) return;
      whole ??= await text(await forward());
      const [files, at] = [
        whole.match(/<Contents>.*?<\/Contents>/gs),
        Number(query.get("continuation-token")),
      ];
      const next = `<IsTruncated>true</IsTruncated><NextContinuationToken>${at + 1}</NextContinuationToken>`;
      const page = files[at] + (at + 1 < files.length ? next : "");
      return [200, `<ListBucketResult>${page}</ListBucketResult>`];
    });
    await upload(prefix, [source], settings);
    assert.ok(requests.some(({ url }) => url.searchParams.has("continuation-token")));
    assert.deepEqual(changes(requests), []);
  });

  await t.test("is asked again when busy, and stays whole when it refuses", async (t) => {
    const [prefix, statuses] = ["weather/busy", [503, 429, 500]];
    let isRefusing = false;
    const { settings } = await through(t, (request) => {
      if (!isObject(request)) return;
      if (isRefusing)
        return [
          403,
          `<Error><Code>AccessDenied</Code><Message>${request.url.search.slice(0, 9)}</Message></Error>`,
        ];
      if (statuses.length > 0) return [statuses.pop(), ""];
    });
    await upload(prefix, [early], settings);
    isRefusing = true;
    await fails(upload(prefix, [late, "--keep", "1"], settings), /cannot write s3:.*AccessDenied/);
    isWhole(prefix);
    assert.equal((await listed(prefix))[0].run, "2000-01-01T00:00:00Z");
    assert.doesNotMatch((await upload(prefix, [late, "--keep", "1"])).stderr, /Waiting/);
    assert.equal((await listed(prefix))[0].run, "2000-01-01T03:00:00Z");
  });

  await t.test("is refused without good keys, a prefix of its own or conditional writes", async (t) => {
    await fails(
      upload("weather", [early], { AWS_SECRET_ACCESS_KEY: "" }),
      /set AWS_ACCESS_KEY_ID and AWS_SEC/,
    );
    await fails(upload("weather", [early], { AWS_SECRET_ACCESS_KEY: "wrong" }), /403.*check AWS_ACCESS/);
    await fails(upload("weather/../up", [early]), /prefix cannot/);
    await put("bucket/theirs/notes.txt", "theirs");
    const { settings, requests } = await through(t, ({ method, headers }) =>
      method === "PUT" && headers["if-none-match"] ? [200, ""] : undefined,
    );
    for (const prefix of ["theirs", ""]) await fails(upload(prefix, [early], settings), /left as it is/);
    assert.ok(requests.every(({ method }) => method === "GET"));
    await fails(upload("their", [early], settings), /ignores conditional writes/);
    assert.deepEqual(changes(requests), []);
  });

  await t.test("is kept current by follow, which fetches no step twice", async (t) => {
    let published = 0;
    const provider = await standIn(t, (step) => step > published && 404);
    const options = ["--variables=t", "--steps=0,6", `--mirror=${provider.url}`, "--no-poster", "--once"];
    const follow = () => run(SKYBRICK, ["follow", "gfs", ...options, "-o", "s3://bucket/weather/live"], env);
    const times = async () => new Set((await listed("weather/live"))[0].times).size;
    await follow().catch(({ stderr }) => assert.match(stderr, /f006/));
    assert.equal(await times(), 1);
    published = 6;
    await follow();
    assert.equal(await times(), 2);
    assert.equal(provider.asked.filter((url) => url.endsWith(".f000")).length, 1);
    isWhole("weather/live");
  });

  await t.test("takes jobs at once, one after the other", async () => {
    const titles = ["A", "B", "C", "D"];
    await Promise.all(
      titles.map((title) =>
        upload("weather/rush", [gribForecast(title, 0, [titles.indexOf(title)]), "--title", title]),
      ),
    );
    assert.deepEqual((await listed("weather/rush")).map(({ title }) => title).sort(), titles);
    isWhole("weather/rush");
  });

  await t.test("is taken over from a job that has stopped, which then writes no more", async (t) => {
    const prefix = "weather/lease";
    await upload(prefix, [early]);
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const { settings, requests } = await through(t, (request) => (isObject(request) ? held : undefined));
    const first = upload(prefix, [late, "--title", "First"], { ...settings, SKYBRICK_HTTP_SECONDS: "2" });
    t.after(() => first.child.kill("SIGKILL"));
    const overtaken = fails(first, /another job has taken/);
    const isRenewed = () =>
      requests.slice(requests.findIndex(isObject)).some((it) => it.method === "PUT" && isLock(it));
    while (first.child.exitCode === null && !(requests.some(isObject) && isRenewed())) await pause(20);
    first.child.kill("SIGSTOP");

    assert.match((await upload(prefix, [late, "--title", "Second"])).stderr, /Waiting for another job/);
    requests.length = 0;
    release();
    first.child.kill("SIGCONT");
    await overtaken;
    assert.deepEqual(
      changes(requests).filter((it) => !isObject(it)),
      [],
    );
    assert.deepEqual(
      (await listed(prefix)).map(({ title }) => title === "Second"),
      [true, false],
    );
    isWhole(prefix);
  });
});
