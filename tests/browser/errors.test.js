// Each failure gives a coded error and a message in the element.

import assert from "node:assert/strict";
import { test } from "node:test";
import { forecast } from "./forecasts.js";
import { open, serve, settledScene } from "./harness.js";

const served = await serve("serve", forecast("00z", 0, [0]));
const MANIFEST = "**/skybrick.json";
const PACKS = "**/objects/**/*.bin";
const answer = (pattern, reply) => (page) => page.route(pattern, (route) => route.fulfill(reply));

const FAILURES = {
  "no wasm": ["fetch_failed", /wasm: HTTP 404/, answer("**/*.wasm", { status: 404 })],
  "no dataset": ["fetch_failed", /skybrick\.json.*404/, answer(MANIFEST, { status: 404 })],
  "a page in place of the dataset": ["not_a_dataset", /not a manifest/, answer(MANIFEST, { body: "<html>" })],
  "a newer dataset": ["newer_version", /99/, answer(MANIFEST, { json: { skybrick: 99 } })],
  "damaged packs": ["damaged_data", /objects\/.*\.bin/, answer(PACKS, { body: "damaged" })],
};

for (const [name, [code, message, before]] of Object.entries(FAILURES)) {
  test(name, async (t) => {
    const page = await open(t, served, { before });
    const codes = await page.evaluate(() => Promise.all([viewer.ready, viewer.settled()].map(failureOf)));
    assert.deepEqual(codes, [code, code]);
    assert.match(await page.getByRole("alert").innerText(), message);
  });
}

test("a failure that passes is retried, and one that lasted can be", async (t) => {
  const refused = new Set();
  const refuseOnce = (route) => {
    const part = `${route.request().url()} ${route.request().headers().range}`;
    return refused.has(part) ? route.continue() : refused.add(part) && route.fulfill({ status: 503 });
  };
  const before = (page) =>
    Promise.all([
      answer(MANIFEST, { status: 403 })(page),
      page.route(PACKS, refuseOnce),
      // The viewer's own next attempt must not come before the button's.
      page.addInitScript(() => addEventListener("DOMContentLoaded", () => (haste = 0.001))),
    ]);
  const page = await open(t, served, { before });
  await page.getByRole("alert").waitFor();
  await page.unroute(MANIFEST);
  await page.evaluate(() => (haste = 1));
  await page.getByRole("button", { name: "Try again" }).click();
  await page.evaluate(() => viewer.ready);
  await settledScene(page);
  assert.ok(refused.size > 0);
  assert.equal(await page.getByRole("alert").isVisible(), false);
});

test("a link that is cut off says so, and the default scene is shown", async (t) => {
  const page = await open(t, `${served}#scene=1.AAAA`);
  assert.ok((await settledScene(page)).layers.length > 0);
  assert.match(await page.getByRole("status").innerText(), /link is not valid/);
});
