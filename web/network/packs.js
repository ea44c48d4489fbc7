// Reads ranges of packs. From a host that ignores or corrupts ranges it takes whole packs, and shares them.
//
// Only the status and the checksums judge an answer, since CORS hides `Content-Range`. A single range
// with both its ends needs no preflight.

/** @import { Answer, Demands, FetchFailure } from "./fetch.js" */
/** @import { Pair, Wanted } from "../types.js" */
import { Downloads } from "./downloads.js";
import { checked, fetchOnce, persist } from "./fetch.js";
import { Gaps } from "./gaps.js";

/** A host that has failed at ranges gets another chance after so long. */
const DOUBT_MS = 300_000;

/** A pack that ends too soon stays as it is, for the engine to say so. @param {Uint8Array} pack @param {Pair | null} range */
export const partOf = (pack, range) => (range && pack.length >= range[1] ? pack.subarray(...range) : pack);

/** A refused preflight, or a range that does not unpack, looks like a fault of the network. @param {FetchFailure} failure */
const mayBeOfRange = ({ status, isMissing, isSilent, isTooLarge }) =>
  !isMissing && !isSilent && !isTooLarge && (!status || [400, 406, 416, 501].includes(status));

/** What is known of one origin. */
class Host {
  hasSentRange = false;
  #doubtedUntil = 0;

  get isRangeless() {
    return performance.now() < this.#doubtedUntil;
  }

  doubt() {
    [this.hasSentRange, this.#doubtedUntil] = [false, performance.now() + DOUBT_MS];
  }
}

export class Packs {
  /** @type {Map<string, Host>} */
  #hosts = new Map();
  #downloads = new Downloads();
  #gaps = new Gaps();
  /** The ranges that were no better in the whole pack, which a probe need not fetch again. @type {Set<string>} */
  #damaged = new Set();
  /** The packs of which a range is on its way through the browser's cache. @type {Set<string>} */
  #cached = new Set();
  #life = new AbortController();

  /** As `fetchBytes`. @param {Wanted} wanted @param {Pair} range @param {RequestInit} options @param {Demands} demands */
  async fetch({ key, url, objects }, range, options, { mostMb, check, isOnce }) {
    const kept = this.#gaps.find(url, range);
    if (kept && (await checked(kept, check).catch(() => false))) return kept;

    const host = this.#hostOf(url);
    const usedBytes = objects.reduce((sum, { range }) => sum + (range ? range[1] - range[0] : 0), 0);
    /** @param {Answer} answer */
    const take = (answer) =>
      checked(answer.isPart ? answer.bytes : partOf(answer.bytes, range), check).catch((thrown) => {
        if (!options.signal?.aborted) this.#downloads.forget(url, answer);
        throw thrown;
      });
    /** @param {RequestInit} options @param {number} [silenceMs] */
    const whole = async (options, silenceMs) => {
      const start = (/** @type {AbortSignal} */ signal) =>
        fetchOnce(url, { ...options, signal }, mostMb, silenceMs);
      return take(await this.#downloads.share(url, start, options.signal));
    };
    let wasWhole = false;
    /** @param {RequestInit} options @param {number} [silenceMs] */
    const part = async (options, silenceMs) => {
      wasWhole = host.isRangeless;
      if (wasWhole) return whole(options, silenceMs);
      let isOwn = false;
      const start = async (/** @type {AbortSignal} */ signal) => {
        isOwn = true;
        const answer = await this.#fetchRange(url, range, { ...options, signal }, mostMb, silenceMs);
        host.hasSentRange = answer.isPart;
        return answer;
      };
      // Until the host has sent a range, any request may bring the whole pack, so one goes first.
      const answer = await this.#downloads.share(url, start, options.signal, () => host.hasSentRange);
      const bytes = await take(answer);
      if (answer.isPart && bytes.length > usedBytes) this.#gaps.keep(url, range, bytes);
      if (isOwn && !answer.isPart) host.doubt();
      return bytes;
    };

    try {
      return await persist(key, options, part, isOnce);
    } catch (thrown) {
      const isHopeless = wasWhole || options.signal?.aborted || (isOnce && this.#damaged.has(key));
      if (isHopeless || !mayBeOfRange(Object(thrown))) throw thrown;
    }
    const bytes = await persist(key, options, whole, true).catch((thrown) => {
      if (thrown.bytes && !options.signal?.aborted) this.#damaged.add(key);
      throw thrown;
    });
    // An outage may just have ended, so the host is judged by one more range. The engine, which has its
    // objects by now, may cancel the request meanwhile.
    if (!host.isRangeless) {
      const { signal } = this.#life;
      const again = this.#fetchRange(url, range, { ...options, cache: "no-store", signal }, mostMb);
      const sent = (await again.catch(() => {}))?.bytes;
      if (sent?.length !== bytes.length || sent.some((byte, at) => byte !== bytes[at])) host.doubt();
    }
    return bytes;
  }

  close() {
    this.#life.abort();
    this.#gaps.clear();
    this.#downloads.close();
  }

  /**
   * Chromium fetches ranges twice when several of one file go through its cache at once, so only one does.
   * @param {string} url @param {Pair} range @param {RequestInit} options @param {number} [mostMb] @param {number} [silenceMs]
   */
  async #fetchRange(url, [start, end], options, mostMb, silenceMs) {
    const [headers, isAlone] = [new Headers(options.headers), !this.#cached.has(url)];
    const cache = isAlone ? options.cache : "no-store";
    headers.set("Range", `bytes=${start}-${end - 1}`);
    this.#cached.add(url);
    try {
      return await fetchOnce(url, { ...options, headers, cache }, mostMb, silenceMs);
    } finally {
      if (isAlone) this.#cached.delete(url);
    }
  }

  /** @param {string} url */
  #hostOf(url) {
    const { origin } = new URL(url, document.baseURI);
    const host = this.#hosts.get(origin) ?? new Host();
    this.#hosts.set(origin, host);
    return host;
  }
}
