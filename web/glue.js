// This thread's instance of the WebAssembly module, and the errors that cross to it.

/** The exports of the build that is in use. @type {typeof import("./skybrick-viewer.js")} */
export let glue;

/** @param {unknown} exports Of either build. @param {WebAssembly.Module} module */
export async function instantiate(exports, module) {
  const loaded = /** @type {typeof glue} */ (exports);
  await loaded.default({ module_or_path: module });
  glue = loaded;
}

/** @param {string} code @param {string} message */
export const codedError = (code, message) => Object.assign(new Error(message), { code });

/** @param {unknown} thrown */
export function withCode(thrown) {
  const { code, message } = /** @type {{ code?: unknown, message: string }} */ (thrown);
  return codedError(typeof code === "string" ? code : "internal", message);
}
