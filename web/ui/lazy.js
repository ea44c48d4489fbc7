// Parts whose scripts are fetched only when they are wanted, and never before the first picture.

/** @import { Part, Problem, View } from "../types.js" */
/** @import { Context } from "./page.js" */
import { speak, text } from "../strings.js";
import { h } from "./dom.js";

/** @typedef {(context: Context) => Part} Maker */

export class LazyParts {
  /** Those on their way. @type {Set<Promise<void>>} */
  loading = new Set();
  /** Why one is missing. Browsers do not fetch a script again that has failed. @type {Problem[]} */
  problems = [];

  /** @param {Context} context @param {(view: View) => unknown} isWanted @param {() => Promise<Maker>} load @returns {Part} */
  add(context, isWanted, load) {
    const [{ driver }, node, words] = [context, h("div", { hidden: true }), text];
    /** @type {Part | undefined} */
    let part;
    /** @type {View} */
    let last;
    let isAsked = false;

    /** Before `loading` ends, since it may take room from the picture. @param {Maker} make */
    function mount(make) {
      if (!driver.isOpen) return;
      speak(words);
      part = make(context);
      node.replaceWith(part.node);
      context.hideControls();
      part.update(last);
    }
    /** @param {Error} cause */
    const complain = ({ message }) => {
      this.problems = [{ code: "fetch_failed", message: words.noScript(message) }];
    };
    return {
      node,
      update: (view) => {
        last = view;
        if (isAsked || !isWanted(view)) return part?.update(view);
        const done = load()
          .then(mount, complain)
          .finally(() => {
            this.loading.delete(done);
            driver.refresh();
          });
        isAsked = true;
        this.loading.add(done);
      },
    };
  }
}
