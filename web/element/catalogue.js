// Reads the list of datasets that `skybrick site` writes.

import { codedError } from "../glue.js";
/** @import { CatalogueEntry } from "../types.js" */
/** @import { Strings } from "../strings.js" */
import { FetchFailure, fetchJson } from "../network/fetch.js";

const VERSION = 1;
const [MOST_MB, MOST_ENTRIES] = [8, 10_000];
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/;

/** FNV-1a: a short name in letters that chat programs leave alone. @param {string} name */
export function keyOf(name) {
  const step = (/** @type {number} */ hash, /** @type {number} */ byte) => Math.imul(hash ^ byte, 0x01000193);
  return (new TextEncoder().encode(name).reduce(step, 0x811c9dc5) >>> 0).toString(36);
}

/** As Rust names a dataset. @param {string} url @param {string} base */
export const folderOf = (url, base) => new URL(url, base).href.replace(/\/*(skybrick\.json)?$/, "/");

/** @param {unknown} value */
const isTime = (value) => typeof value === "string" && TIME.test(value);

/**
 * @param {string} url
 * @param {Promise<RequestInit>} options
 * @param {Strings} text
 * @returns {Promise<CatalogueEntry[]>}
 */
export async function fetchCatalogue(url, options, text) {
  const refusal = (/** @type {string} */ cause) => codedError("bad_catalogue", text.invalid(url, cause));
  const unfetched = (/** @type {Error} */ { message }) =>
    Promise.reject(codedError("fetch_failed", text.noViewerFile(url, message)));
  const json = await fetchJson(
    url,
    { ...(await options.catch(unfetched)), cache: "no-cache" },
    MOST_MB,
  ).catch((cause) =>
    cause instanceof FetchFailure ? unfetched(cause) : Promise.reject(refusal(cause.message)),
  );
  if (json?.skybrick_catalogue > VERSION) throw codedError("newer_version", text.newerCatalogue);
  if (json?.skybrick_catalogue !== VERSION || !Array.isArray(json.datasets))
    throw refusal(text.notACatalogue);
  if (!json.datasets.length || json.datasets.length > MOST_ENTRIES)
    throw refusal(text.catalogueSize(MOST_ENTRIES));
  return json.datasets.map((/** @type {any} */ entry, /** @type {number} */ index) => {
    const { url: folder, title, run, times } = entry ?? {};
    const hasTimes = Array.isArray(times) && times.length === 2 && times.every(isTime);
    const isNamed = typeof folder === "string" && URL.canParse(folder, url) && typeof title === "string";
    if (!(isNamed && hasTimes && (!run || isTime(run)))) throw refusal(text.badEntry(index + 1));
    return { url: folderOf(folder, url), title, run: run || null, times };
  });
}
