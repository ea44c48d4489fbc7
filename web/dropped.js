// Turns the user's own files into a dataset in memory. Nothing of them is sent anywhere.

/** @import { Dataset, Order } from "./converter.js" */
import { codedError, fetchOwn, noScript } from "./runtime.js";
import { startWorker } from "./workers.js";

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
  const wasm = await fetchOwn(new URL("./skybrick-converter_bg.wasm", import.meta.url));
  signal.throwIfAborted();
  const order = { wasm, files, mostBytes: MOST_BYTES, mostValues: MOST_VALUES };
  const dataset = await inWorker(order, advance, signal);
  return dataset ?? (await import("./converter.js").catch(noScript)).convert(order, advance);
}

/**
 * Resolves to nothing if no worker can be started. Ending it gives all its memory back.
 * @param {Order} order
 * @param {(share: number) => void} advance
 * @param {AbortSignal} signal
 * @returns {Promise<Dataset | undefined>}
 */
function inWorker(order, advance, signal) {
  const worker = startWorker(new URL("./converter.js?no-inline", import.meta.url));
  return new Promise((resolve, reject) => {
    if (!worker) return resolve(undefined);
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.onerror = () => resolve(undefined);
    worker.onmessage = ({ data: { share, dataset, error } }) =>
      error ? reject(error) : dataset ? resolve(dataset) : advance(share);
    worker.postMessage(order);
  }).finally(() => worker?.terminate());
}
