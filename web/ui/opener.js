// Opens the user's own files in a viewer that has `open-files`: by a drop, or with a button.

/** @import { Dataset } from "../converter.js" */
/** @import { Link } from "../element/address.js" */
/** @import { Part, Problem, Scene } from "../types.js" */
/** @import { Context } from "./page.js" */
import { convertFiles, localName, localUrl, MOST_BYTES, MOST_FILES, MOST_VALUES } from "../dropped.js";
import { codedError } from "../glue.js";
import { localSources } from "../network/loader.js";
import { text } from "../strings.js";
import { button, h, hideable, icon } from "./dom.js";
import { sentence } from "./format.js";

const FOLDER = "M2 12.5v-9h4l1.5 2H13v2M2 12.5l2-5h10.5l-2 5Z";
const NAMES_SHOWN = 6;

/**
 * @typedef {object} Hooks
 * @property {(url: string, scene: Scene) => void} show
 * @property {() => void} close Goes back to the host's data.
 * @property {(problem: Problem) => void} complain
 */

/** It outlasts the element's stays in the document, as the dataset must. */
export class Opener {
  #host;
  #hooks;
  #words = text.files;
  #veil = h("div", "opener");
  /** @type {(Dataset & { url: string }) | undefined} */
  #held;
  /** A link whose file has yet to be opened. @type {Link | undefined} */
  #awaited;
  /** @type {AbortController | undefined} */
  #job;
  #isEmpty = false;

  /** @param {HTMLElement} host @param {Hooks} hooks */
  constructor(host, hooks) {
    this.#host = host;
    this.#hooks = hooks;
  }

  get isOn() {
    return this.#host.hasAttribute("open-files");
  }

  /** What the dataset lacks of the files. */
  get leftOut() {
    return this.#held?.leftOut ?? [];
  }

