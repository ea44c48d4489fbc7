// All that the page says, by language. Messages about data and scenes come from Rust, in English.

import * as controls from "./strings/controls.js";
import * as element from "./strings/element.js";

const en = { ...controls.en, ...element.en };
/** The built-in tables that have been fetched. @type {Record<string, object>} */
const fetched = {};

/** @typedef {typeof en} Strings */

/** By lower-case language tag. A host may add tables, or entries that outrank the built-in ones. @type {Record<string, object>} */
export const strings = { en, zh: {} };

/** The table of the viewer that is at work. Read it when it is needed, never when a module loads. */
export let text = en;

/** @param {Strings} table */
export function speak(table) {
  text = table;
}

/** @param {object} below @param {object} [above] @returns {any} */
function overlaid(below, above) {
  const entries = Object.entries(above ?? {}).map(([key, value]) => [
    key,
    value?.constructor === Object ? overlaid(Reflect.get(below, key) ?? {}, value) : value,
  ]);
  return { ...below, ...Object.fromEntries(entries) };
}

/** @param {string} language */
const mainTagOf = (language) => language.toLowerCase().split("-")[0];

/** Fetches its built-in table. Without it the viewer still works, in English. @param {string} language */
export async function loadLanguage(language) {
  if (mainTagOf(language) === "zh") fetched.zh = (await import("./strings/zh.js").catch(() => {}))?.zh ?? {};
}

/** English, under the table of the language, under the viewer's own. @param {object} [own] @returns {Strings} */
export function tableFor(language = "", own = undefined) {
  const main = mainTagOf(language);
  const tables = [strings.en, fetched[main], strings[main], strings[language.toLowerCase()], own];
  return tables.reduce((below, above) => overlaid(below, above), /** @type {any} */ (en));
}

/** What stands over an error's message. @param {string} code */
export const headingOf = (code) => Reflect.get(text.headings, code) ?? text.headings.internal;
