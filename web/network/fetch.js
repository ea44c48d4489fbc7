// Fetches files, with limits on their size and on silence, and repeats what may pass.

import { pause } from "../promises.js";
import { parseJson } from "./json.js";

const RETRY_PAUSES_MS = [250, 1000];
/** A first try ends after so long without a byte. Each later one waits that much longer. */
const SILENCE_MS = 10_000;
/** While other requests get bytes, one that has none may only be queued behind them. */
const MOST_SILENCES_IN_QUEUE = 6;
const POLL_PATIENCE_MS = 30_000;
const MOST_MB = 64;

/** Files and ranges whose last answer was a failure, which the browser's cache may have kept. @type {Set<string>} */
const suspects = new Set();
let chunkCount = 0;

/** A poll that trickles would hold up all later ones. @param {AbortSignal} signal */
export const timed = (signal) => AbortSignal.any([signal, AbortSignal.timeout(POLL_PATIENCE_MS)]);

export class FetchFailure extends Error {
  /** Whether asking again at once is of no use. */
  isLasting = false;
  /** Whether the file may be gone from the server. */
  isMissing = false;
  isTooLarge = false;
  isSilent = false;
  /** Of an answer that refused. */
  status = 0;
  /** What came, if it failed its check. @type {Uint8Array | undefined} */
  bytes;
}

/** @param {string} message @param {Partial<FetchFailure>} [facts] */
const failure = (message, facts) => Object.assign(new FetchFailure(message), facts);

/** @param {Response} response */
function refusal({ status, statusText }) {
  const isLasting = status < 500 && ![408, 429].includes(status);
  // S3 answers 403 for a file that is not there.
  const isMissing = [403, 404, 410].includes(status);
  return failure(`HTTP ${status} ${statusText}`.trim(), { isLasting, isMissing, status });
}

/** Counts what is unpacked, so a compressed bomb ends here too. @param {Response} response @param {number} mostMb @param {() => void} onChunk */
async function bodyOf({ body }, mostMb, onChunk) {
  const reader = body?.getReader();
  const chunks = [];
  let size = 0;
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    chunks.push({ part: chunk.value, at: size });
    size += chunk.value.length;
    if (size > mostMb * 2 ** 20)
      throw failure(`it is larger than ${mostMb} MB`, { isLasting: true, isTooLarge: true });
    onChunk();
  }
  const bytes = new Uint8Array(size);
  for (const { part, at } of chunks) bytes.set(part, at);
  return bytes;
}

/** @typedef {{ bytes: Uint8Array<ArrayBuffer>, isPart: boolean }} Answer */

/** @param {string} url @param {RequestInit} options @returns {Promise<Answer>} */
export async function fetchOnce(url, options, mostMb = MOST_MB, silenceMs = SILENCE_MS) {
  const request = new AbortController();
  const signal = AbortSignal.any([request.signal, ...(options.signal ? [options.signal] : [])]);
  const question = new Request(url, { ...options, signal });
  /** @type {Response | undefined} */
  let response;
  let timer = 0;
  function listen(silences = 1) {
    const heard = chunkCount;
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (!response && chunkCount > heard && silences < MOST_SILENCES_IN_QUEUE) listen(silences + 1);
      else request.abort();
    }, silenceMs);
  }
  try {
    listen();
    response = await fetch(question);
    if (!response.ok) throw refusal(response);
    const bytes = await bodyOf(response, mostMb, () => {
      chunkCount++;
      listen();
    });
    // A log-in page, or a host that answers all unknown paths with its front page.
    const isHtml = response.headers.get("content-type")?.startsWith("text/html");
    if (isHtml && /^\s*</.test(new TextDecoder().decode(bytes.subarray(0, 1024))))
      throw failure("the server sent a web page in its place", { isMissing: true });
    return { bytes, isPart: response.status === 206 };
  } catch (thrown) {
    if (thrown instanceof FetchFailure) throw thrown;
    if (signal.aborted) throw failure("the server has stopped answering", { isSilent: true });
    if (response) throw failure("the answer was cut off");
    // Browsers do not tell a refusal by CORS from a fault of the network.
    throw failure(navigator.onLine ? "the server is out of reach, or refuses this page" : "you are offline");
  } finally {
    clearTimeout(timer);
    // Ends a body that was not read to its end.
    request.abort();
  }
}

/**
 * @typedef {object} Demands
 * @property {number} [mostMb]
 * @property {(bytes: Uint8Array) => unknown} [check] Throws if they are not the file's.
 * @property {boolean} [isOnce]
 */

/** Throws a failure that has the `bytes` unless they pass. @template {Uint8Array} T @param {T} bytes @param {Demands["check"]} check */
export async function checked(bytes, check) {
  try {
    await check?.(bytes);
    return bytes;
  } catch (thrown) {
    throw failure(Object(thrown).message, { bytes });
  }
}

/**
 * Repeats `attempt` after a failure that may pass.
 * @template T
 * @param {string} key Names what is fetched.
 * @param {RequestInit} options
 * @param {(options: RequestInit, silenceMs: number) => Promise<T>} attempt
 */
export async function persist(key, options, attempt, isOnce = false) {
  for (let count = 0; ; count++) {
    try {
      const cache = suspects.has(key) ? "reload" : options.cache;
      const result = await attempt({ ...options, cache }, (count + 1) * SILENCE_MS);
      suspects.delete(key);
      return result;
    } catch (thrown) {
      const error = thrown instanceof FetchFailure ? thrown : failure(Object(thrown).message);
      if (options.signal?.aborted) throw error;
      suspects.add(key);
      if (error.isLasting || isOnce || count === RETRY_PAUSES_MS.length) throw error;
    }
    await pause(RETRY_PAUSES_MS[count]);
  }
}

/**
 * A plain GET, repeated after a failure that may pass.
 * @param {string} url
 * @param {RequestInit} [options]
 * @param {Demands} [demands]
 */
export function fetchBytes(url, options = {}, { mostMb, check, isOnce } = {}) {
  /** @param {RequestInit} options @param {number} silenceMs */
  const attempt = async (options, silenceMs) =>
    checked((await fetchOnce(url, options, mostMb, silenceMs)).bytes, check);
  return persist(url, options, attempt, isOnce);
}

/** In UTF-8, or in what its byte-order mark says, which `Blob.text` would not heed. @param {Blob} blob @returns {Promise<string>} */
export function textOf(blob) {
  const reader = new FileReader();
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsText(blob);
  });
}

/** Throws a `FetchFailure` unless the file has come. @param {string} url @param {RequestInit} options @param {number} mostMb */
export async function fetchJson(url, options, mostMb) {
  return parseJson(await textOf(new Blob([await fetchBytes(url, options, { mostMb })])));
}
