// Promises that wait for a viewer to come into some state.

/** @import { Problem } from "./types.js" */
import { codedError } from "./runtime.js";

export class Waiters {
  /** @type {Set<{ holds(): unknown, resolve(): void, reject(error: Error): void }>} */
  #all = new Set();

  get size() {
    return this.#all.size;
  }

  /** @param {() => unknown} holds @returns {Promise<void>} */
  add(holds) {
    return new Promise((resolve, reject) => this.#all.add({ holds, resolve, reject }));
  }

  /** Resolves those whose state has come, or rejects all. @param {Problem | null} error */
  answer(error) {
    for (const waiter of this.#all) {
      if (error) waiter.reject(codedError(error.code, error.message));
      else if (waiter.holds()) waiter.resolve();
      else continue;
      this.#all.delete(waiter);
    }
  }
}
