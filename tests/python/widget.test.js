// The widget's script against the viewer as it is built now, on a page that can fetch nothing. PYTHON has the
// package. tests/packages/notebook.test.js tries all of it in JupyterLab.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { forecast, PLACE, temperature } from "../browser/forecasts.js";
import { open, portal, ROOT, show } from "../browser/harness.js";

const POLICY = "default-src 'none'; script-src blob: 'wasm-unsafe-eval'; img-src data: blob:";

/** Runs in the page, as anywidget would. */
async function render(source) {
  const [events, state] = [new EventTarget(), { scene: {}, height: 300 }];
  const listeners = new Map();
  window.emit = (name, ...detail) => events.dispatchEvent(new CustomEvent(name, { detail }));
  const model = {
    get: (name) => state[name],
    set: (name, value) => (state[name] = value),
    save_changes() {},
    send: toKernel,
    on(name, listener) {
      listeners.set(listener, ({ detail }) => listener(...detail));
      events.addEventListener(name, listeners.get(listener));
    },
    off: (name, listener) => events.removeEventListener(name, listeners.get(listener)),
  };
  const load = async () =>
    (await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })))).default;
  // One whose kernel is gone must not hold up the next.
  (await load()).render({ model: { ...model, send() {} }, el: document.createElement("div") });
  (await load()).render({ model, el: document.body });
}

/** Runs in the page. */
function receive([content, buffers]) {
  const decoded = (text) => new DataView(Uint8Array.from(atob(text), (byte) => byte.charCodeAt()).buffer);
  emit("msg:custom", content, buffers.map(decoded));
}

test("the viewer, its workers, its later parts and the data all come as messages", async (t) => {
  const script = join(ROOT, "tests/python/kernel.py");
  const kernel = spawn(process.env.PYTHON, ["-B", script, forecast("run", 0, [0])], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const page = await open(t, await portal("", { "": "" }, { "content-security-policy": POLICY }));
  t.after(() => kernel.stdin.end() && once(kernel, "exit"));
  const asked = [];
  await page.exposeFunction("toKernel", (request) => {
    asked.push(request);
    kernel.stdin.write(`${JSON.stringify(request)}\n`);
  });
  // The page may have closed.
  createInterface(kernel.stdout).on("line", (line) =>
    page.evaluate(receive, JSON.parse(line)).catch(() => {}),
  );
  await page.evaluate(render, readFileSync(join(ROOT, "python/skybrick/widget.js"), "utf8"));
  await page.waitForSelector("skybrick-viewer");

  await show(page, { layers: [{ type: "slice", variable: "t", axis: "level", at: 500 }] });
  const value = await page.evaluate((place) => viewer.probe("t", place), PLACE);
  assert.ok(Math.abs(value - temperature({ run: 0, step: 0 })) < 0.01, `${value}`);
  assert.ok(page.workers().length > 0);
  assert.ok(asked.some(({ range }) => range));
  await page.locator("skybrick-viewer canvas").first().press("/");
  await page.getByRole("dialog").waitFor();
});
