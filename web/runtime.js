// What all viewers on a page share of the viewer's own files: the wasm instance and the style sheets.

import { fetchBytes } from "./network.js";
import { nextTask } from "./promises.js";
import { text } from "./strings.js";
import { startDecoders } from "./workers.js";

/** The exports of the build that is in use, once there is a device. @type {typeof import("./skybrick-viewer.js")} */
export let glue;
/** @type {Promise<CSSStyleSheet[]> | undefined} */
let sheets;

/** @param {string} code @param {string} message */
export const codedError = (code, message) => Object.assign(new Error(message), { code });

/** @param {unknown} thrown */
export function withCode(thrown) {
  const { code, message } = /** @type {{ code?: unknown, message: string }} */ (thrown);
  return codedError(typeof code === "string" ? code : "internal", message);
}

/** Bundlers find a file only in a literal `new URL("./name", import.meta.url)`. @param {URL} url */
export const fetchOwn = ({ href }) =>
  fetchBytes(href).catch((cause) => {
    throw codedError("fetch_failed", text.noViewerFile(href, cause.message));
  });

export function loadSheets() {
  sheets ??= fetchOwn(new URL("./viewer.css", import.meta.url)).then(async (bytes) => [
    await new CSSStyleSheet().replace(new TextDecoder().decode(bytes)),
  ]);
  sheets.catch(() => (sheets = undefined));
  return sheets;
}

/** @param {{ message: string }} cause @returns {never} */
export function noScript({ message }) {
  throw codedError("fetch_failed", text.noScript(message));
}

/**
 * @param {Promise<Uint8Array<ArrayBuffer>>} bytes
 * @param {Promise<unknown>} script
 * @param {URL} scriptUrl
 */
async function instantiate(bytes, script, scriptUrl) {
  const compiled = bytes.then((bytes) => WebAssembly.compile(bytes));
  const [module, exports] = await Promise.all([compiled, script.catch(noScript)]);
  startDecoders(module, scriptUrl);
  await /** @type {typeof glue} */ (exports).default({ module_or_path: module });
  glue = /** @type {typeof glue} */ (exports);
}

/** Tells whether the browser has an adapter for that build. */
export async function loadWebGpu() {
  if (!navigator.gpu) return false;
  // The downloads do not wait for the answer, which is nearly always yes.
  const bytes = fetchOwn(new URL("./skybrick-viewer_bg.wasm", import.meta.url));
  const script = import("./skybrick-viewer.js");
  for (const download of [bytes, script]) download.catch(() => {});
  // Chromium holds the page until its GPU process answers, which must not add to a script's first task.
  await nextTask();
  const adapter = await navigator.gpu
    .requestAdapter({ powerPreference: "high-performance" })
    .catch(() => null);
  if (!adapter) return false;
  // wgpu would throw at the first viewer, when it is too late for WebGL2.
  if (!adapter.info) throw codedError("no_device", text.oldWebGpu);
  await instantiate(bytes, script, new URL("./skybrick-viewer.js", import.meta.url));
  return true;
}

/**
 * wgpu names every limit that it knows, and a browser refuses the device for one that it does not. The
 * viewer needs only the defaults, so its request goes without any. Others' requests pass unchanged.
 * @template T @param {() => Promise<T>} request
 */
export async function withDefaultLimits(request) {
  const { prototype } = GPUAdapter;
  const { requestDevice } = prototype;
  prototype.requestDevice = function (wanted) {
    return requestDevice.call(
      this,
      wanted?.label === "Skybrick" ? { ...wanted, requiredLimits: {} } : wanted,
    );
  };
  return request().finally(() => (prototype.requestDevice = requestDevice));
}

export async function loadWebGl() {
  const bytes = fetchOwn(new URL("./skybrick-webgl_bg.wasm", import.meta.url));
  const script = import("./webgl.js");
  await instantiate(bytes, script, new URL("./webgl.js", import.meta.url));
  return script;
}
