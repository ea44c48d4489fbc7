// In the page of `skybrick view`: the sources that the command can fetch, and a failure of the page's own.
// `crates/cli/src/picker.rs` answers it.

/** @import { Part } from "../types.js" */
/** @import { Context } from "./page.js" */
import { pause } from "../promises.js";
import { en, zh } from "../strings/picker.js";
import { text } from "../strings.js";
import { button, h, hideable, icon, setText } from "./dom.js";
import { joined } from "./format.js";
import { panelRoom } from "./page.js";

/**
 * @typedef {{ name: string, title: string, credit: string, has_stations: boolean }} Offer
 *
 * @typedef {object} Arrival
 * @property {string} name
 * @property {boolean} is_open
 * @property {boolean} has_ended
 * @property {string | null} error
 * @property {number} total_mb
 * @property {number} due_mb Of the step in hand.
 * @property {number} come_mb
 */

const [OPENING_POLL_MS, OPEN_POLL_MS] = [300, 2000];
const SAMPLE_STATION = "KTLX";
/** They come with the script, as its words do. */
const STYLES = `
.picker > div { justify-items: stretch; padding: 10px; }
.picker .offers { display: flex; flex-wrap: wrap; gap: 4px; }
.picker .offers .chip { padding: 0 8px; background: var(--wash); }
.picker .offers .chip:enabled:hover { background: var(--accent); color: var(--paper); }
.picker form { display: flex; gap: 2px; }
.picker [type="text"] { flex: none; width: 5em; height: 28px; text-transform: uppercase; }
.fetch-failure { max-width: 460px; text-shadow: none; }
@container (width >= 900px) { .picker > div { position: static; } }`;

/** @param {number} mb */
const rounded = (mb) => mb.toFixed(mb < 10 ? 1 : 0);

/** @param {Offer} offer @param {typeof en} words @param {(name: string) => void} pick */
function offerNode({ name, title, credit, has_stations }, words, pick) {
  const chip = h("button", { className: "chip", title: joined(title, credit) }, name.toUpperCase());
  const field = h("input", {
    type: "text",
    value: SAMPLE_STATION,
    required: true,
    pattern: "[A-Za-z0-9]+",
    spellcheck: false,
    ariaLabel: words.station(name.toUpperCase()),
  });
  const form = h("form", "", chip, has_stations ? field : "");
  form.onsubmit = (event) => {
    event.preventDefault();
    pick(has_stations ? `${name}:${field.value}` : name);
  };
  return form;
}

/** @param {Context} context @returns {Part} */
export function picker({ host, signal }) {
  const [words, retry] = [text.locale.startsWith("zh") ? zh : en, text.retry];
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  host.shadowRoot?.adoptedStyleSheets.push(sheet);

  const [offers, status, total] = [h("div", "offers"), h("p", { hidden: true }), h("small", "", words.note)];
  const bar = h("progress", { hidden: true, ariaLabel: words.heading });
  const problem = h("p", { className: "problem", role: "alert" });
  const body = h("div", "surface", offers, status, bar, total, problem);
  const summary = h("summary", "", icon("download"), words.heading, icon("chevron"));
  const menu = h("details", { className: "head-note picker", hidden: true }, summary, body);
  const cause = h("span");
  const failure = h("div", { className: "notice surface fetch-failure", role: "alert", hidden: true }, cause);
  /** Stands for the last choice. @type {object | undefined} */
  let choice;

  /** @param {string} url @param {RequestInit} [options] */
  async function ask(url, options) {
    const answer = await fetch(url, { ...options, signal })
      .then((response) => response.json())
      .catch(() => ({ error: words.gone }));
    if (answer.error) throw new Error(answer.error);
    return answer;
  }

  /** Gives the address of its page. @param {string} name @returns {Promise<string>} */
  async function start(name) {
    const headers = { "Skybrick-Secret": host.dataset.sources ?? "" };
    return (await ask(`sources?${new URLSearchParams({ name })}`, { method: "POST", headers })).page;
  }

  /** @param {Pick<Arrival, "name"> & Partial<Arrival>} arrival */
  function showProgress({ name, total_mb = 0, due_mb = 0, come_mb = 0 }) {
    const [label, isFetching] = [name.toUpperCase(), come_mb < due_mb];
    const waiting = due_mb ? words.converting(label) : words.seeking(label);
    setText(status, isFetching ? words.fetching(label, rounded(come_mb), rounded(due_mb)) : waiting);
    setText(total, total_mb ? words.total(rounded(total_mb)) : "");
    setText(problem, "");
    status.hidden = bar.hidden = false;
    if (isFetching) bar.value = come_mb / due_mb;
    else bar.removeAttribute("value");
  }

  /** @param {string} name */
  async function pick(name) {
    const own = {};
    choice = own;
    showProgress({ name });
    try {
      const page = await start(name);
      for (;;) {
        /** @type {Arrival} */
        const arrival = (await ask(`${page}sources`)).own;
        if (choice !== own) return;
        if (arrival.is_open) {
          location.assign(page);
          break;
        }
        if (arrival.error) throw new Error(arrival.error);
        showProgress(arrival);
        await pause(OPENING_POLL_MS);
      }
    } catch (error) {
      if (choice !== own) return;
      setText(problem, words.failed(/** @type {Error} */ (error).message));
    }
    // Also for the way back to this page.
    status.hidden = bar.hidden = true;
    setText(total, "");
  }

  /** Tells a failure of the page's own source while it lasts. @param {Arrival} arrival @param {boolean} mayRestart */
  async function watch(arrival, mayRestart) {
    const restart = () => start(arrival.name).catch(({ message }) => tell(message));
    const again = button("reset", retry, restart, retry);
    const tell = (/** @type {string | null} */ error) => {
      failure.hidden = !error;
      setText(cause, error ? words.failed(error) : "");
    };
    failure.append(again);
    while (!signal.aborted) {
      tell(arrival.error);
      again.hidden = !(mayRestart && arrival.has_ended);
      // The last steps need not wait for the next look.
      if (arrival.has_ended && !arrival.error) return host.checkForUpdates();
      await pause(OPEN_POLL_MS);
      // The viewer itself says when the command has gone.
      arrival = (await ask("sources").catch(() => {}))?.own ?? arrival;
    }
  }

  ask("sources").then(
    (/** @type {{ offers: Offer[], own: Arrival | null }} */ answer) => {
      const inOrder = answer.offers.sort((a, b) => Number(a.has_stations) - Number(b.has_stations));
      offers.append(...inOrder.map((offer) => offerNode(offer, words, pick)));
      menu.hidden = !inOrder.length;
      menu.open = !answer.own && panelRoom(host.clientWidth) > 0;
      if (answer.own) watch(answer.own, !menu.hidden);
    },
    () => {},
  );
  return { node: h("div", "", hideable("catalogue", menu), failure), update() {} };
}
