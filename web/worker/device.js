// The graphics device that all viewers on a page share, and its successors.

import { Backoff } from "../backoff.js";
import { Backend, WebGl } from "./backends.js";
import { MemoryShare } from "./budget.js";

/** A device that keeps failing is given up: so many are replaced within a minute. */
const MOST_REPLACEMENTS = 3;
const NEWS_MS = 10_000;

/** @type {Promise<Backend> | undefined} */
let device;
/** Viewers live in one build's memory, so its backend stays. */
let backendName = "";
/** @type {WeakSet<Backend>} */
const replaced = new WeakSet();
/** @type {number[]} */
let replacementTimes = [];
/** @type {Set<() => void>} */
const lossListeners = new Set();

export function sharedGpu(name = backendName) {
  backendName = name;
  device ??= (name === "webgl" ? new WebGl() : new Backend()).start(() => {
    for (const listener of lossListeners) listener();
  });
  device.catch(() => (device = undefined));
  return device;
}

/** The device that follows a failed one, however many viewers ask. Nothing if it is given up. @param {Backend} failed */
async function gpuAfter(failed) {
  // Only then is it known whether memory was short.
  await failed.gpu.finished();
  if (replaced.has(failed)) return sharedGpu();
  if (!(failed.gpu.is_out_of_memory() && MemoryShare.lower())) {
    replacementTimes = replacementTimes.filter((time) => time > performance.now() - 60_000);
    if (replacementTimes.length >= MOST_REPLACEMENTS) return undefined;
    // Drivers also drop a device whose memory runs out, or whose frames take too long.
    if (replacementTimes.length) MemoryShare.lower();
    replacementTimes.push(performance.now());
  }
  replaced.add(failed);
  failed.destroy();
  device = undefined;
  return sharedGpu();
}

/** One viewer's hold on the page's device. */
export class Lease {
  backend;
  isClosed = false;
  #onChange;
  #isGivenUp = false;
  #isNew = false;
  #newsTimer = 0;
  /** A browser may have no adapter while its GPU process starts again. */
  #backoff = new Backoff(() => this.retry());

  /** @param {Backend} backend @param {() => void} onChange */
  constructor(backend, onChange) {
    this.backend = backend;
    this.#onChange = onChange;
    lossListeners.add(onChange);
  }

  get needsReplacing() {
    return this.backend.failed() && !this.#isGivenUp;
  }

  get wasJustReplaced() {
    return this.#isNew && !this.backend.failed();
  }

  /** @param {(backend: Backend) => void} use Throws if it cannot. */
  async replace(use) {
    this.#isGivenUp = true;
    try {
      const backend = await gpuAfter(this.backend);
      if (!backend || this.isClosed) return;
      use(backend);
      [this.backend, this.#isGivenUp] = [backend, false];
    } catch {
      // The page shows the first failure meanwhile.
      return void (this.isClosed || this.#backoff.schedule());
    }
    this.#backoff.reset();
    clearTimeout(this.#newsTimer);
    [this.#isNew, this.#newsTimer] = [true, 0];
  }

  /** A replacement is news until its picture has stood for a while. */
  noteFrame() {
    if (!this.#isNew || this.isClosed) return;
    this.#newsTimer ||= setTimeout(() => {
      this.#isNew = false;
      this.#onChange();
    }, NEWS_MS);
  }

  retry() {
    this.#isGivenUp = false;
    this.#onChange();
  }

  close() {
    this.isClosed = true;
    this.#backoff.cancel();
    clearTimeout(this.#newsTimer);
    lossListeners.delete(this.#onChange);
  }
}
