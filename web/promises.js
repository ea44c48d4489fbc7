/** Lets the page answer its user first. Unlike a timer, a message is not delayed in a background tab. */
export function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(0);
  return new Promise((resume) => (port1.onmessage = resume)).then(() => port1.close());
}

/** The least browsers lack `Promise.withResolvers`. @template T */
export function deferred() {
  const result = /** @type {PromiseWithResolvers<T>} */ ({});
  result.promise = new Promise((resolve, reject) => Object.assign(result, { resolve, reject }));
  // The viewer shows its errors, so a host need not listen.
  result.promise.catch(() => {});
  return result;
}

/** @param {number} ms */
export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

/** Calls that come while `work` lasts make it run once more, and so skip all but the latest state. @param {() => Promise<unknown>} work */
export function oneAtATime(work) {
  let [isBusy, isDue] = [false, false];
  return async () => {
    isDue = true;
    if (isBusy) return;
    isBusy = true;
    while (isDue) {
      isDue = false;
      await work();
    }
    isBusy = false;
  };
}
