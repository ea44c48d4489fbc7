// Starts workers wherever the viewer's files are, and calls across threads with Comlink.

import { expose, transferHandlers } from "comlink";

// Comlink's own would drop an error's code.
transferHandlers.set("throw", {
  .../** @type {import("comlink").TransferHandler<any, any>} */ (transferHandlers.get("throw")),
  serialize: ({ value }) => [{ code: value?.code, message: `${value?.message ?? value}` }, []],
  deserialize({ code, message }) {
    throw Object.assign(new Error(message), { code });
  },
});

export { expose, proxy, transfer, wrap } from "comlink";

/**
 * Resolves to nothing if the page's policy forbids it, or its script fails.
 * Bundlers copy the script as it is, so it imports nothing by name.
 * @param {string} script @returns {Promise<Worker | undefined>}
 */
export function startWorker(script) {
  // A worker must be of the page's origin, but may import from any.
  const relay = new Blob([`import ${JSON.stringify(script)}`], { type: "text/javascript" });
  const url = new URL(script).origin === origin ? script : URL.createObjectURL(relay);
  return new Promise((resolve, reject) => {
    const worker = new Worker(url, { type: "module" });
    worker.addEventListener("message", () => resolve(worker), { once: true });
    worker.onerror = reject;
  })
    .catch(() => undefined)
    .finally(() => URL.revokeObjectURL(url));
}

/** In a worker, answers calls of these functions. @param {object} functions */
export function serveInWorker(functions) {
  if (!("WorkerGlobalScope" in globalThis)) return;
  expose(functions);
  postMessage("ready");
}
