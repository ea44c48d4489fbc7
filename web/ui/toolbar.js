// The toolbar's frame and its plain buttons.

/** @import { Part } from "../types.js" */
/** @import { Context } from "./page.js" */
import { text } from "../strings.js";
import { button, foldButton, h, hideable, withKeys } from "./dom.js";
import { download } from "./download.js";

/**
 * In a small element `tools` fold away behind a button, and `fullScreen` stays in sight.
 * @param {Context} context @param {HTMLElement} tools @param {HTMLElement} fullScreen
 */
export function foldingToolbar({ canvas }, tools, fullScreen) {
  const more = foldButton("more", text.toolbar);
  more.classList.add("more");
  function fold() {
    if (tools.matches(":focus-within")) more.focus({ preventScroll: true });
    more.ariaExpanded = "false";
  }
  const node = h("div", "toolbar", tools, h("div", "corner surface", more, fullScreen));
  canvas.addEventListener("pointerdown", fold);
  // Undo is often pressed several times.
  tools.onclick = ({ target }) =>
    void (target instanceof Element && target.closest(".tools > button") && fold());
  // The tools come before their button in the order of tabs.
  more.addEventListener("click", ({ detail }) => {
    if (!detail && more.ariaExpanded === "true")
      tools.querySelector("button")?.focus({ preventScroll: true });
  });
  node.onkeydown = (event) => {
    if (event.key !== "Escape" || more.ariaExpanded === "false") return;
    event.preventDefault();
    fold();
  };
  return hideable("toolbar", node);
}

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
  const node = button("home", text.resetView, () =>
    edit((scene) => (scene.camera = { chart: scene.camera.chart })),
  );
  return hideable("reset", withKeys(node, "R"));
}

/** @param {Context} context */
export const savePng = ({ host, say }) =>
  host.screenshot().then(
    (png) => download(png, png.name),
    (error) => say(error.message),
  );

/** @param {Context} context */
export function exportButton(context) {
  const node = button("camera", text.exportPng, () => savePng(context));
  return hideable("export", withKeys(node, "E"));
}
