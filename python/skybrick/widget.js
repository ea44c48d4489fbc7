// The widget's half in the browser. It reaches the viewer's files and the data only through the kernel.
//
// A script that comes as a message runs from a blob, where relative names mean nothing. So those are
// rewritten, and the script is given a `fetch` that sends made-up hosts' requests to the kernel.

/**
 * @typedef {{ id: string, status?: number, is_gzip?: boolean, is_done?: boolean, failure?: string }} Message
 * @typedef {object} Model anywidget's
 * @property {(name: string) => any} get
 * @property {(name: string, value: unknown) => void} set
 * @property {() => void} save_changes
 * @property {(content: object) => void} send
 * @property {(event: string, listener: (...args: any[]) => void) => void} on
 * @property {(event: string, listener: (...args: any[]) => void) => void} off
 */

/** No such name exists, so a request that misses the kernel reaches nobody. */
const DOMAIN = ".skybrick.invalid";
const VIEWER = `https://viewer${DOMAIN}`;
const SHARED = "skybrickKernels";
/** A drag changes the scene with each frame. */
const REPORT_PAUSE_MS = 100;
/** A script that is imported by name, or whose URL is handed to a worker. */
const NEEDED = /\b(from|import|new URL\()\s*"\.\/([\w.-]+\.js)(?:\?no-inline)?"/g;

/** Answers go to all pages that show the notebook. */
const newId = () => Math.random().toString(36).slice(2);

/** @param {Model} model @param {Request} request @returns {Promise<Response>} */
function ask(model, { url, headers, signal }) {
  const id = newId();
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    /** @type {ReadableStreamDefaultController} */
    let pieces;
    const stop = () => model.off("msg:custom", hear);
    const body = new ReadableStream({ start: (controller) => (pieces = controller), cancel: stop });
    /** @param {unknown} cause */
    function fail(cause) {
      stop();
      reject(cause);
      pieces.error(cause);
    }
    /** @param {Message} message @param {DataView[]} buffers */
    function hear({ status, is_gzip, is_done, failure, ...message }, [piece]) {
      if (message.id !== id) return;
      if (failure !== undefined) fail(new TypeError(failure));
      else if (status)
        resolve(new Response(is_gzip ? body.pipeThrough(new DecompressionStream("gzip")) : body, { status }));
      else if (is_done) {
        stop();
        pieces.close();
      } else pieces.enqueue(new Uint8Array(piece.buffer, piece.byteOffset, piece.byteLength));
    }
    signal.addEventListener("abort", () => fail(signal.reason));
    model.on("msg:custom", hear);
    model.send({ id, path: new URL(url).pathname.slice(1), range: headers.get("range") });
  });
}

/** One serves the whole page, since the element can be defined only once. */
class Kernels {
  /** The widgets on the page by their made-up origins, the last used last. @type {Map<string, Model>} */
  #models = new Map();
  /** Ends when those change. */
  #turn = new AbortController();
  /** @type {Map<string, Promise<string>>} */
  #scripts = new Map();

  /** @param {string} origin @param {Model} [model] None for a widget that has left. */
  use(origin, model) {
    this.#models.delete(origin);
    if (model) this.#models.set(origin, model);
    this.#turn.abort();
    this.#turn = new AbortController();
  }

