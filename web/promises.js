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
