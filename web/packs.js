// Reads ranges of packs. From a host that ignores or corrupts ranges it takes whole packs, and shares them.
//
// Only the status and the checksums judge an answer, since CORS hides `Content-Range`. A single range
// with both its ends needs no preflight.

/** @import { Answer, Demands, FetchFailure } from "./network.js" */
/** @import { Pair } from "./types.js" */
import { Downloads } from "./downloads.js";
import { checked, fetchOnce, persist } from "./network.js";

/** A host that has failed at ranges gets another chance after so long. */
const DOUBT_MS = 300_000;

/** A pack that ends too soon stays as it is, for the core to say so. @param {Uint8Array} pack @param {Pair | null} range */
export const partOf = (pack, range) => (range && pack.length >= range[1] ? pack.subarray(...range) : pack);

/** @param {RequestInit} options @param {Pair} range */
function withRange(options, [start, end]) {
  const headers = new Headers(options.headers);
  headers.set("Range", `bytes=${start}-${end - 1}`);
  return { ...options, headers };
}

/** A refused preflight, or a range that does not unpack, looks like a fault of the network. @param {FetchFailure} failure */
const mayBeOfRange = ({ status, isMissing, isSilent }) =>
  !isMissing && !isSilent && (!status || [400, 406, 416, 501].includes(status));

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
  /** The ranges that were no better in the whole pack, which a probe need not fetch again. @type {Set<string>} */
  #damaged = new Set();

  /** As `fetchBytes`. @param {string} url @param {Pair} range @param {RequestInit} options @param {Demands} demands */
  async fetch(url, range, options, { mostMb, check, isOnce }) {
    const [key, host] = [`${url}#${range}`, this.#hostOf(url)];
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
        const answer = await fetchOnce(url, { ...withRange(options, range), signal }, mostMb, silenceMs);
        host.hasSentRange = answer.isPart;
        return answer;
      };
      // Until the host has sent a range, any request may bring the whole pack, so one goes first.
      const answer = await this.#downloads.share(url, start, options.signal, () => host.hasSentRange);
      const bytes = await take(answer);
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
    // An outage may just have ended, so the host is judged by one more range.
    if (!host.isRangeless) {
      const again = fetchOnce(url, { ...withRange(options, range), cache: "no-store" }, mostMb);
      const isRight = await again.then((answer) => isSame(answer.bytes, bytes)).catch(() => false);
      if (!isRight && !options.signal?.aborted) host.doubt();
    }
    return bytes;
  }

  close() {
    this.#downloads.close();
  }

  /** @param {string} url */
  #hostOf(url) {
    const { origin } = new URL(url, document.baseURI);
    const host = this.#hosts.get(origin) ?? new Host();
    this.#hosts.set(origin, host);
    return host;
  }
}

/** @param {Uint8Array} a @param {Uint8Array} b */
function isSame(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return at === a.length && at === b.length;
}
