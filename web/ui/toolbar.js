// The toolbar's plain buttons.

/** @import { Part } from "../types.js" */
/** @import { Context } from "./page.js" */
import { text } from "../strings.js";
import { button, h, hideable, withKeys } from "./dom.js";
import { download } from "./download.js";

/** @param {Context} context @returns {Part} */
export function undoButtons({ history }) {
  const undo = withKeys(button("undo", text.undo, history.undo), "Control+Z");
  const redo = withKeys(button("redo", text.redo, history.redo), "Control+Shift+Z Control+Y");
  return {
    node: hideable("undo", h("div", "undo", undo, redo)),
    update() {
      // A disabled button would drop the focus, and the shortcuts with it.
      undo.ariaDisabled = String(!history.past.length);
      redo.ariaDisabled = String(!history.future.length);
    },
  };
}

/** @param {Context} context */
export function resetButton({ edit }) {
  const node = button("home", text.resetView, () => edit((scene) => (scene.camera = {})));
  return hideable("reset", withKeys(node, "R"));
}

/** @param {Context} context */
export function exportButton({ host, say }) {
  async function save() {
    const png = await host.screenshot();
    download(png, png.name);
  }
  const node = button("camera", text.exportPng, () => save().catch((error) => say(error.message)));
  return hideable("export", withKeys(node, "E"));
}
