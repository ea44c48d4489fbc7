// Keeps a loop at its speed on a slow link, with coarser data.

const MOST_COARSER = 2;
/** How long the loop may have waited for files in all before it takes coarser ones. */
const PATIENCE_MS = 600;

export class Pace {
  /** The tiers to stay above those that the screen calls for. */
  coarser = 0;
  #most = MOST_COARSER;
  #waitedMs = 0;

  /** @param {number} ms How long a step has had to wait for files. */
  noteWait(ms) {
    this.#waitedMs += ms;
    if (this.#waitedMs < PATIENCE_MS || this.coarser === this.#most) return;
    this.coarser++;
    // Nothing of the new tier has been fetched ahead.
    this.#waitedMs = -PATIENCE_MS;
  }

  /** Each round is sharper than the one before, however long that takes. */
  noteRound() {
    if (this.coarser) this.#most = --this.coarser;
    this.#waitedMs = 0;
  }
}
