// Faults of the graphics device. docs/portals/faults.md says what each must do.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inEngine, settledScene, show } from "./harness.js";
import { comesTo, onShow, sceneAt, stage, visit } from "./stage.js";

const site = await stage();
const canvasSize = (page) =>
  page
    .locator("canvas")
    .first()
    .evaluate(({ width, height }) => [width, height]);
const deviceCount = (page) => inEngine(page, () => gpu.devices.length);
const codes = (page) => page.evaluate(() => heard);
const middle = (page) => page.evaluate(() => viewer.pick(viewer.clientWidth / 2, viewer.clientHeight / 2));

/** Runs in each thread. */
function loseAtFirstUpload() {
  // No notice and no minute is to pass, however slow the machine is.
  haste = 0.01;
  performance.now = () => 0;
  const { writeTexture } = GPUQueue.prototype;
  GPUQueue.prototype.writeTexture = function (...args) {
    if (gpu.devices.length === 1) gpu.devices[0].destroy();
    writeTexture.apply(this, args);
  };
}

test("a device that fails", async (t) => {
  const page = await visit(t, site, { inThreads: loseAtFirstUpload });
  const notices = page.locator(".messages");

  await t.test("while loading is replaced, and the page says so", async () => {
    await settledScene(page);
    assert.deepEqual(await onShow(page), { named: 0, drawn: 0 });
    assert.deepEqual([await deviceCount(page), await codes(page)], [2, ["device_replaced"]]);
    assert.match(await notices.innerText(), /drawn again/);
  });

  await t.test("under a pick still answers it, and is given less to do the second time", async () => {
    const hit = await middle(page);
    await inEngine(page, () => {
      const { mapAsync } = GPUBuffer.prototype;
      GPUBuffer.prototype.mapAsync = function (...args) {
        GPUBuffer.prototype.mapAsync = mapAsync;
        gpu.devices[1].destroy();
        return mapAsync.apply(this, args);
      };
    });
    assert.deepEqual(await middle(page), hit);
    assert.match(await notices.innerText(), /less detail/);
  });

  await t.test("at rest, while the browser has no adapter, comes back with the adapter", async () => {
    await inEngine(page, () => {
      haste = 20;
      navigator.gpu.requestAdapter = async () => null;
      gpu.devices[2].destroy();
    });
    assert.match(await page.getByRole("alert").innerText(), /graphics device failed/);
    await inEngine(page, () => delete navigator.gpu.requestAdapter);
    await page.evaluate((scene) => (viewer.scene = scene), sceneAt(1));
    await comesTo(page, 1);
  });

  await t.test("a fourth time in a minute is given up", async () => {
    await inEngine(page, () => gpu.devices[3].destroy());
    await page.getByRole("alert").waitFor();
    assert.deepEqual(
      [await page.evaluate(() => failureOf(viewer.settled())), await deviceCount(page)],
      ["device_failed", 4],
    );
  });
});

/** Runs in each thread: a target of over `mostPixels` becomes an allocation that no device can make. */
function limitTargets() {
  const { createTexture } = GPUDevice.prototype;
  GPUDevice.prototype.createTexture = function (wanted) {
    const { width, height } = wanted.size;
    if (width * height > self.mostPixels) {
      const size = [2048, 2048, 2048];
      createTexture.call(this, {
        size,
        dimension: "3d",
        format: "rgba32float",
        usage: GPUTextureUsage.COPY_DST,
      });
      return createTexture.call(this, { ...wanted, mipLevelCount: 99 });
    }
    return createTexture.call(this, wanted);
  };
}

test("canvases of any size, and failed allocations", async (t) => {
  const page = await visit(t, site, { inThreads: limitTargets, deviceScaleFactor: 1 });
  const notices = page.locator(".messages");
  const resize = (width, height) =>
    page.evaluate((size) => Object.assign(viewer.style, size) && viewer.settled(), {
      width: `${width}px`,
      height: `${height}px`,
    });
  await page.evaluate(() => viewer.setAttribute("hide", "panel"));

  await t.test("without a size, promises still settle", async () => {
    await resize(0, 0);
    await resize(1, 1);
    assert.deepEqual(await canvasSize(page), [1, 1]);
  });

  await t.test("beyond the device's limit, the picture has fewer pixels and says so", async () => {
    await resize(4 * 8192, 16);
    assert.deepEqual(await canvasSize(page), [8192, 4]);
    assert.match(await notices.textContent(), /fewer pixels/);
    await resize(100, 100);
    assert.equal(await notices.innerText(), "");
    assert.deepEqual([await deviceCount(page), await codes(page)], [1, ["reduced_detail"]]);
  });

  await t.test("out of memory, it comes back smaller, frees the old devices and says so", async () => {
    await inEngine(page, () => (self.mostPixels = 100_000));
    await resize(400, 400);
    const [width, height] = await canvasSize(page);
    assert.ok(width === height && width * height <= 100_000 && width > 100, `${width}`);
    assert.deepEqual(await onShow(page), { named: 0, drawn: 0 });
    assert.match(await notices.innerText(), /less detail/);
    assert.equal(await page.locator(".mark").innerText(), "Reduced resolution");
    const reasons = await inEngine(page, () =>
      Promise.all(gpu.devices.slice(0, -1).map(async ({ lost }) => (await lost).reason)),
    );
    assert.deepEqual(new Set(reasons), new Set(["destroyed"]));
  });

  await t.test("with no memory at all, it says that", async () => {
    await inEngine(page, () => (self.mostPixels = 0));
    assert.equal(await resize(200, 100).catch(() => "failed"), "failed");
    assert.match(await page.getByRole("alert").innerText(), /graphics device failed.*out of memory/is);
  });
});

test("an adapter that gives no device gives way to WebGL2, which also survives a lack of memory", async (t) => {
  const refuse = () => {
    GPUAdapter.prototype.requestDevice = () =>
      Promise.reject(new DOMException("not today", "OperationError"));
  };
  const said = [];
  const before = (page) => page.on("console", (message) => said.push(message.text()));
  const page = await visit(t, site, { before, inThreads: refuse });
  await settledScene(page);
  assert.match(said.join("\n"), /cannot use WebGPU.*not today/);
  const hit = await middle(page);
  assert.equal(hit.layer, 0);
  assert.ok(site.log.some(({ path }) => path.endsWith("webgl_bg.wasm")));
  await inEngine(page, () => {
    const { prototype } = WebGL2RenderingContext;
    const { getError } = prototype;
    prototype.getError = function () {
      prototype.getError = getError;
      return this.OUT_OF_MEMORY;
    };
  });
  await show(page, sceneAt(1));
  assert.match(await page.locator(".messages").innerText(), /less detail/);
  assert.ok(Math.abs((await middle(page)).value - hit.value - 1) < 0.02);
});
