// Menus of a dataset's variables: grouped by quantity, and with a search where they are long.

/** @import { Manifest, Part } from "../../types.js" */
import { text } from "../../strings.js";
import { say, variablesOf } from "../describe.js";
import { button, h, listOf } from "../dom.js";
import { choice, reveal } from "../fields.js";
import { joined } from "../format.js";

/** A longer menu cannot be taken in at a glance. */
const MOST_UNSEARCHED = 20;
/** A slice on a sweep finds its repeated scans by itself. */
const REPEAT = /@repeat\d+$/;
const LENS = "M7 2.5a4.5 4.5 0 1 0 .01 0M10.3 10.3l3.2 3.2";

/**
 * Each has a variable's name, its caption, its group's, and the file's long name. The 2-D fields come last.
 * @param {Manifest | null} manifest
 */
export function variableOptions(manifest, hasSurfaces = false) {
  if (!manifest) return [];
  const groups = Object.keys(text.variableGroups);
  return variablesOf(manifest)
    .map(({ name, long_name, standard_name, surface = false }, n) => {
      const [, group, words] = manifest.quantities[n];
      const said = say(words);
      const isOwnName = n < manifest.variables.length && name !== standard_name && name !== said;
      const caption = isOwnName ? `${said} (${name})` : said;
      const heading = joined(text.variableGroups[group], surface && text.flatFields);
      const rank = groups.indexOf(group) + Number(surface) * groups.length;
      return { surface, rank, option: [name, caption, heading, long_name] };
    })
    .filter(({ surface, option: [name] }) => (hasSurfaces || !surface) && !REPEAT.test(name))
    .sort((a, b) => a.rank - b.rank || a.option[1].localeCompare(b.option[1]))
    .map(({ option }) => option);
}

/** A menu with a name that the dataset lacks still shows it. @param {string[][]} options */
export function chosenVariable(options, value = "") {
  return {
    value,
    options: options.some(([other]) => other === value) ? options : [[value, value], ...options],
  };
}

/** Those that hold every word. One that has just that name comes first. @param {string[][]} options @param {string} query */
function matching(options, query) {
  const words = query.toLowerCase().split(/\s+/);
  const isNamed = (/** @type {string[]} */ [name]) => Number(name.toLowerCase() === words.join(" "));
  return options
    .filter((option) => words.every((word) => option.join(" ").toLowerCase().includes(word)))
    .sort((a, b) => isNamed(b) - isNamed(a));
}

/**
 * @param {string} label
 * @param {(value: string) => void} onChange
 * @returns {Part<{ value: unknown, options: string[][] }>}
 */
export function variableChoice(label, onChange) {
  const menu = choice(label, onChange);
  /** @type {string[][]} */
  let options = [];
  const field = h("input", { type: "text", role: "searchbox", ariaLabel: text.searchIn(label) });
  const [matches, count] = [h("div", "matches"), h("small", { role: "status" })];
  const setMatches = listOf(matches, (/** @type {string[]} */ [name, caption, heading = ""]) =>
    h("button", { onclick: () => take(name) }, caption, h("small", "", heading)),
  );
  function search(query = field.value) {
    if (query !== field.value) field.value = query;
    const found = query.trim() ? matching(options, query.trim()) : null;
    setMatches(found ?? []);
    count.textContent = found?.length === 0 ? text.noMatch : "";
  }
  /** @param {boolean} isOpen */
  function setOpen(isOpen) {
    finder.hidden = !isOpen;
    opener.ariaExpanded = String(isOpen);
    search("");
    (isOpen ? field : opener).focus({ preventScroll: true });
    if (isOpen) reveal(finder);
  }
  /** @param {string} name */
  function take(name) {
    setOpen(false);
    onChange(name);
  }
  const opener = button(LENS, text.searchIn(label), () => setOpen(opener.ariaExpanded === "false"));
  opener.ariaExpanded = "false";
  menu.node.append(opener);
  const finder = h("div", { className: "variable-search", hidden: true }, field, matches, count);
  field.oninput = () => {
    search();
    reveal(finder);
  };
  finder.onkeydown = (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter" && event.target === field) matches.querySelector("button")?.click();
    else if (event.key === "Escape") setOpen(false);
    else return;
    event.preventDefault();
  };
  return {
    node: h("div", "group variable-menu", menu.node, finder),
    update(state) {
      menu.update(state);
      options = state.options;
      opener.hidden = options.length <= MOST_UNSEARCHED;
      finder.hidden = opener.hidden || opener.ariaExpanded === "false";
      field.placeholder = text.searchVariables(options.length);
      if (field.value) search();
    },
  };
}
