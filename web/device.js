// The graphics device that all viewers on a page share, and its successors.

/** @import { Gpu } from "./skybrick-viewer.js" */
/** @import { Relay } from "./webgl.js" */
import { Backoff } from "./backoff.js";
import { MemoryShare } from "./budget.js";
import { hiddenContext } from "./hidden-context.js";
import { Poller } from "./poller.js";
import { codedError, glue, loadWebGl, loadWebGpu, withCode, withDefaultLimits } from "./runtime.js";
import { text } from "./strings.js";

/** A device that keeps failing is given up: so many are replaced within a minute. */
const MOST_REPLACEMENTS = 3;
const NEWS_MS = 10_000;

/** @type {Promise<Gpu> | undefined} */
let device;
/** The build that has given a device. Viewers live in its memory, so it stays. @type {{ Relay?: typeof Relay } | undefined} */
let build;
/** @type {WeakSet<Gpu>} */
const replaced = new WeakSet();
/** @type {number[]} */
let replacementTimes = [];
/** @type {Set<() => void>} */
const lossListeners = new Set();

/** Whether it is there, at the cost of a context that is given back at once. */
function hasWebGl() {
  const context = hiddenContext();
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return !!context;
}

/** @param {NonNullable<typeof build>} loaded */
async function requestFrom(loaded) {
  const poll = () => gpu.poll();
  const relay = loaded.Relay && new loaded.Relay(poll);
  /** @type {Gpu} */
  const gpu = await (relay
    ? glue.Gpu.request(relay)
    : withDefaultLimits(() => glue.Gpu.request(new Poller(poll))));
  (relay?.lost ?? gpu.lost())?.then(() => {
    for (const listener of lossListeners) listener();
  });
  build = loaded;
  return gpu;
}

/** On WebGL2 if WebGPU has no adapter, or its adapter no device. */
async function requestFirst() {
  let refusal = codedError("no_device", text.noGraphics);
  try {
    if (await loadWebGpu()) return await requestFrom({});
  } catch (thrown) {
    refusal = withCode(thrown);
    if (refusal.code === "fetch_failed") throw refusal;
    console.warn(`Skybrick cannot use WebGPU, and tries WebGL2: ${refusal.message}`);
  }
  if (!hasWebGl()) throw refusal;
  return requestFrom(await loadWebGl());
}

export function sharedGpu() {
  device ??= build ? requestFrom(build) : requestFirst();
  device.catch(() => (device = undefined));
  return device;
}

/** The device that follows a failed one, however many viewers ask. Nothing if it is given up. @param {Gpu} failed */
async function gpuAfter(failed) {
  // Only then is it known whether memory was short.
  await failed.finished();
  if (replaced.has(failed)) return sharedGpu();
  if (!(failed.isOutOfMemory() && MemoryShare.lower())) {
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
  gpu;
  #onChange;
  #isGivenUp = false;
  #isClosed = false;
  #isNew = false;
  #newsTimer = 0;
  /** A browser may have no adapter while its GPU process starts again. */
  #backoff = new Backoff(() => this.retry());

  /** @param {Gpu} gpu @param {() => void} onChange */
  constructor(gpu, onChange) {
    this.gpu = gpu;
    this.#onChange = onChange;
    lossListeners.add(onChange);
  }

  get needsReplacing() {
    return this.gpu.failed() && !this.#isGivenUp;
  }

  get wasJustReplaced() {
    return this.#isNew && !this.gpu.failed();
  }

  /** @param {(gpu: Gpu) => void} use Throws if it cannot. */
  async replace(use) {
    this.#isGivenUp = true;
    try {
      const gpu = await gpuAfter(this.gpu);
      if (!gpu || this.#isClosed) return;
      use(gpu);
      [this.gpu, this.#isGivenUp] = [gpu, false];
    } catch {
      // The page shows the first failure meanwhile.
      return void (this.#isClosed || this.#backoff.schedule());
    }
    this.#backoff.reset();
    clearTimeout(this.#newsTimer);
    [this.#isNew, this.#newsTimer] = [true, 0];
  }

  /** A replacement is news until its picture has stood for a while. */
  noteFrame() {
    if (!this.#isNew || this.#isClosed) return;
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
    this.#isClosed = true;
    this.#backoff.cancel();
    clearTimeout(this.#newsTimer);
    lossListeners.delete(this.#onChange);
  }
}
