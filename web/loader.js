// Serves a viewer's requests.
//
// What has failed is asked for quietly, behind the message that says so. Only when some of it has come
// does the viewer try again, so the message does not come and go.

/** @import { Core } from "./skybrick-viewer.js" */
/** @import { Wanted } from "./types.js" */
import { Backoff } from "./backoff.js";
import { checked, fetchBytes, timed } from "./network.js";
import { objectCheck } from "./objects.js";
import { Packs, partOf } from "./packs.js";
import { glue } from "./runtime.js";

const MOST_IN_FLIGHT = 16;
/** How many of the requests that have failed are asked for at a time. */
const MOST_PROBES = 4;

/** Each answers all URLs that start with its key, in place of a server. @type {Map<string, (url: string) => Promise<Uint8Array>>} */
export const localSources = new Map();

/** Bundlers find a file only in a literal `new URL("./name", import.meta.url)`. @param {string} name */
const mapUrl = (name) =>
  name === "map-10m.bin"
    ? new URL("./map-10m.bin", import.meta.url)
    : new URL("./map-50m.bin", import.meta.url);

/**
 * @typedef {object} Network
 * @property {(url: string, dataset: string) => Promise<RequestInit>} optionsFor
 * @property {() => Promise<void>} onMissing Is awaited before a missing file counts as a failure.
 * @property {() => void} onBack A file that had failed can be fetched.
 *
 * @typedef {{ refresh(): void, retry(): void, readonly hasProblems: boolean }} Owner
 */

export class Loader {
  #core;
  #owner;
  #network;
  /** @type {Map<string, AbortController>} */
  #inFlight = new Map();
  /** In the order in which they are probed. @type {Map<string, Wanted>} */
  #failed = new Map();
  #backoff = new Backoff(() => this.#probe());
  #life = new AbortController();
  #packs = new Packs();

  /** @param {Core} core @param {Owner} owner @param {Network} network */
  constructor(core, owner, network) {
    this.#core = core;
    this.#owner = owner;
    this.#network = network;
  }

  /** Fetches the manifests again. It has failed if one that was read before cannot be now. */
  async renew() {
    const { signal } = this.#life;
    let [hasChanged, hasFailed] = [false, false];
    const renew = async (/** @type {string} */ url) => {
      try {
        const bytes = await this.#fetch(JSON.parse(glue.wantedManifest(url)), timed(signal));
        if (!signal.aborted && this.#core.renew(url, bytes)) hasChanged = true;
      } catch {
        hasFailed ||= !this.#failed.has(url) && !this.#inFlight.has(url);
      }
    };
    await Promise.all([...new Set(this.#core.manifestUrls())].map(renew));
    return { hasChanged, hasFailed };
  }

  serve() {
    for (const key of this.#core.takeCancelled()) {
      this.#inFlight.get(key)?.abort();
      this.#inFlight.delete(key);
    }
    for (const wanted of JSON.parse(this.#core.takeRequests(MOST_IN_FLIGHT))) this.#load(wanted);
  }

  /** Lets all that has failed be fetched again. */
  retry() {
    this.#failed.clear();
    this.#backoff.cancel();
    this.#core.retry();
  }

  close() {
    this.#life.abort();
    this.#backoff.cancel();
    for (const request of this.#inFlight.values()) request.abort();
    this.#packs.close();
  }

  /** A probe is tried once, and gives the core nothing. @param {Wanted} wanted @param {AbortSignal} signal */
  async #fetch(wanted, signal, isProbe = false) {
    const { url, resource, range, most_bytes } = wanted;
    const check =
      resource === "manifest"
        ? glue.checkManifest
        : objectCheck(wanted, signal, isProbe ? undefined : this.#core);
    const demands = { mostMb: most_bytes / 2 ** 20, check, isOnce: isProbe };
    if (resource === "map") return fetchBytes(mapUrl(url).href, { signal }, demands);
    for (const [prefix, read] of localSources) {
      if (url.startsWith(prefix)) return checked(partOf(await read(url), range), check);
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
      const bytes = await this.#fetch(wanted, request.signal);
      if (isDropped()) return;
      this.#core.receive(key, bytes);
      this.#failed.delete(key);
    } catch (thrown) {
      const { message, isMissing, isTooLarge, bytes } = Object(thrown);
      if (isMissing && resource !== "map" && !isDropped()) await this.#network.onMissing();
      if (isDropped()) return;
      // The core says what is wrong with bytes that have failed their check.
      if (bytes) this.#core.receive(key, bytes);
      else this.#core.fail(key, String(message ?? thrown));
      if (!isTooLarge) this.#probeLater(wanted);
    }
    this.#inFlight.delete(key);
    this.serve();
    this.#owner.refresh();
  }

  /** @param {Wanted} wanted */
  #probeLater(wanted) {
    this.#failed.set(wanted.key, wanted);
    this.#backoff.schedule();
  }

  async #probe() {
    // Without a message to keep, the viewer itself asks for what it still wants.
    if (!this.#owner.hasProblems) return this.#owner.retry();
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
