// The Python package that VENV has, in JupyterLab, on the file in INPUT. scripts/check-packages runs this.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deferred } from "../../web/promises.js";
import { PLACE, standIn, temperature } from "../browser/forecasts.js";
import { open, PATIENCE_MS, ROOT, scratch, survey } from "../browser/harness.js";
import { bareEnvironment, freePorts, start } from "../browser/servers.js";

const { VENV, INPUT } = process.env;
const SERVERS = `[child.pid for child in psutil.Process().children() if "view" in child.cmdline()]`;
const temporary = join(scratch, "temporary");
const leftOver = () => readdirSync(temporary).filter((name) => name.startsWith("skybrick"));

/** A new notebook. Its environment is not on PATH. */
async function openNotebook(t, onRequest) {
  const [[port], token] = [await freePorts(1), randomUUID()];
  mkdirSync(temporary);
  const options = `--no-browser --allow-root --expose-app-in-browser --ip=127.0.0.1 --port=${port}
    --IdentityProvider.token=${token} --LabApp.news_url=None --LabApp.extension_manager=readonly
    --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate`;
  const env = { ...bareEnvironment(scratch), TMPDIR: temporary, PYTHONPATH: join(ROOT, "tests/python") };
  const command = [join(VENV, "bin/jupyter-lab"), ...options.split(/\s+/)];
  const origin = await start(t, port, command, {
    cwd: scratch,
    env: { ...env, PYTHONDONTWRITEBYTECODE: "1" },
  });
  const page = await open(t, `${origin}/lab?token=${token}`, {
    viewport: { width: 1000, height: 900 },
    before: (page) => page.context().on("request", onRequest),
  });
  await page.waitForFunction(() => window.jupyterapp);
  await page.evaluate(async () => {
    await jupyterapp.restored;
    window.panel = await jupyterapp.commands.execute("notebook:create-new", { kernelName: "python3" });
    await panel.sessionContext.ready;
  });
  return { page, origin };
}

/** Runs a new cell, and gives the JSON that it prints. */
async function run(page, code) {
  const outputs = await page.evaluate(async (code) => {
    panel.content.activeCellIndex = panel.content.widgets.length - 1;
    const { model } = panel.content.activeCell;
    model.sharedModel.setSource(code);
    await jupyterapp.commands.execute("notebook:run-cell-and-insert-below");
    return model.outputs.toJSON();
  }, code);
  assert.deepEqual(
    outputs.filter((output) => output.output_type === "error"),
    [],
  );
  return JSON.parse(outputs.find(({ name }) => name === "stdout")?.text ?? "null");
}

/** Without a cell, so that the notebook does not scroll. Waits until it has a true value, and gives that. */
async function ask(page, expression) {
  const evaluate = (expression) =>
    panel.sessionContext.session.kernel
      .requestExecute({ code: "", user_expressions: { it: `JSON([${expression}])` } })
      .done.then(({ content }) => content.user_expressions.it);
  for (const end = Date.now() + PATIENCE_MS; ; await page.waitForTimeout(100)) {
    const { data, evalue } = await page.evaluate(evaluate, expression);
    assert.ok(data, evalue);
    const [value] = data["application/json"];
    if (value) return value;
    assert.ok(Date.now() < end, `${expression} never held`);
  }
}

/** Runs a cell that shows a widget, and gives its element once that has settled. */
async function showCell(page, code) {
  const count = await page.locator("skybrick-viewer").count();
  await run(page, code);
  const element = page.locator("skybrick-viewer").nth(count);
  await element.evaluate((viewer) => viewer.settled());
  return element;
}

