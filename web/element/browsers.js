// Which browsers can run the viewer. docs/internals/browsers.md lists what it needs of them.

/** The bundler writes for these too. */
export const LEAST_VERSIONS = { chrome: 111, firefox: 121, safari: 16.4 };

/** By the last thing that each engine gained, since a browser's name and number may be anything. */
export const isRecent = () =>
  !!globalThis.WebAssembly &&
  "adoptedStyleSheets" in document &&
  CSS.supports("color", "color-mix(in srgb, red, red)") &&
  CSS.supports("selector(:has(a))");
