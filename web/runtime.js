// What all viewers on a page share of the viewer's own files: the engines' thread and the style sheets.
//
// Bundlers find a file only in a literal `new URL("./name", import.meta.url)`. Without `?no-inline`, Vite would
// turn a small script into a data: URL, which a strict policy refuses.

/** @import { Remote } from "comlink" */
/** @import { Build } from "./worker/thread.js" */
/** @typedef {typeof import("./worker/thread.js") | Remote<typeof import("./worker.js").functions>} Thread */
import { codedError, instantiate, withCode } from "./glue.js";
import { fetchBytes } from "./network/fetch.js";
import { text } from "./strings.js";
import { startWorker, wrap } from "./workers.js";

/** @type {Promise<CSSStyleSheet[]> | undefined} */
let sheets;
/** @type {Promise<{ thread: Thread, build: Build }> | undefined} */
let running;

/** @param {string} name */
export const mapUrl = (name) =>
  /** @type {URL} */ (
    {
      "map-10m.bin": new URL("./map-10m.bin", import.meta.url),
      "map-50m.bin": new URL("./map-50m.bin", import.meta.url),
      "map-counties.bin": new URL("./map-counties.bin", import.meta.url),
      "map-cities.bin": new URL("./map-cities.bin", import.meta.url),
      "map-towns.bin": new URL("./map-towns.bin", import.meta.url),
      "map-airports.bin": new URL("./map-airports.bin", import.meta.url),
    }[name]
  );

/** @param {URL} url */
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

/** @param {Build["backend"]} backend */
function download(backend) {
  const [wasm, script, exports] =
    backend === "webgpu"
      ? [
          new URL("./skybrick-viewer_bg.wasm", import.meta.url),
          new URL("./skybrick-viewer.js", import.meta.url),
          import("./skybrick-viewer.js"),
        ]
      : [
          new URL("./skybrick-webgl_bg.wasm", import.meta.url),
          new URL("./skybrick-webgl.js", import.meta.url),
          import("./skybrick-webgl.js"),
        ];
  const files = Promise.all([fetchOwn(wasm).then(WebAssembly.compile), script.href, exports.catch(noScript)]);
  files.catch(() => {});
  return files;
}

/** In a worker if that can draw, and on WebGL2 if WebGPU gives no device. */
async function startThread() {
  const workerUrl = new URL("./worker.js?no-inline", import.meta.url).href;
  // This download does not wait for an adapter, which there nearly always is.
  const files = { webgpu: navigator.gpu && download("webgpu"), webgl: undefined };
  let refusal = codedError("no_device", text.noGraphics);
  /** @param {Thread} thread @param {(build: Build) => Promise<void>} [load] For one with an instance of its own. */
  async function startOn(thread, load) {
    for (const backend of /** @type {const} */ (["webgpu", "webgl"])) {
      try {
        if (!(await thread.canDraw(backend))) continue;
        const [module, glueUrl, exports] = await (files[backend] ?? download(backend));
        const build = { backend, module, glueUrl, workerUrl };
        await Promise.all([instantiate(exports, module), load?.(build).catch(noScript)]);
        await thread.start(build);
        return { thread, build };
      } catch (thrown) {
        refusal = withCode(thrown);
        if (refusal.code === "fetch_failed") throw refusal;
        console.warn(`Skybrick cannot use ${backend === "webgpu" ? "WebGPU" : "WebGL2"}: ${refusal.message}`);
      }
    }
  }
  const worker = await startWorker(workerUrl);
  /** @type {Remote<typeof import("./worker.js").functions> | undefined} */
  const remote = worker && wrap(worker);
  let started;
  try {
    started = remote && (await startOn(remote, remote.load));
  } finally {
    if (!started) worker?.terminate();
  }
  return (
    started ?? (await startOn(await import("./worker/thread.js").catch(noScript))) ?? Promise.reject(refusal)
  );
}

/** Once it has a device. */
export async function sharedThread() {
  running ??= startThread();
  running.catch(() => (running = undefined));
  const { thread, build } = await running;
  await thread.start(build);
  return thread;
}