test("in JupyterLab", async (t) => {
  const requests = [];
  const { page, origin } = await openNotebook(t, (request) => requests.push(request.url()));
  await run(page, "import psutil, skybrick, weather\nfrom IPython.display import JSON");
  let own;

  await t.test("a file's first view has its exact values, and a click comes back", async () => {
    const element = await showCell(page, `file = skybrick.show(${JSON.stringify(INPUT)}, height=320); file`);
    const hits = await survey(page, 8);
    const right = hits.filter(({ value, exact }) => Math.abs(value - exact) <= 0.01 * Math.abs(exact));
    assert.ok(right.length > hits.length / 2);
    const { x, y, value } = right[right.length >> 1];
    await element.click({ position: { x, y } });
    const picked = await ask(page, "file.pick");
    assert.ok(
      Math.abs(picked.value - value) <= 0.02 * Math.abs(value),
      JSON.stringify([picked, right[right.length >> 1]]),
    );
  });

  await t.test("a Dataset has its own scene, which is read and set", async () => {
    const scene = JSON.stringify({ layers: [{ type: "slice", variable: "t", axis: "level", at: 500 }] });
    const code = `ds = weather.forecast().chunk(); own = skybrick.show(ds, scene=${scene}, height=320); own`;
    own = await showCell(page, code);
    assert.equal(await ask(page, `own.scene.get("time")`), "2024-05-01T00:00:00Z");
    await run(page, `own.scene = {**own.scene, "time": "2024-05-01T12:00:00Z"}`);
    await page.waitForFunction((it) => it.scene.time.includes("T12"), await own.elementHandle());
    const value = await own.evaluate((viewer, place) => viewer.probe("t", place), PLACE);
    const expected = await ask(page, "float(ds.t.sel(lon=15, lat=50, level=500)[2])");
    assert.ok(Math.abs(value - expected) < 0.01, `${value} is not ${expected}`);
  });

  await t.test("its keys and its right button reach it and not the notebook", async () => {
    const [cells, { camera }] = [await page.locator(".jp-Cell").count(), await ask(page, "own.scene")];
    await own.click({ button: "right" });
    assert.equal(await page.locator(".lm-Menu").count(), 0);
    for (const key of ["d", "d", "+"]) await page.keyboard.press(key);
    await ask(page, `own.scene["camera"]["distance_km"] < ${camera.distance_km}`);
    assert.equal(await page.locator(".jp-Cell").count(), cells);
  });

  await t.test("a refused scene is told, and the last one stays", async () => {
    await run(page, `own.scene = {"layers": [{"type": "cake"}]}`);
    assert.equal((await ask(page, "own.error")).code, "bad_scene");
    await page.getByText(/not valid.*cake/).waitFor();
    await ask(page, `own.scene["layers"][0]["type"] == "slice"`);
  });

  await t.test("an interrupt, and closing the first widget, leave the second at work", async () => {
    await page.evaluate(() => panel.sessionContext.session.kernel.interrupt());
    await run(page, "file.close()");
    await page.waitForFunction(() => document.querySelectorAll("skybrick-viewer").length === 1);
    assert.equal(await ask(page, `len(${SERVERS})`), 1);
    // Both its script and its list of places have yet to come.
    await page.locator("skybrick-viewer").click();
    await page.keyboard.press("/");
    await page.getByRole("dialog").getByRole("textbox").fill("Paris");
    await page.getByRole("button", { name: /Paris/ }).first().click();
  });

  await t.test("a source opens at its first step, and the others follow", async (t) => {
    const last = deferred();
    const provider = await standIn(t, (step) => step === 6 && last.promise);
    const options = `variables=["t"], steps=[0, 6], mirror="${provider.url}", height=320`;
    const element = await showCell(page, `skybrick.show("gfs", ${options})`);
    const value = await element.evaluate((viewer, place) => viewer.probe("t", place), PLACE);
    assert.ok(Math.abs(value - temperature({ run: 0, step: 0 })) < 0.01, `${value}`);
    await element.scrollIntoViewIfNeeded();
    const changed = await element.evaluateHandle((viewer) => [
      new Promise((resolve) => viewer.addEventListener("datachange", resolve)).then(() => viewer.times()),
    ]);
    last.resolve();
    assert.equal((await changed.evaluate(([times]) => times)).length, 2);
  });

  await t.test("a restart of the kernel ends its processes and removes their files", async () => {
    const processes = await ask(page, SERVERS);
    assert.deepEqual([processes.length, leftOver().length], [2, 2]);
    await page.evaluate(() => panel.sessionContext.restartKernel());
    await run(page, "import psutil, skybrick, weather\nfrom IPython.display import JSON");
    await ask(page, `not any(map(psutil.pid_exists, [${processes}]))`);
    assert.deepEqual(leftOver(), []);
    await showCell(page, "skybrick.show(weather.forecast(), height=320)");
    await page.evaluate(() => panel.sessionContext.shutdown());
  });

  // So it is the same if the kernel is on another machine.
  assert.deepEqual(
    requests.filter((url) => !url.startsWith("data:") && new URL(url).origin !== origin),
    [],
  );
});
