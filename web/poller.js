// Keeps asking a device whether it has finished, while somebody waits for it. `Gpu::poll` says why.

const POLL_MS = 2;

export class Poller {
  #poll;
  #timer = 0;

  /** @param {() => boolean} poll Tells whether anybody still waits. */
  constructor(poll) {
    this.#poll = poll;
  }

  keepPolling() {
    this.#timer ||= setTimeout(() => {
      this.#timer = 0;
      if (this.#poll()) this.keepPolling();
    }, POLL_MS);
  }
}
