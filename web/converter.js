// Converts dropped files with the command's own readers, and frames with its GIF encoder. It is a
// worker's script, and a plain module for pages that forbid workers.

import init, { Gif, Job } from "./skybrick-converter.js";
import { serveInWorker, transfer } from "./workers.js";

/**
 * @typedef {{ wasm: Uint8Array<ArrayBuffer>, files: File[], mostBytes: number, mostValues: number }} Order
 * @typedef {{ stored: Map<string, Uint8Array<ArrayBuffer>>, leftOut: [string, string][] }} Dataset
 */

/**
 * Throws an error with a `code`, unless the module has crashed.
 * @param {Order} order
 * @param {(share: number) => void} advance Told each share of the work that is done.
 * @returns {Promise<Dataset>}
 */
export async function convert({ wasm, files, mostBytes, mostValues }, advance) {
  await init({ module_or_path: wasm });
  const job = new Job();
  for (const file of files) {
    const bytes = await file.arrayBuffer().catch(() => {
      job.free();
      throw Object.assign(new Error(file.name), { code: "file_unreadable" });
    });
    job.add(file.name, new Uint8Array(bytes));
  }
  const [stored, leftOut] = job.convert(mostBytes, mostValues, { advance: (share) => advance(share) });
  const buffers = Array.from(stored.values(), ({ buffer }) => buffer);
  return transfer({ stored, leftOut }, buffers);
}

/**
 * @param {{ wasm: Uint8Array<ArrayBuffer>, width: number, height: number }} order
 * @param {() => Promise<{ pixels: Uint8ClampedArray, milliseconds: number } | undefined>} next Gives each frame.
 */
export async function encodeGif({ wasm, width, height }, next) {
  await init({ module_or_path: wasm });
  const gif = new Gif(width, height);
  for (let frame = await next(); frame; frame = await next())
    gif.add(new Uint8Array(frame.pixels.buffer), frame.milliseconds);
  return gif.finish();
}

serveInWorker({ convert, encodeGif });
