// Serves a viewer's requests. Bricks are decoded by workers, or here while there is none.

/** @import { Core } from "./skybrick-viewer.js" */
/** @import { Wanted } from "./types.js" */

const MOST_IN_FLIGHT = 16;
const RETRY_PAUSES_MS = [250, 1000];

/** Each worker answers in order. @type {Map<Worker, ((codes?: Uint16Array) => void)[]>} */
const decoders = new Map();

/**
 * A plain GET, repeated after a failure that may pass.
 * @param {string | URL} url
 * @param {RequestInit} [options]
 */
export async function fetchBytes(url, options) {
  for (let attempt = 0; ; attempt++) {
    let mayPass = true;
    try {
      const response = await fetch(url, options);
      if (response.ok) return new Uint8Array(await response.arrayBuffer());
      mayPass = response.status >= 500 || [408, 429].includes(response.status);
      throw new Error(`HTTP ${response.status} ${response.statusText}`.trim());
    } catch (error) {
      if (!mayPass || options?.signal?.aborted || attempt === RETRY_PAUSES_MS.length) throw error;
    }
    await new Promise((resume) => setTimeout(resume, RETRY_PAUSES_MS[attempt]));
  }
}

/** @param {WebAssembly.Module} module */
export function startDecoders(module) {
  const script = new URL("decoder.js", import.meta.url);
  // A worker must be of the page's origin, but may import from any.
  const relay = new Blob([`import ${JSON.stringify(script)}`], { type: "text/javascript" });
  const url = script.origin === origin ? script : URL.createObjectURL(relay);
  for (let count = Math.min(4, Math.max(1, navigator.hardwareConcurrency - 1)); count > 0; count--) {
    try {
      const worker = new Worker(url, { type: "module" });
      worker.onmessage = ({ data }) => {
        if (data === "ready") decoders.set(worker, []);
        else decoders.get(worker)?.shift()?.(data);
      };
      worker.onerror = () => {
        for (const answer of decoders.get(worker) ?? []) answer(undefined);
        decoders.delete(worker);
        worker.terminate();
      };
      worker.postMessage(module);
    } catch {
      // The page's policy forbids workers.
    }
  }
}

/**
 * Resolves to nothing where no worker could decode it.
 * @param {string} id
 * @param {Uint8Array} bytes
 * @returns {Promise<Uint16Array | undefined>}
 */
function decode(id, bytes) {
  const [idlest] = [...decoders].sort((a, b) => a[1].length - b[1].length);
  return new Promise((answer) => {
    if (!idlest) return answer(undefined);
    idlest[1].push(answer);
    idlest[0].postMessage({ id, bytes });
  });
}

export class Loader {
  #core;
  #onArrival;
  /** @type {Map<string, AbortController>} */
  #inFlight = new Map();

  /** @param {Core} core @param {() => void} onArrival */
  constructor(core, onArrival) {
    this.#core = core;
    this.#onArrival = onArrival;
  }

  serve() {
    for (const url of this.#core.takeCancelled()) {
      this.#inFlight.get(url)?.abort();
      this.#inFlight.delete(url);
    }
    for (const wanted of JSON.parse(this.#core.takeRequests(MOST_IN_FLIGHT))) this.#load(wanted);
  }

  close() {
    for (const request of this.#inFlight.values()) request.abort();
  }

  /** @param {Wanted} wanted */
  async #load({ url, resource, id }) {
    const request = new AbortController();
    const { signal } = request;
    this.#inFlight.set(url, request);
    try {
      const cache = resource === "manifest" ? "no-cache" : "default";
      const bytes = await fetchBytes(resource === "map" ? new URL(url, import.meta.url) : url, {
        signal,
        cache,
      });
      const codes = resource === "brick" && (await decode(id, bytes));
      signal.throwIfAborted();
      // `receive` also says what is wrong with a brick that a worker refused.
      if (codes) this.#core.receiveBrick(url, codes);
      else this.#core.receive(url, bytes);
    } catch (error) {
      if (signal.aborted) return;
      this.#core.fail(url, /** @type {Error} */ (error).message);
    }
    this.#inFlight.delete(url);
    this.serve();
    this.#onArrival();
  }
}
