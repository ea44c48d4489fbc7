// What a page calls on the engines' thread: a worker, or its own where no worker can draw.

import { sharedGpu } from "./device.js";
import { Engine } from "./engine.js";
import { startDecoders } from "./objects.js";

export { canDraw } from "./backends.js";

/** @typedef {{ backend: "webgpu" | "webgl", module: WebAssembly.Module, glueUrl: string, workerUrl: string }} Build */

/** Throws unless there is a device. @param {Build} build */
export async function start(build) {
  startDecoders(build);
  await sharedGpu(build.backend);
}

/** @param {MessagePort} port @param {import("./engine.js").Start} start */
export async function open(port, start) {
  new Engine(await sharedGpu(), port, start);
}
