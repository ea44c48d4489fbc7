// Defines <skybrick-viewer>, except on a server. docs/reference/element.md is its reference.

import { isRecent } from "./browsers.js";
import { SkybrickViewer } from "./element.js";
import { tooOldViewer } from "./too-old.js";

export { strings } from "./strings.js";
export { SkybrickViewer };

if (globalThis.customElements && !customElements.get("skybrick-viewer")) {
  customElements.define("skybrick-viewer", isRecent() ? SkybrickViewer : tooOldViewer());
}
