// Serves a viewer's requests.
//
// What has failed is asked for quietly, behind the message that says so. Only when some of it has come
// does the viewer try again, so the message does not come and go.

/** @import { Driver } from "../element/driver.js" */
/** @import { Wanted } from "../types.js" */
import { Backoff } from "../backoff.js";
import { problemsOf } from "../element/events.js";
import { mapUrl } from "../runtime.js";
import { transfer } from "../workers.js";
import { checked, fetchBytes, timed } from "./fetch.js";
import { Packs, partOf } from "./packs.js";

/** How many of the requests that have failed are asked for at a time. */
const MOST_PROBES = 4;

/** Datasets in memory, in place of a server: by URL, their files by path. @type {Map<string, Map<string, Uint8Array>>} */
export const localSources = new Map();

/** A view would be sent with all of its buffer, which may be a whole pack. @param {Uint8Array} bytes */
function copied(bytes) {
  const copy = bytes.slice();
  return transfer(copy, [copy.buffer]);
}

/**
 * @typedef {object} Network
 * @property {(url: string, dataset: string) => Promise<RequestInit>} optionsFor
 * @property {() => Promise<void>} onMissing Is awaited before a missing file counts as a failure.
 * @property {() => void} onBack A file that had failed can be fetched.
 */

export class Loader {
  #driver;
  #network;
  /** @type {Map<string, AbortController>} */
  #inFlight = new Map();
  /** In the order in which they are probed. @type {Map<string, Wanted>} */
  #failed = new Map();
  #backoff = new Backoff(() => this.#probe());
  #life = new AbortController();
  #packs = new Packs();

  /** @param {Driver} driver @param {Network} network */
  constructor(driver, network) {
    this.#driver = driver;
    this.#network = network;
  }

  /** Fetches the manifests again. It has failed if one that was read before cannot be now. */
  async renew() {
    const [driver, { signal }] = [this.#driver, this.#life];
    let [hasChanged, hasFailed] = [false, false];
    const take = (/** @type {string} */ url) => async (/** @type {Uint8Array} */ bytes) => {
      if (await driver.ask((engine) => engine.renew(url, bytes))) hasChanged = true;
    };
    const renew = (/** @type {Wanted} */ wanted) =>
      this.#fetch(wanted, timed(signal), false, take(wanted.url)).catch(() => {
        hasFailed ||= !this.#failed.has(wanted.key) && !this.#inFlight.has(wanted.key);
      });
    await Promise.all((await driver.ask((engine) => engine.read("renewals")).catch(() => [])).map(renew));
    return { hasChanged, hasFailed };
  }

  /** @param {string[]} cancelled @param {Wanted[]} wanted */
  serve(cancelled, wanted) {
    for (const key of cancelled) this.#inFlight.get(key)?.abort();
    for (const request of wanted) this.#load(request);
  }

  forgetFailures() {
    this.#failed.clear();
    this.#backoff.cancel();
  }

  close() {
    this.#life.abort();
    this.#backoff.cancel();
    for (const request of this.#inFlight.values()) request.abort();
    this.#packs.close();
  }

  /**
   * The engine checks what comes, and takes it if it still waits for it.
   * @param {Wanted} wanted @param {AbortSignal} signal @param {(bytes: Uint8Array) => unknown} [take]
   */
  async #fetch(wanted, signal, isOnce = false, take = undefined) {
    const { url, resource, range, most_bytes } = wanted;
    const check = take ?? ((bytes) => this.#driver.ask((engine) => engine.take(wanted, copied(bytes))));
    const demands = { mostMb: most_bytes / 2 ** 20, check, isOnce };
    if (resource === "map") return fetchBytes(mapUrl(url).href, { signal }, demands);
    for (const [folder, files] of localSources) {
      if (!url.startsWith(folder)) continue;
      const bytes = files.get(url.slice(folder.length));
      if (!bytes) throw new Error("404");
      return checked(partOf(bytes, range), check);
    }
    const dataset = url.replace(/(skybrick\.json|objects\/\w+\/\w+\.\w+)$/, "");
    const cache = resource === "manifest" ? "no-cache" : "default";
    /** @type {RequestInit} */
    const options = { ...(await this.#network.optionsFor(url, dataset)), signal, cache };
    return range ? this.#packs.fetch(wanted, range, options, demands) : fetchBytes(url, options, demands);
  }

  /** @param {Wanted} wanted */
  async #load(wanted) {
    const [{ key, resource }, request] = [wanted, new AbortController()];
    const isDropped = () => request.signal.aborted || this.#life.signal.aborted;
    this.#inFlight.set(key, request);
    try {
      await this.#fetch(wanted, request.signal);
      this.#failed.delete(key);
    } catch (thrown) {
      const { message, isMissing, isTooLarge, bytes } = Object(thrown);
      if (isMissing && resource !== "map" && !isDropped()) await this.#network.onMissing();
      if (isDropped()) return;
      // The engine says what is wrong with bytes that have failed their check.
      this.#driver.engine.receive(key, bytes && copied(bytes), String(message ?? thrown));
      if (!isTooLarge) this.#probeLater(wanted);
    } finally {
      // The engine may have asked for it again.
      if (this.#inFlight.get(key) === request) this.#inFlight.delete(key);
    }
  }

  /** @param {Wanted} wanted */
  #probeLater(wanted) {
    this.#failed.set(wanted.key, wanted);
    this.#backoff.schedule();
  }

  async #probe() {
    // Without a message to keep, the viewer itself asks for what it still wants.
    if (!problemsOf(this.#driver.status).length) return this.#driver.retry();
    const { signal } = this.#life;
    const probes = [...this.#failed.values()].slice(0, MOST_PROBES).map((wanted) => {
      this.#failed.delete(wanted.key);
      this.#failed.set(wanted.key, wanted);
      return this.#fetch(wanted, signal, true);
    });
    const isBack = await Promise.any(probes).then(Boolean, () => false);
    if (signal.aborted || !this.#failed.size) return;
    if (!isBack) return this.#backoff.schedule();
    this.#backoff.reset();
    this.#network.onBack();
  }
}