  /**
   * Tells whether the viewer has nothing to show until it is given a file.
   * @param {HTMLElement} page @param {string} shownUrl @param {AbortSignal} signal
   */
  attach(page, shownUrl, signal) {
    if (this.#held?.url !== shownUrl) this.#held = undefined;
    if (this.#held) {
      localSources.set(shownUrl, this.#held.stored);
      signal.addEventListener("abort", () => localSources.delete(shownUrl));
    }
    // A conversion and its outcome outlast a restart, such as another try at a catalogue that has failed.
    signal.addEventListener("abort", () => this.#host.isConnected || this.#drop());
    this.#words = text.files;
    this.#isEmpty =
      this.isOn && !shownUrl && !["src", "catalogue"].some((name) => this.#host.getAttribute(name));
    page.append(this.#veil);
    if (!this.#veil.querySelector(".opener-card")) this.#rest();

    const takes = (/** @type {DragEvent} */ event) => {
      const hasFiles = this.isOn && event.dataTransfer?.types.includes("Files");
      if (hasFiles) event.preventDefault();
      return hasFiles;
    };
    page.ondragenter = page.ondragover = (event) => {
      if (!takes(event) || this.#job || this.#veil.matches(".over")) return;
      this.#invite();
      this.#veil.classList.add("over");
    };
    this.#veil.ondragleave = ({ target }) =>
      target === this.#veil && this.#veil.matches(".over") && this.#rest();
    page.ondrop = (event) => void (takes(event) && this.#open([...(event.dataTransfer?.files ?? [])]));
    this.#veil.onkeydown = (event) => {
      // The viewer's shortcuts must not act behind it.
      event.stopPropagation();
      if (event.key === "Escape") this.#dismiss();
    };
    return this.#isEmpty;
  }

  /** Throws for a link to other local data than those on show. @param {Link | undefined} link */
  admit(link) {
    const name = link?.marks.get("local");
    if (!name || name === localName(this.#held?.url ?? "")) return link;
    this.#awaited = link;
    throw codedError("local_data", text.files.linkIsLocal(name));
  }

  choose = () => {
    const input = h("input", { type: "file", multiple: true });
    input.onchange = () => this.#open([...(input.files ?? [])]);
    input.click();
  };

  close = () => this.#hooks.close();

  /** @param {File[]} files */
  async #open(files) {
    if (!files.length) return this.#rest();
    this.#job?.abort();
    const [job, words] = [new AbortController(), this.#words];
    this.#job = job;
    // The order of a drop varies, and a link must find its file again.
    const [name] = files.sort((a, b) => (a.name < b.name ? -1 : 1)).map((file) => file.name);
    const bar = h("progress", { ariaLabel: words.converting });
    const title = files.length > 1 ? words.several(name, files.length - 1) : name;
    this.#show(title, h("p", "", words.converting), bar, this.#dismissButton(words.cancel));
    try {
      const dataset = await convertFiles(files, (share) => (bar.value += share), job.signal);
      job.signal.throwIfAborted();
      this.#held = { ...dataset, url: localUrl(name) };
      const scene = this.#awaited?.marks.get("local") === name ? this.#awaited.scene : {};
      this.#put();
      this.#hooks.show(this.#held.url, scene);
    } catch (thrown) {
      if (!job.signal.aborted) this.#refuse(/** @type {Partial<Problem>} */ (thrown), files);
    } finally {
      if (this.#job === job) this.#job = undefined;
    }
  }

  /** @param {Partial<Problem>} problem Without a code if the module has crashed. @param {File[]} files */
  #refuse({ code, message = "" }, files) {
    const words = this.#words;
    const isTooLarge = code === "file_too_large";
    // A reader may advise one of the command's options.
    const needsCommand = !code || isTooLarge || / `?--\w/.test(message);
    if (!code) [code, message] = ["bad_file", words.crashed];
    if (isTooLarge) message = words.limits(MOST_BYTES >> 20, MOST_VALUES / 1e6, MOST_FILES);
    if (code === "file_unreadable") [code, message] = ["bad_file", words.unreadable(message)];
    // A name is never spelled out in a command unless a shell would take it as it is.
    const inputs = files.length === 1 && /^\w[\w.+-]*$/.test(files[0].name) ? files[0].name : "FILE…";
    const command = needsCommand
      ? [h("p", "", words.useCommand), h("code", "", `skybrick view ${inputs}`)]
      : [];
    const startsWithName = files.some(({ name }) => message.startsWith(name));
    const cause = h("p", { role: "alert" }, startsWithName ? message : sentence(message));
    const buttons = h("div", "opener-buttons", this.#openButton(), this.#dismissButton(words.close));
    this.#show(isTooLarge ? words.tooLarge : words.failed, cause, ...command, buttons);
    this.#hooks.complain({ code, message });
  }

  /** @param {string} title @param {Node[]} content */
  #show(title, ...content) {
    const properties = { className: "opener-card surface", role: "dialog", ariaLabel: title, tabIndex: -1 };
    const card = h("div", properties, h("b", "", title), ...content);
    this.#put(card);
    card.focus();
  }

  #invite() {
    const words = [h("b", "", this.#words.drop), h("p", "", this.#words.kinds)];
    this.#put(h("div", "opener-invitation", icon(FOLDER), ...words, this.#isEmpty ? this.#openButton() : ""));
  }

  /** @param {Node[]} content */
  #put(...content) {
    this.#veil.classList.remove("over");
    this.#veil.hidden = !content.length;
    this.#veil.replaceChildren(...content);
  }

  #rest() {
    if (this.#isEmpty) this.#invite();
    else this.#put();
  }

  #drop() {
    this.#job?.abort();
    this.#rest();
  }

  #dismiss = () => {
    this.#drop();
    (this.#veil.querySelector("button") ?? this.#veil.parentNode?.querySelector("canvas"))?.focus();
  };

  #openButton() {
    return button(FOLDER, this.#words.open, this.choose, this.#words.open);
  }

  /** @param {string} caption */
  #dismissButton(caption) {
    return button("close", caption, this.#dismiss, caption);
  }
}

/** @param {Context} context @returns {Part} */
export function openButton({ opener }) {
  const node = hideable("open", button(FOLDER, text.files.open, opener.choose));
  return { node, update: () => (node.hidden = !opener.isOn) };
}

/** Says that the data are local, and what the dataset lacks of them. @param {Context} context */
export function localNote({ host, opener }) {
  const [name, words] = [localName(host.datasetUrl), text.files];
  /** @type {Map<string, string[]>} */
  const byReason = new Map();
  for (const [item, reason] of opener.leftOut) byReason.set(reason, [...(byReason.get(reason) ?? []), item]);
  const lines = [...byReason].map(([reason, names]) => {
    const [shown, others] = [names.slice(0, NAMES_SHOWN).join(", "), names.length - NAMES_SHOWN];
    return h("small", "", `${others > 0 ? words.several(shown, others) : shown}: ${reason}`);
  });
  const body = h(
    "div",
    { className: "surface", tabIndex: 0 },
    h("b", "", name ?? ""),
    h("p", "", words.staysHere),
    ...(lines.length ? [h("b", "", words.leftOut), ...lines] : []),
    button("close", words.closeFile, opener.close, words.closeFile),
  );
  const summary = h("summary", "", icon(FOLDER), words.local, icon("chevron"));
  const properties = { className: "head-note local-note", hidden: name === undefined };
  return hideable("open", h("details", properties, summary, body));
}
