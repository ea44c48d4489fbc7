// Keeps the last ranges that came with gaps between their objects. What lies in a gap is often wanted next:
// the borders of a window's bricks decide whether their neighbours are needed too.

/** @import { Pair } from "../types.js" */

const MOST_BYTES = 32 << 20;

export class Gaps {
  /** The oldest first. @type {{ url: string, start: number, bytes: Uint8Array }[]} */
  #kept = [];

  /** @param {string} url @param {Pair} range */
  find(url, [from, to]) {
    const found = this.#kept.find(
      (it) => it.url === url && it.start <= from && to <= it.start + it.bytes.length,
    );
    return found?.bytes.subarray(from - found.start, to - found.start);
  }

  /** @param {string} url @param {Pair} range @param {Uint8Array} bytes */
  keep(url, [start], bytes) {
    this.#kept.push({ url, start, bytes });
    while (this.#kept.reduce((sum, { bytes }) => sum + bytes.length, 0) > MOST_BYTES) this.#kept.shift();
  }

  clear() {
    this.#kept = [];
  }
}
