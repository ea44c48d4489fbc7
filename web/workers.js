// Starts workers wherever the viewer's files are, and keeps the pool that decodes bricks.

/** Each worker answers in order. @type {Map<Worker, ((codes?: Uint16Array) => void)[]>} */
const decoders = new Map();
let isStarted = false;

/**
 * Nothing if the page's policy forbids it at once; most browsers send the worker an `error` instead.
 * Bundlers copy the script as it is, so it imports nothing by name.
 * @param {URL} script
 */
export function startWorker(script) {
  // A worker must be of the page's origin, but may import from any.
  const relay = new Blob([`import ${JSON.stringify(script)}`], { type: "text/javascript" });
  const url = script.origin === origin ? script.href : URL.createObjectURL(relay);
  try {
    return new Worker(url, { type: "module" });
  } catch {
    return undefined;
  } finally {
    URL.revokeObjectURL(url);
  }
}

/** @param {WebAssembly.Module} module @param {URL} glue */
export function startDecoders(module, glue) {
  // Either build decodes for both.
  if (isStarted) return;
  isStarted = true;
  for (let count = Math.min(4, Math.max(1, navigator.hardwareConcurrency - 1)); count > 0; count--) {
    // Vite would turn so small a file into a data: URL, which a strict policy refuses.
    const worker = startWorker(new URL("./decoder.js?no-inline", import.meta.url));
    if (!worker) return;
    worker.onmessage = ({ data }) => {
      if (data === "ready") decoders.set(worker, []);
      else decoders.get(worker)?.shift()?.(data);
    };
    worker.onerror = () => {
      for (const answer of decoders.get(worker) ?? []) answer(undefined);
      decoders.delete(worker);
      worker.terminate();
    };
    worker.postMessage({ module, glue: glue.href });
  }
}

/**
 * Resolves to nothing where no worker could decode it.
 * @param {string} id
 * @param {Uint8Array} bytes
 * @returns {Promise<Uint16Array | undefined>}
 */
export function decode(id, bytes) {
  const [idlest] = [...decoders].sort((a, b) => a[1].length - b[1].length);
  return new Promise((answer) => {
    if (!idlest) return answer(undefined);
    idlest[1].push(answer);
    // A view would be sent with all of its buffer.
    const own = bytes.slice();
    idlest[0].postMessage({ id, bytes: own }, [own.buffer]);
  });
}
