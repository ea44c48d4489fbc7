// Parts whose scripts are fetched only when they are wanted, and never before the first picture.

/** @import { Part, Problem, View } from "../types.js" */
/** @import { Context } from "./page.js" */
import { text } from "../strings.js";
import { h } from "./dom.js";

/** @typedef {(context: Context) => Part} Maker */

export class LazyParts {
  /** Those on their way. @type {Set<Promise<unknown>>} */
  loading = new Set();
  /** Why one is missing. Browsers do not fetch a script again that has failed. @type {Problem[]} */
  problems = [];

  /** @param {Context} context @param {(view: View) => unknown} isWanted @param {() => Promise<Maker>} load @returns {Part} */
  add(context, isWanted, load) {
    const [node, { noScript }] = [h("div", { hidden: true }), text];
    /** @type {Maker | undefined} */
    let make;
    /** @type {Part | undefined} */
    let part;
    let isAsked = false;
    const fetchScript = () => {
      const done = load()
        .then((maker) => (make = maker))
        .catch(({ message }) => (this.problems = [{ code: "fetch_failed", message: noScript(message) }]))
        .finally(() => {
          this.loading.delete(done);
          context.driver.refresh();
        });
      this.loading.add(done);
      isAsked = true;
    };
    /** @param {View} view */
    function update(view) {
      if (!isAsked && isWanted(view)) fetchScript();
      if (make && !part) {
        part = make(context);
        node.replaceWith(part.node);
        context.hideControls();
      }
      part?.update(view);
    }
    return { node, update };
  }
}
