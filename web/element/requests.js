// The host's headers and credentials. A link can name any URL, so they go only to origins that the host has named.

/** @import { ViewerMembers } from "../skybrick.js" */

/** @param {string} url */
export const absolute = (url) => new URL(url, document.baseURI).href;

/** @param {string} url */
const originOf = (url) => (URL.canParse(url, document.baseURI) ? new URL(absolute(url)).origin : "null");

/**
 * @param {HTMLElement & ViewerMembers} element
 * @param {string} url
 * @param {string} [dataset] That it is part of. Other files are named by the host alone.
 * @returns {Promise<RequestInit>}
 */
export async function requestOptions(element, url, dataset) {
  const others = element.getAttribute("request-origins")?.split(/\s+/) ?? [];
  const named = [element.src, element.catalogue, ...others];
  const origin = originOf(url);
  const isNamed = origin !== "null" && named.some((other) => other && originOf(other) === origin);
  const isHosts =
    !dataset || dataset === element.datasetUrl || element.catalogueEntries.some(({ url }) => url === dataset);
  const given = isNamed && (await element.request?.(absolute(url)));
  if (!given) return {};
  // A browser carries the headers through a redirect, and a link could name one that leads anywhere.
  const { headers, credentials, redirect } = given;
  return { headers, credentials, redirect: (isHosts && redirect) || "error" };
}
