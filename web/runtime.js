// What all viewers on a page share of the viewer's own files: the wasm instance and the style sheets.

import { fetchBytes } from "./network.js";
import { nextTask } from "./promises.js";
import { text } from "./strings.js";
import { startDecoders } from "./workers.js";

/** The exports of the build that is in use, once there is a device. @type {typeof import("./skybrick-viewer.js")} */
export let glue;
/** @type {Promise<CSSStyleSheet[]> | undefined} */
let sheets;
/** The build that is in use, and its annex once that is asked for. @type {{ module: WebAssembly.Module, shared: object, annex?: Promise<unknown> }} */
let core;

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
  const shared = await /** @type {typeof glue} */ (exports).default({ module_or_path: module });
  [glue, core] = [/** @type {typeof glue} */ (exports), { module, shared }];
}

/** Adds the code that a plain view does without, unless the build has it already. It can be called again after a failure. */
export async function loadAnnex(isOnce = false) {
  const [seal] = WebAssembly.Module.customSections(core.module, "annex");
  if (!seal) return;
  /** A site may have been given a newer viewer since this page was opened. @param {Uint8Array} bytes */
  function check(bytes) {
    try {
      glue.checkObject(new TextDecoder().decode(seal), false, bytes);
    } catch {
      throw new Error(text.otherAnnex);
    }
  }
  async function link() {
    const { href } = new URL("./skybrick-annex.wasm", import.meta.url);
    const bytes = await fetchBytes(href, {}, { check, isOnce });
    await WebAssembly.instantiate(bytes, { __wasm_split: { ...core.shared } });
    Reflect.get(glue, "linkAnnex")();
  }
  core.annex ??= link().catch(({ message }) => {
    core.annex = undefined;
    throw codedError("fetch_failed", message);
  });
  await core.annex;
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

export async function loadWebGl() {
  const bytes = fetchOwn(new URL("./skybrick-webgl_bg.wasm", import.meta.url));
  const script = import("./webgl.js");
  await instantiate(bytes, script, new URL("./webgl.js", import.meta.url));
  return script;
}
