// A thousand changes of time, layer and view hold memory flat.

import assert from "node:assert/strict";
import { test } from "node:test";
import { forecast } from "./forecasts.js";
import { inEngine, open, serve } from "./harness.js";

const served = await serve("serve", forecast("00z", 0, [0, 6, 12, 18, 24], { isMarked: true }));
/** The changes repeat after so many, but for their numbers. */
const ROUND = 100;

/** Runs in each thread. */
function watchMemory() {
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (...args) => {
    const instance = await instantiate(...args);
    self.wasmMemory ??= instance.exports.memory;
    return instance;
  };
  // All is made and submitted as ever, but a software GPU is spared the pixels.
  GPURenderPassEncoder.prototype.draw = () => {};
  addEventListener("DOMContentLoaded", () => (viewer.style.opacity = 0));
  self.buffers = new Set();
  const [{ createBuffer }, { destroy }] = [GPUDevice.prototype, GPUBuffer.prototype];
  GPUDevice.prototype.createBuffer = function (descriptor) {
    const buffer = createBuffer.call(this, descriptor);
    buffers.add(buffer);
    return buffer;
  };
  GPUBuffer.prototype.destroy = function () {
    buffers.delete(this);
    destroy.call(this);
  };
}

/** Runs in the page. No value comes twice, so a cache without a limit would grow. */
async function change([from, to]) {
  const times = await viewer.times();
  const layersOf = (n) => [
    [{ type: "slice", at: 400 + n / 5 }],
    [{ type: "isosurface", value: 218 + n / 200 }],
    [
      { type: "contours", at: 400 + n / 5 },
      { type: "slice", axis: "lat", at: 45 + n / 200, statistic: "mean" },
    ],
    [{ type: "volume", range: [210, 230 + n / 100] }],
  ];
  let scene = { shadows: false, ...viewer.scene };
  for (let n = from; n < to; n++) {
    const turn = (n % 100) / 3;
    if (turn % 1 === 0) scene = { ...scene, layers: layersOf(n)[turn % 4] };
    else if (turn % 1 < 0.5) scene = { ...scene, time: times[Math.floor(turn) % times.length] };
    else scene = { ...scene, camera: { heading: n / 3, pitch: 30 + turn, distance_km: 3000 + n } };
    viewer.scene = scene;
    await viewer.redraw();
    if (n % 10 === 0) await viewer.pick(viewer.clientWidth / 2, viewer.clientHeight / 2);
  }
}

test("a thousand changes hold memory flat", async (t) => {
  const page = await open(t, served, {
    inThreads: watchMemory,
    saveData: false,
    deviceScaleFactor: 0.08,
  });
  const tools = await page.context().newCDPSession(page);
  await page.evaluate(() =>
    viewer.settled().then(() => (viewer.scene = { ...viewer.scene, shadows: false })),
  );

  async function after(from, to) {
    await page.evaluate(change, [from, to]);
    await page.evaluate(() => viewer.settled());
    // Nodes that were removed live on until a frame has passed, and take more than one collection.
    for (let n = 0; n < 4; n++) {
      await page.evaluate(() => new Promise(requestAnimationFrame));
      await tools.send("HeapProfiler.collectGarbage");
    }
    const [{ usedSize }, { nodes, jsEventListeners }] = [
      await tools.send("Runtime.getHeapUsage"),
      await tools.send("Memory.getDOMCounters"),
    ];
    const pageWasmKb = await page.evaluate(() => wasmMemory.buffer.byteLength >> 10);
    const counts = await inEngine(page, () => ({
      wasmKb: wasmMemory.buffer.byteLength >> 10,
      textures: gpu.textures.size,
      buffers: buffers.size,
      devices: gpu.devices.length,
    }));
    return { heapKb: usedSize >> 10, nodes, listeners: jsEventListeners, pageWasmKb, ...counts };
  }

  const [early, late] = [await after(0, 2 * ROUND), await after(2 * ROUND, 10 * ROUND)];
  t.diagnostic(JSON.stringify({ early, late }));
  // All far less than one object, or a kilobyte, for each change.
  const slack = {
    heapKb: 500,
    pageWasmKb: 500,
    wasmKb: 500,
    nodes: 40,
    listeners: 10,
    textures: 10,
    buffers: 10,
    devices: 0,
  };
  for (const [name, most] of Object.entries(slack))
    assert.ok(late[name] - early[name] <= most, `${name} grew from ${early[name]} to ${late[name]}`);
});
