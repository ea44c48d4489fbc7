// The parent's end of the messages that iframe.js answers.

/** @import { RemoteOptions, RemoteViewer } from "./client.js" */
import { codedError } from "./glue.js";
import { deferred } from "./promises.js";
import { METHODS, VERSION } from "./protocol.js";

const PATIENCE_MS = 30_000;

/** @param {HTMLIFrameElement} frame @param {RemoteOptions} [options] @returns {RemoteViewer} */
export function connect(frame, options = {}) {
  if (!frame.src) throw codedError("no_answer", "the iframe has no src");
  const { origin } = new URL(frame.src);
  const [events, life] = [new EventTarget(), new AbortController()];
  const { signal } = life;
  /** @type {Map<string, PromiseWithResolvers<any>>} */
  const open = new Map();
  /** Several clients may listen to one frame. */
  const prefix = Math.random().toString(36);
  /** What a frame that is loaded again must be told again. */
  let known = options;
  let [count, timer] = [0, 0];
  let connected = deferred();
  let isAnswered = false;

  /** @param {string} method @param {unknown[]} args */
  function post(method, args) {
    const [id, answer] = [`${prefix}.${count++}`, deferred()];
    frame.contentWindow?.postMessage({ skybrick: VERSION, id, method, args }, origin);
    open.set(id, answer);
    return answer.promise;
  }

  /** @param {string} method @param {unknown[]} args */
  async function call(method, ...args) {
    await connected.promise.finally(() => signal.throwIfAborted());
    return post(method, args);
  }

  /** @param {Error} error */
  function abandon(error) {
    for (const answer of open.values()) answer.reject(error);
    open.clear();
  }

  function greet() {
    const greeting = { id: frame.id, pageUrl: location.href, ...known };
    post("connect", [greeting]).then(connected.resolve, connected.reject);
  }

  function awaitAnswer() {
    clearTimeout(timer);
    const silence = `${frame.src} does not answer; it must be Skybrick's iframe.html`;
    timer = setTimeout(() => connected.reject(codedError("no_answer", silence)), PATIENCE_MS);
  }

  function tellUrl() {
    if (!known.pageUrl) call("configure", { pageUrl: location.href }).catch(() => {});
  }

  addEventListener(
    "message",
    ({ data, origin: sender, source }) => {
      if (source !== frame.contentWindow || sender !== origin || !data?.skybrick) return;
      if (data.event === "loaded") return restart();
      if (data.event) return void events.dispatchEvent(new CustomEvent(data.event, { detail: data.detail }));
      const answer = open.get(data.id);
      if (!answer) return;
      open.delete(data.id);
      clearTimeout(timer);
      isAnswered = true;
      if (data.error) answer.reject(codedError(data.error.code, data.error.message));
      else answer.resolve(data.result);
    },
    { signal },
  );

  /** The frame's page has started, and has missed all that was sent before. */
  function restart() {
    if (isAnswered) {
      connected = deferred();
      abandon(codedError("closed", "the iframe was loaded again"));
    }
    isAnswered = false;
    greet();
  }

  frame.addEventListener("load", () => isAnswered || awaitAnswer(), { signal });
  if (frame.loading !== "lazy") awaitAnswer();
  // Until its page has come, a frame holds an empty one of this origin.
  if (frame.contentDocument?.URL !== "about:blank") greet();
  function followLink() {
    tellUrl();
    call("openLink", "").catch(() => {});
  }
  addEventListener("hashchange", followLink, { signal });
  Reflect.get(window, "navigation")?.addEventListener("currententrychange", tellUrl, { signal });

  const names = [...METHODS, "getScene", "setScene", "datasetUrl", "catalogueEntries"];
  for (const name of names) Reflect.set(events, name, call.bind(null, name));
  const remote = Object.assign(events, {
    /** @param {RemoteOptions} changes */
    configure(changes) {
      known = { ...known, ...changes };
      return call("configure", changes);
    },
    /** @param {object} [choice] */
    link(choice) {
      tellUrl();
      return call("link", choice);
    },
    close() {
      life.abort(codedError("closed", "the client was closed"));
      clearTimeout(timer);
      connected.reject(signal.reason);
      abandon(signal.reason);
    },
  });
  return /** @type {any} */ (Object.defineProperty(remote, "ready", { get: () => call("ready") }));
}
