// Checks the objects of a request, which may be hundreds, and hands its bricks to the core.
// Bricks are decoded by other workers, or here while there is none.

/** @import { Core } from "../skybrick-viewer.js" */
/** @import { Wanted, WantedObject } from "../types.js" */
import { glue } from "../glue.js";
import { nextTask } from "../promises.js";
import { startWorker, transfer, wrap } from "../workers.js";

/** Of one request. It keeps the decoders busy during a frame, and bounds the codes that wait for this thread. */
const MOST_AT_ONCE = 32;

/** @typedef {import("comlink").Remote<typeof import("../worker.js").functions>} Remote */
/** Those that are ready. @type {{ remote: Remote, load: number }[]} */
const decoders = [];
let isStarted = false;

/** Either build decodes for both. @param {import("./thread.js").Build} build */
export function startDecoders(build) {
  async function start() {
    const worker = await startWorker(build.workerUrl);
    /** @type {Remote | undefined} */
    const remote = worker && wrap(worker);
    remote?.load(build).then(
      () => decoders.push({ remote, load: 0 }),
      () => worker?.terminate(),
    );
  }
  if (!isStarted) Array.from({ length: Math.min(4, Math.max(1, navigator.hardwareConcurrency - 1)) }, start);
  isStarted = true;
}

/** Resolves to nothing if it is damaged. @param {string} id @param {Uint8Array} bytes */
async function decode(id, bytes) {
  const [idlest] = decoders.sort((a, b) => a.load - b.load);
  // In a task of its own, so that commands never wait behind many.
  if (!idlest) return nextTask().then(() => glue.decode_brick(id, bytes));
  // A view would be sent with all of its buffer.
  const own = bytes.slice();
  idlest.load++;
  const codes = await idlest.remote.decode(id, transfer(own, [own.buffer])).catch(() => undefined);
  idlest.load--;
  return codes;
}

/**
 * Throws unless all pass. It stops early for a request that the core has cancelled.
 * @param {Wanted} wanted @param {Uint8Array} bytes Its range, or its whole file. @param {() => Core} core
 */
export async function takeObjects({ key, range, objects }, bytes, core) {
  const start = range && bytes.length === range[1] - range[0] ? range[0] : 0;
  const [queue, isProbe] = [objects.values(), !core().is_in_flight(key)];

  /** @param {WantedObject} object */
  async function take({ id, is_brick, range }) {
    const own = bytes.subarray(...(range ?? []).map((at) => at - start));
    const codes = is_brick && (await decode(id, own));
    if (codes) core().receive_brick(key, id, codes);
    else glue.check_object(id, is_brick, own);
  }
  /** @type {unknown} */
  let fault;
  async function work() {
    for (const object of queue) {
      if (isProbe || core().is_in_flight(key)) await take(object).catch((thrown) => (fault ??= thrown));
    }
  }
  await Promise.all(Array.from({ length: Math.min(MOST_AT_ONCE, objects.length) }, work));
  if (fault) throw fault;
}
