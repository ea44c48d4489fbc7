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
  "checkForUpdates",
  "link",
  "openLink",
]);
