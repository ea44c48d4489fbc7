// Saves a file whose name has parts from a dataset.

import { h } from "./dom.js";

const MOST_LETTERS = 60;

/** Nothing that a file system or a shell would read as more than a name. @param {string} name */
export const plainName = (name) =>
  [...name.replace(/[^\p{L}\p{N}_]+/gu, "-")].slice(0, MOST_LETTERS).join("");

/** @param {Blob} blob @param {string} name */
export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
