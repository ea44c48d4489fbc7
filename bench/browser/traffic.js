// Counts what a page with an empty cache fetches until its view has settled, and prints one JSON row a line.
//
//   node --test-reporter=spec --test-reporter-destination=stderr bench/browser/traffic.js default|mean FOLDER
//
// FOLDER is a dataset, which `skybrick serve` serves, or a site, which nginx does.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { createServer, request } from "node:http";
import { basename, join } from "node:path";
import { pipeline } from "node:stream";
import { test } from "node:test";
import { open, scratch, serve, settledScene } from "../../tests/browser/harness.js";
import { nginx } from "../../tests/browser/servers.js";
import { linkTo, listen, report } from "./measure.js";

/** A laptop's. The smaller screen of the timings shows a global model at a quarter of its resolution. */
const SCREEN = { viewport: { width: 1280, height: 800 }, deviceScaleFactor: 1 };
/** The layer of each view, unless it is the default. */
const LAYERS = {
  default: undefined,
  mean: { type: "slice", variable: "u", axis: "level", at: 500, statistic: "mean" },
};

async function host(test, folder) {
  if (existsSync(join(folder, "skybrick.json"))) return serve("serve", folder);
  const types = "text/html html; text/css css; text/javascript js; application/wasm wasm;";
  return (await nginx(test, join(scratch, "nginx"), `root "${folder}"; types { ${types} }`)).origin;
}

/** A way to `url` that lists the requests, also those of workers, with the bytes of each answer's body. */
async function count(test, url) {
  const requests = [];
  const relay = createServer(({ method, url: path, headers }, reply) => {
    const seen = { path, bytes: 0 };
    requests.push(seen);
    const pass = (answer) => {
      pipeline(answer, reply.writeHead(answer.statusCode, answer.headers), () => {});
      answer.on("data", ({ length }) => (seen.bytes += length));
    };
    request(new URL(path, url), { method, headers }, pass).end();
  });
  return { url: await listen(test, relay), requests };
}

const [view, folder] = process.argv.slice(2);
const layer = LAYERS[view];

test(`${view} of ${basename(folder)}`, async (test) => {
  const { url, requests } = await count(test, await host(test, folder));
  const page = await open(test, url + (layer ? linkTo(layer) : ""), { ...SCREEN, saveData: false });
  const { layers } = await settledScene(page);
  assert.equal(layers[0].statistic, layer?.statistic);
  const ofDataset = requests.filter(({ path }) => path.startsWith("/data/"));
  assert.ok(ofDataset.length > 0);
  report("requests", basename(folder), requests.length);
  report("data_requests", basename(folder), ofDataset.length);
  report("data_mb", basename(folder), ofDataset.reduce((sum, { bytes }) => sum + bytes, 0) / 1e6);
});
