// Shares the requests that may bring a whole pack among all who want a part of it, and keeps the last few packs.

/** @import { Answer } from "./fetch.js" */

const MOST_KEPT_BYTES = 64 << 20;
/** A view that changes often wants other parts of the pack that it has just given up. */
const GRACE_MS = 1000;

/** @typedef {{ answer: Promise<Answer>, request: AbortController, readers: number, isRange: boolean }} Download */

export class Downloads {
  /** @type {Map<string, Download>} */
  #running = new Map();
  /** The last used last. @type {Map<string, Answer>} */
  #kept = new Map();

  /**
   * The whole pack if it is here or on its way, and else what `start` brings.
   * @param {string} url
   * @param {(signal: AbortSignal) => Promise<Answer>} start
   * @param {AbortSignal | null} [signal]
   * @param {() => boolean} [bringsPart] For a `start` that asks for a range: whether it will get just that,
   *   so that nobody else need wait for it.
   * @returns {Promise<Answer>}
   */
  async share(url, start, signal, bringsPart) {
    signal ??= new AbortController().signal;
    for (;;) {
      signal.throwIfAborted();
      const [kept, other] = [this.#kept.get(url), this.#running.get(url)];
      if (kept) return this.#keep(url, kept);
      if (!other && bringsPart?.()) return this.#keep(url, await start(signal));
      if (!other) return this.#join(url, this.#start(url, start, !!bringsPart), signal);
      const answer = await this.#join(url, other, signal).catch((thrown) => {
        // That a range has failed says nothing of the whole pack.
        if (bringsPart || !other.isRange) throw thrown;
      });
      if (answer && !(answer.isPart && other.isRange)) return answer;
    }
  }

  /** For one that has failed a check. @param {string} url @param {Answer} answer */
  forget(url, answer) {
    if (this.#kept.get(url) === answer) this.#kept.delete(url);
  }

  close() {
    for (const { request } of this.#running.values()) request.abort();
    this.#kept.clear();
  }

  /** @param {string} url @param {(signal: AbortSignal) => Promise<Answer>} start @param {boolean} isRange */
  #start(url, start, isRange) {
    const request = new AbortController();
    const answer = start(request.signal)
      .then((answer) => this.#keep(url, answer))
      .finally(() => this.#running.get(url) === download && this.#running.delete(url));
    /** @type {Download} */
    const download = { answer, request, readers: 0, isRange };
    this.#running.set(url, download);
    return download;
  }

  /** @param {string} url @param {Download} download @param {AbortSignal} signal */
  #join(url, download, signal) {
    const leave = () => {
      if (--download.readers || this.#running.get(url) !== download) return;
      this.#running.delete(url);
      download.request.abort();
    };
    const leaveSoon = () => setTimeout(leave, GRACE_MS);
    download.readers++;
    signal.addEventListener("abort", leaveSoon);
    return download.answer.finally(() => signal.removeEventListener("abort", leaveSoon));
  }

  /** @param {string} url @param {Answer} answer */
  #keep(url, answer) {
    if (answer.isPart) return answer;
    this.#kept.delete(url);
    this.#kept.set(url, answer);
    let size = 0;
    for (const [url, { bytes }] of [...this.#kept].reverse()) {
      size += bytes.length;
      if (size > MOST_KEPT_BYTES) this.#kept.delete(url);
    }
    return answer;
  }
}
