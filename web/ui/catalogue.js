// The choice among a catalogue's series, and among the runs of one. A newer run is offered in sight.

/** @import { Datasets } from "../element/datasets.js" */
/** @import { CatalogueEntry } from "../types.js" */
import { text } from "../strings.js";
import { h, icon, setText } from "./dom.js";
import { menu } from "./fields.js";
import { utc } from "./format.js";

/** @param {CatalogueEntry} entry */
const captionOf = ({ run, times: [first, last] }) =>
  run || first === last ? utc(run ?? first) : text.fromTime(utc(first));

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
  for (const { node } of [series, runs]) Object.assign(node, { className: "surface", title: node.ariaLabel });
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
    series.update({ options: [...others, ...titles], value: newest.get(current?.title) ?? url });
    series.node.hidden = others.length + titles.length < 2;
    const own = entries.filter(({ title }) => title === current?.title);
    runs.update({ options: own.map((entry) => [entry.url, captionOf(entry)]), value: url });
    runs.node.hidden = own.length < 2;
    newer.hidden = own[0] === current;
    newer.value = own[0]?.url ?? "";
    setText(offer, newer.hidden ? "" : text.newerRun(captionOf(own[0])));
    node.hidden = series.node.hidden && runs.node.hidden;
  }
  return () => (known[0] === datasets.entries && known[1] === datasets.url) || fill();
}
