// Checks the objects of a request, which may be hundreds, and hands them to the core one in a task.
// Bricks are decoded by workers, or here while there is none.

/** @import { Core } from "./skybrick-viewer.js" */
/** @import { Wanted, WantedObject } from "./types.js" */
import { nextTask } from "./promises.js";
import { glue } from "./runtime.js";
import { decode } from "./workers.js";

/** Of one request. It keeps the workers busy while the page draws, and bounds the codes that wait for the page. */
const MOST_AT_ONCE = 32;

let lastTurn = Promise.resolve();
/** A task of its own. Only one is queued at a time, so the user's events never wait behind many. */
const turn = () => (lastTurn = lastTurn.then(nextTask));

/**
 * The check of a request's range or whole file. What has passed is not looked at again in a later try.
 * @param {Wanted} wanted
 * @param {AbortSignal} signal
 * @param {Core} [core] Takes what passes.
 */
export function objectCheck({ key, range, objects }, signal, core) {
  const left = new Set(objects);

  /** @param {WantedObject} object @param {Uint8Array} bytes */
  async function take({ id, is_brick }, bytes) {
    const codes = is_brick && (await decode(id, bytes));
    if (!codes) await turn();
    signal.throwIfAborted();
    if (codes) return core?.receiveBrick(key, id, codes);
    glue.checkObject(id, is_brick, bytes);
    core?.receiveObject(key, id, bytes);
  }

  return async (/** @type {Uint8Array} */ bytes) => {
    const start = range && bytes.length === range[1] - range[0] ? range[0] : 0;
    const queue = [...left].values();
    /** @type {unknown} */
    let fault;
    async function work() {
      for (const object of queue) {
        signal.throwIfAborted();
        await take(object, bytes.subarray(...(object.range ?? []).map((at) => at - start))).then(
          () => left.delete(object),
          (thrown) => (fault ??= thrown),
        );
      }
    }
    await Promise.all(Array.from({ length: Math.min(MOST_AT_ONCE, left.size) }, work));
    if (left.size) throw fault;
  };
}
