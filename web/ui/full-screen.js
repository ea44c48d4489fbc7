// Gives the element the whole screen, or the whole window where the browser refuses that.
// The state is the element's own, so it outlasts a restart with another dataset.

/** @import { Part } from "../types.js" */
/** @import { Context } from "./page.js" */
import { text } from "../strings.js";
import { button, hideable, withKeys } from "./dom.js";

const ENLARGED = "data-enlarged";

/** `:is` forgives a browser that does not know `:fullscreen`. @param {HTMLElement} host */
const isFullScreen = (host) => host.matches(`:is(:fullscreen, [${ENLARGED}])`);

/** Then no other part of the page wants the wheel and the keys. @param {HTMLElement} host */
export const fillsWindow = (host) => host.hasAttribute("fill-window") || isFullScreen(host);

/** @param {HTMLElement} host */
async function enter(host) {
  try {
    await host.requestFullscreen();
  } catch {
    host.toggleAttribute(ENLARGED, true);
    // Only the top layer escapes the transforms and the stacking of the host's page.
    if (!host.showPopover) return;
    host.popover = "manual";
    host.showPopover();
  }
}

/** @param {HTMLElement} host */
export async function leaveFullScreen(host) {
  if (host.hasAttribute(ENLARGED)) for (const name of [ENLARGED, "popover"]) host.removeAttribute(name);
  else if (isFullScreen(host)) await document.exitFullscreen();
}

/** For a page that has no toolbar, as after a failure. A phone has no Escape key. @param {HTMLElement} host */
export function wayOut(host) {
  const node = button("close", text.closePanel(text.fullScreen), () => leaveFullScreen(host));
  node.classList.add("way-out", "surface");
  return node;
}

/** @param {Context} context @returns {Part} */
export function fullScreenButton({ host, signal }) {
  const node = button("enlarge", text.fullScreen, () =>
    (isFullScreen(host) ? leaveFullScreen(host) : enter(host)).then(update),
  );
  function update() {
    const isOn = isFullScreen(host);
    node.ariaPressed = String(isOn);
    const canGrow =
      document.fullscreenEnabled || host.offsetWidth < innerWidth || host.offsetHeight < innerHeight;
    node.hidden = !isOn && !canGrow;
  }
  host.addEventListener("fullscreenchange", update, { signal });
  signal.addEventListener("abort", () => host.isConnected || leaveFullScreen(host));
  return { node: hideable("fullscreen", withKeys(node, "F")), update };
}
