// A small dialog that a button opens. It stays within the element, and leaves the host's page usable.

import { text } from "../strings.js";
import { button, h } from "./dom.js";

/**
 * @param {HTMLElement} opener
 * @param {string} label
 * @param {HTMLElement[]} content
 */
export function popup(opener, label, ...content) {
  const close = () => {
    node.remove();
    opener.ariaExpanded = "false";
  };
  const dismiss = () => {
    // The toolbar may have folded away.
    const heir = opener.offsetParent ? opener : opener.closest(".page")?.querySelector("canvas");
    heir?.focus({ preventScroll: true });
    close();
  };
  const title = h("b", "name", label);
  const header = h("div", "row", title, button("close", text.closePanel(label), dismiss));
  const properties = { className: "popup surface", role: "dialog", ariaLabel: label, tabIndex: 0 };
  const node = h("div", properties, header, ...content);
  node.onkeydown = (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    dismiss();
  };
  // Removing a node takes the focus from it, so that must not happen within this event.
  node.addEventListener("focusout", ({ relatedTarget }) => {
    const isLeft = relatedTarget !== opener && !node.contains(/** @type {Node | null} */ (relatedTarget));
    if (isLeft && document.hasFocus()) setTimeout(close);
  });
  opener.ariaExpanded = "false";
  return {
    node,
    title,
    /** Tells whether it is open now. */
    toggle() {
      if (node.isConnected) dismiss();
      else {
        opener.closest(".page")?.append(node);
        opener.ariaExpanded = "true";
        node.focus({ preventScroll: true });
      }
      return node.isConnected;
    },
  };
}
