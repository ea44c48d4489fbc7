// The choice among a catalogue's series, and among the runs of one. A newer run is offered in sight.

/** @import { Datasets } from "../element/datasets.js" */
/** @import { CatalogueEntry } from "../types.js" */
import { text } from "../strings.js";
import { h, icon, listOf, setText } from "./dom.js";
import { utc } from "./format.js";

/** @param {CatalogueEntry} entry */
const captionOf = ({ run, times: [first, last] }) =>
  run || first === last ? utc(run ?? first) : text.fromTime(utc(first));

/** @param {string} label @param {(url: string) => void} choose */
function menu(label, choose) {
  const node = h("select", { className: "surface", ariaLabel: label, title: label });
  node.onchange = () => choose(node.value);
  const setOptions = listOf(node, (/** @type {string[]} */ [url, caption]) => new Option(caption, url));
  /** @param {string[][]} options @param {string} chosen */
  const update = (options, chosen) => {
    setOptions(options);
    node.hidden = options.length < 2;
    if (node.value !== chosen) node.value = chosen;
  };
  return { node, update };
}

/**
 * Fills `slot`, and returns the function that brings it up to date.
 * @param {HTMLElement} slot
 * @param {Datasets} datasets
 * @param {(url: string) => Promise<void>} goTo
 */
export function chooser(slot, datasets, goTo) {
  /** The menus go back if the choice comes to nothing. @param {string} url */
  const choose = (url) => goTo(url).then(fill);
  const [series, runs] = [menu(text.chooseSeries, choose), menu(text.chooseRun, choose)];
  const offer = h("span");
  const newer = h("button", "chip surface", icon("later"), offer);
  newer.onclick = () => {
    // The button is about to go.
    slot.closest(".page")?.querySelector("canvas")?.focus({ preventScroll: true });
    choose(newer.value);
  };
  const node = h("div", "catalogue", series.node, runs.node, h("div", { ariaLive: "polite" }, newer));
  slot.append(node);
  /** @type {unknown[]} */
  let known = [];
  function fill() {
    const { entries, url, current } = datasets;
    known = [entries, url];
    // Each series stands for its newest run, which is listed first.
    const newest = new Map();
    for (const entry of entries) if (!newest.has(entry.title)) newest.set(entry.title, entry.url);
    const others = current ? [] : [[url, text.otherDataset]];
    const titles = [...newest].map(([title, url]) => [url, title]);
    series.update([...others, ...titles], newest.get(current?.title) ?? url);
    const own = entries.filter(({ title }) => title === current?.title);
    runs.update(
      own.map((entry) => [entry.url, captionOf(entry)]),
      url,
    );
    newer.hidden = own[0] === current;
    newer.value = own[0]?.url ?? "";
    setText(offer, newer.hidden ? "" : text.newerRun(captionOf(own[0])));
    node.hidden = series.node.hidden && runs.node.hidden;
  }
  return () => (known[0] === datasets.entries && known[1] === datasets.url) || fill();
}
