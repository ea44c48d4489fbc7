// Defines <skybrick-viewer>, except on a server. docs/reference/element.md is its reference.

import { isRecent } from "./element/browsers.js";
import { SkybrickViewer } from "./element/element.js";
import { tooOldViewer } from "./element/too-old.js";

export { strings } from "./strings.js";
export { SkybrickViewer };

if (globalThis.customElements && !customElements.get("skybrick-viewer")) {
  customElements.define("skybrick-viewer", isRecent() ? SkybrickViewer : tooOldViewer());
}
