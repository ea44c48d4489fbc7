// Whose data the picture shows, and how many of their steps have come.

/** @import { Driver } from "../element/driver.js" */
/** @import { Part, Shown } from "../types.js" */
/** @import { Context } from "./page.js" */
import { text } from "../strings.js";
import { datasetsOf } from "./describe.js";
import { h, hideable, icon, listOf, setText } from "./dom.js";
import { joined } from "./format.js";

const MOST_LETTERS = 300;

/** Each provider's credit and terms, once. @param {Driver} driver @param {Shown} shown */
function providersOf(driver, shown) {
  const manifests = { manifest: shown.manifest, manifestOf: driver.manifestOf.bind(driver) };
  const providers = datasetsOf(manifests, shown).flatMap(({ manifest: { provider } }) =>
    provider?.credit ? { credit: provider.credit, terms: provider.terms } : [],
  );
  return [...new Map(providers.map((provider) => [JSON.stringify(provider), provider])).values()];
}

/** Empty without any provider. @param {Driver} driver @param {Shown} shown */
export function creditLine(driver, shown, providers = providersOf(driver, shown)) {
  const names = [...new Set(providers.map(({ credit }) => credit.slice(0, MOST_LETTERS)))];
  return names.length ? text.credit(names.join("; ")) : "";
}

/** Of the host's tiles, while it has any. @param {Element} host */
export const tilesCredit = (host) =>
  (host.getAttribute("tiles") && host.getAttribute("tiles-credit")?.slice(0, MOST_LETTERS)) || "";

/** No attribute hides it, since licences ask for it. @param {Context} context @returns {Part} */
export function credit({ host, driver }) {
  const [line, body] = [h("small"), h("div", { className: "surface", tabIndex: 0 })];
  const setNotices = listOf(body, (/** @type {{ credit: string, terms: string }} */ { credit, terms }) =>
    h("div", "", h("b", "", credit), h("p", "", terms)),
  );
  const summary = h("summary", "", line, icon("chevron"));
  const node = h("details", { className: "head-note credit", hidden: true }, summary, body);
  return {
    node,
    update({ shown }) {
      const [providers, tiles] = [providersOf(driver, shown), tilesCredit(host)];
      node.hidden = !(providers.length || tiles);
      setText(line, joined(creditLine(driver, shown, providers), tiles));
      setNotices(tiles ? [...providers, { credit: tiles, terms: "" }] : providers);
    },
  };
}

/** @returns {Part} */
export function stepCount() {
  const node = hideable("status", h("small", "note steps"));
  return {
    node,
    update({ manifest: { times, provider } }) {
      const planned = provider?.planned_times ?? 0;
      setText(node, times.length < planned ? text.stepsOf(times.length, planned) : "");
    },
  };
}
