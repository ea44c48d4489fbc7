// What iframe.html and its client agree on. docs/reference/element.md specifies the messages.

export const VERSION = 1;

export const EVENTS = ["progress", "settled", "scenechange", "datachange", "hover", "pick", "error"];

/** The element's own, which are called as they are. */
export const METHODS = /** @type {const} */ ([
  "settled",
  "redraw",
  "pick",
  "probe",
  "variables",
  "times",
  "members",
  "screenshot",
  "showStep",
  "checkForUpdates",
  "link",
  "openLink",
]);

/** The element's members that can be set, in the order in which they must be. `request` goes before them. */
export const MEMBERS =
  "strings palettes src catalogue datasetUrl scene overlays borders tiles tilesCredit pageUrl".split(" ");
