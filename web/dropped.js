// Turns the user's own files into a dataset in memory. Nothing of them is sent anywhere.

/** @import { Dataset } from "./converter.js" */
import { codedError } from "./glue.js";
import { fetchOwn, noScript } from "./runtime.js";
import { proxy, startWorker, wrap } from "./workers.js";

/** Of all the files together, both as they are and unpacked. */
export const MOST_BYTES = 256 << 20;
export const MOST_VALUES = 200e6;
export const MOST_FILES = 10_000;

let count = 0;

/** A new dataset's URL. @param {string} name */
export const localUrl = (name) => `dropped://${++count}/${encodeURIComponent(name)}/`;

/** The name of the file behind a URL, if it is one of those. @param {string} url */
export const localName = (url) =>
  url.startsWith("dropped://") ? decodeURIComponent(url.split("/")[3] ?? "") : undefined;

/**
 * @param {File[]} files
 * @param {(share: number) => void} advance
 * @param {AbortSignal} signal
 * @returns {Promise<Dataset>}
 */
export async function convertFiles(files, advance, signal) {
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  if (bytes > MOST_BYTES || files.length > MOST_FILES) throw codedError("file_too_large", "");
  const order = { files, mostBytes: MOST_BYTES, mostValues: MOST_VALUES };
  return withConverter((converter, wasm) => converter.convert({ ...order, wasm }, proxy(advance)), signal);
}

/**
 * In a worker, where the page allows one.
 * @template T
 * @param {(converter: typeof import("./converter.js"), wasm: Uint8Array<ArrayBuffer>) => Promise<T>} use
 * @param {AbortSignal} signal
 * @returns {Promise<T>}
 */
export async function withConverter(use, signal) {
  const wasm = await fetchOwn(new URL("./skybrick-converter_bg.wasm", import.meta.url));
  signal.throwIfAborted();
  const worker = await startWorker(new URL("./converter.js?no-inline", import.meta.url).href);
  if (!worker) return use(await import("./converter.js").catch(noScript), wasm);
  // Ending it gives all its memory back.
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
    use(/** @type {any} */ (wrap(worker)), wasm).then(resolve, reject);
  }).finally(() => worker.terminate());
}