  /** @param {RequestInfo | URL} input @param {RequestInit} [options] */
  fetch = async (input, options) => {
    const request = new Request(input, options);
    const { origin } = new URL(request.url);
    if (!origin.endsWith(DOMAIN)) return fetch(request);
    // Another widget's kernel may be gone.
    const model = origin === VIEWER ? [...this.#models.values()].at(-1) : this.#models.get(origin);
    if (!model) throw new TypeError("the widget is closed");
    return ask(model, request);
  };

  /** @param {string} name */
  import = async (name) => import(await this.#script(name.replace("./", "")));

  /** @param {string} name */
  #script(name) {
    const url = this.#scripts.get(name) ?? this.#rewrite(name);
    this.#scripts.set(name, url);
    url.catch(() => this.#scripts.delete(name));
    return url;
  }

  /** All widgets wait for it, so one that never answers gives way to the next. @param {string} name @returns {Promise<string>} */
  async #source(name) {
    const { signal } = this.#turn;
    try {
      const response = await this.fetch(`${VIEWER}/${name}`, { signal });
      if (!response.ok) throw new Error(`the kernel has no ${name}; reload the page`);
      return await response.text();
    } catch (cause) {
      if (signal.aborted) return this.#source(name);
      throw cause;
    }
  }

  /** @param {string} name @returns {Promise<string>} */
  async #rewrite(name) {
    const source = await this.#source(name);
    const urls = await Promise.all([...source.matchAll(NEEDED)].map(([, , other]) => this.#script(other)));
    const code = source
      .replace(NEEDED, (_, before) => `${before}"${urls.shift()}"`)
      .replaceAll('import("./', `${SHARED}.import("./`)
      .replaceAll("import.meta.url", `"${VIEWER}/"`);
    // Workers have no kernel, and fetch nothing.
    const head = `const { fetch } = globalThis.${SHARED} ?? globalThis;`;
    return URL.createObjectURL(new Blob([head, code], { type: "text/javascript" }));
  }
}

/** @type {Kernels} */
const kernels = Reflect.get(globalThis, SHARED) ?? new Kernels();
Reflect.set(globalThis, SHARED, kernels);

/** Keeps the two in step. @param {import("../../web/skybrick.js").SkybrickViewer} viewer @param {Model} model @param {HTMLElement} note */
function bind(viewer, model, note) {
  /** @type {unknown} */
  let reported;
  let timer = 0;
  /** @param {string} name @param {unknown} value */
  function tell(name, value) {
    model.set(name, value);
    model.save_changes();
  }
  function report() {
    if (timer) return;
    timer = setTimeout(() => {
      timer = 0;
      reported = viewer.scene;
      if (viewer.isConnected) tell("scene", reported);
    }, REPORT_PAUSE_MS);
  }
  function follow() {
    if (model.get("scene") === reported) return;
    try {
      viewer.scene = model.get("scene");
      note.textContent = "";
      tell("error", null);
    } catch (thrown) {
      const { code, message } = Object(thrown);
      note.textContent = message;
      tell("error", { code, message, fatal: false });
    }
    // One that is refused, or that only leaves out defaults, brings no `scenechange`.
    viewer.settled().then(report, () => {});
  }
  const fit = () => (viewer.style.height = `${model.get("height")}px`);
  viewer.addEventListener("scenechange", report);
  viewer.addEventListener("pick", ({ detail }) => tell("pick", detail.hit));
  viewer.addEventListener("error", ({ detail }) => tell("error", detail));
  model.on("change:scene", follow);
  model.on("change:height", fit);
  follow();
  fit();
}

/** @param {{ model: Model, el: HTMLElement }} view */
function render({ model, el }) {
  const origin = `https://${newId()}${DOMAIN}`;
  const note = Object.assign(document.createElement("div"), { role: "status" });
  note.textContent = "Waiting for the kernel…";
  kernels.use(origin, model);
  el.onpointerenter = () => kernels.use(origin, model);
  el.append(note);

  async function start() {
    const [sources] = await Promise.all([kernels.fetch(`${origin}/sources`), kernels.import("skybrick.js")]);
    const viewer = document.createElement("skybrick-viewer");
    viewer.src = `${origin}/data/`;
    // A source's steps are still arriving.
    if (sources.ok) viewer.setAttribute("poll-seconds", "5");
    const isLight = document.body.dataset.jpThemeLight;
    if (isLight) viewer.setAttribute("theme", isLight === "true" ? "light" : "dark");
    // A link would lead to the notebook, whose data are gone with its kernel.
    viewer.setAttribute("hide", "link");
    // Or JupyterLab would open its menu on a drag, and take the viewer's keys for commands that delete cells.
    Object.assign(viewer.dataset, { jpSuppressContextMenu: "true", lmSuppressShortcuts: "true" });
    // It would also take the focus at the right button.
    viewer.onmousedown = (event) => event.stopPropagation();
    bind(viewer, model, note);
    el.prepend(viewer);
  }
  start().catch(({ message }) => (note.textContent = `Skybrick cannot start: ${message}`));

  return () => {
    kernels.use(origin);
    el.replaceChildren();
  };
}

export default { render };
