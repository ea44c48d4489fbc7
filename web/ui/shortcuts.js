// Keys press the buttons that name them in `aria-keyshortcuts`, and the help sheet lists those.
// So a control that is hidden has no key either.

/** @import { Context } from "./page.js" */
import { text } from "../strings.js";
import { button, h, hideable, keyName, withKeys } from "./dom.js";
import { fillsWindow, leaveFullScreen } from "./full-screen.js";
import { steeringWords } from "./gestures.js";
import { popup } from "./popup.js";

/** @param {Element | null} page */
const controlsOf = (page) =>
  /** @type {HTMLElement[]} */ ([...(page?.querySelectorAll("[aria-keyshortcuts]") ?? [])]).filter(
    (node) => !node.closest("[hidden], [data-off]"),
  );

/** @param {HTMLElement} node */
const keysOf = (node) => node.ariaKeyShortcuts?.split(" ") ?? [];

/** @param {KeyboardEvent} event */
function keyOf({ key, ctrlKey, metaKey, shiftKey }) {
  const name = key === " " ? "Space" : key.toUpperCase();
  return ctrlKey || metaKey ? `Control+${shiftKey ? "Shift+" : ""}${name}` : name;
}

/** Only an element that fills the window takes keys that are pressed outside it. @param {HTMLElement} page @param {Context} context */
export function followKeys(page, { host, tools, signal }) {
  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.defaultPrevented || event.altKey || event.isComposing) return;
    if (event.key === "Escape") return tools.active ? tools.stop() : leaveFullScreen(host);
    const [key, target] = [keyOf(event), /** @type {Element} */ (event.target)];
    // A field keeps its letters and its own undoing, unless its number is already in the scene.
    const isKept = key.startsWith("Control")
      ? target.matches("[type=text]")
      : target.matches(key === "Space" ? ":not(canvas, body)" : "[type=text], [type=number], select");
    const control = !isKept && controlsOf(page).find((node) => keysOf(node).includes(key));
    if (!control) return;
    event.preventDefault();
    control.click();
  }
  page.addEventListener("keydown", onKey, { signal });
  const ownsKeys = (/** @type {Event} */ { target }) => target === document.body && fillsWindow(host);
  addEventListener("keydown", (event) => ownsKeys(event) && onKey(event), { signal });
}

/** @param {string} label @param {string} how With the pointer. @param {string[]} keys */
function helpRow(label, how, keys) {
  const ways = h("dd", "", h("small", "", how), ...keys.map((key) => h("kbd", "", key)));
  return h("div", "row", h("dt", "name", label), ways);
}

/** @param {Context} context */
export function helpButton({ driver }) {
  const list = h("dl");
  const node = button("help", text.help, () => {
    /** @type {Map<string, string[]>} */
    const keys = new Map();
    for (const control of controlsOf(node.closest(".page"))) {
      const label = control.ariaLabel ?? "";
      keys.set(label, [...(keys.get(label) ?? []), ...keysOf(control).map(keyName)]);
    }
    list.replaceChildren(
      ...steeringWords(driver.scene).gestures.map(([label, how, ...keys]) => helpRow(label, how, keys)),
      ...[...keys].map(([label, keys]) => helpRow(label, "", keys)),
    );
    sheet.toggle();
  });
  const sheet = popup(node, text.help, list);
  sheet.node.classList.add("help");
  return hideable("help", withKeys(node, "?"));
}
