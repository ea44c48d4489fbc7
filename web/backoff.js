// Tries again after ever longer pauses, and at once when the browser is back online.

const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [2000, 30_000];

export class Backoff {
  #attempt;
  #pauseMs = FIRST_PAUSE_MS;
  #timer = 0;

  /** @param {() => unknown} attempt Calls `schedule` if it fails. */
  constructor(attempt) {
    this.#attempt = attempt;
  }

  /** One attempt, unless one is due already. */
  schedule() {
    if (this.#timer) return;
    // Pages that lost a server together must not return together.
    this.#timer = setTimeout(this.#run, this.#pauseMs * (1 - Math.random() / 4));
    this.#pauseMs = Math.min(LONGEST_PAUSE_MS, 2 * this.#pauseMs);
    addEventListener("online", this.#run);
  }

  cancel() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    removeEventListener("online", this.#run);
  }

  /** After a success, or at the end. */
  reset() {
    this.cancel();
    this.#pauseMs = FIRST_PAUSE_MS;
  }

  #run = () => {
    this.cancel();
    this.#attempt();
  };
}
