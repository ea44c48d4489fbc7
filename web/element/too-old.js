// Stands in for the element in a browser that is too old, and says so. It may use nothing newer than 2019,
// and so none of the style sheets.

import { codedError } from "../glue.js";
import { deferred } from "../promises.js";
import { METHODS } from "../protocol.js";
import { loadLanguage, tableFor } from "../strings.js";
import { h } from "../ui/dom.js";
import { sentence } from "../ui/format.js";
import { LEAST_VERSIONS } from "./browsers.js";
import { Announcer } from "./events.js";
import { languageOf } from "./screen.js";

const CODE = "old_browser";
const STYLE = "padding: 20px; background: #f6f7f9; color: #1d2530; font: 14px/1.4 system-ui, sans-serif";

export const tooOldViewer = () =>
  class extends HTMLElement {
    scene = {};
    /** @type {never[]} */
    catalogueEntries = [];
    #root = this.attachShadow({ mode: "open" });
    #refusal = deferred();
    ready = this.#refusal.promise;

    constructor() {
      super();
      for (const name of METHODS) if (!(name in this)) Reflect.set(this, name, () => this.ready);
    }

    link() {
      throw codedError(CODE, tableFor().oldBrowser(LEAST_VERSIONS));
    }

    async connectedCallback() {
      const language = languageOf(this);
      await loadLanguage(language);
      const text = tableFor(language, Object(this).strings);
      const error = codedError(CODE, text.oldBrowser(LEAST_VERSIONS));
      const message = h("div", {}, h("b", {}, text.headings[CODE]), h("p", {}, sentence(error.message)));
      message.setAttribute("role", "alert");
      message.style.cssText = STYLE;
      this.#root.textContent = "";
      this.#root.append(message);

      const src = this.getAttribute("poster");
      if (src) this.#root.appendChild(h("img", { src, alt: text.poster })).style.width = "100%";
      new Announcer(this).complain(error, true);
      this.#refusal.reject(error);
    }
  };
