// The script of iframe.html: one viewer, set up by the URL's query and driven by the parent's messages.

/** @import { RemoteOptions } from "./client.js" */
import { codedError, withCode } from "./glue.js";
import { checkMessage } from "./network/json.js";
import { EVENTS, MEMBERS, METHODS, VERSION } from "./protocol.js";
import "./skybrick.js";

const ATTRIBUTES =
  "src catalogue series theme lang hide memory-mb poll-seconds overlay borders tiles tiles-credit fill-window poster open-files".split(
    " ",
  );
const ORIGINS_FILE = "iframe-origins.json";
/** How long a viewer that has no dataset waits to be given one. */
const PATIENCE_MS = 3000;

const viewer = document.createElement("skybrick-viewer");
/** The parent's, once it has been let in. @type {string | undefined} */
let listening;
/** @type {Promise<unknown> | undefined} */
let others;

/** Any page can frame this one, and could read through it what CORS would keep from it. @param {string} origin */
async function isAllowed(origin) {
  if (origin === location.origin) return true;
  others ??= fetch(ORIGINS_FILE, { cache: "no-cache" })
    .then((response) => response.json())
    .catch(() => {
      others = undefined;
    });
  const listed = await others;
  const names = (/** @type {string} */ entry) =>
    entry === "*" || (URL.canParse(entry) && new URL(entry).origin === origin);
  return Array.isArray(listed) && listed.some(names);
}

function show() {
  if (!viewer.isConnected) document.body.append(viewer);
}

/** @param {RemoteOptions & { id?: string }} options */
function configure(options = {}) {
  const { request } = options;
  if (request !== undefined) viewer.request = request ? () => request : undefined;
  for (const name of /** @type {const} */ (["id", "series", "theme", "lang", "hide"]))
    if (options[name] !== undefined) viewer.setAttribute(name, options[name]);
  for (const name of MEMBERS) {
    const value = Reflect.get(options, name);
    if (value !== undefined) Reflect.set(viewer, name, value);
  }
  show();
}

/** @type {Map<unknown, (...args: any[]) => unknown>} */
const methods = new Map(
  Object.entries({
    connect(/** @type {RemoteOptions} */ options) {
      configure(options);
      // A link in the parent's URL outranks the scene that came with it.
      viewer.openLink("");
    },
    configure,
    ready: () => viewer.ready,
    getScene: () => viewer.scene,
    setScene: (/** @type {object} */ scene) => configure({ scene: scene ?? null }),
    datasetUrl: () => viewer.datasetUrl,
    catalogueEntries: () => viewer.catalogueEntries,
    ...Object.fromEntries(METHODS.map((name) => [name, viewer[name].bind(viewer)])),
  }),
);

addEventListener("message", async ({ data, origin, source }) => {
  // An opaque origin can be neither checked nor answered alone.
  if (source !== parent || parent === window || origin === "null" || !data?.skybrick || !data.method) return;
  const { id, method, args } = data;
  const answer = (/** @type {object} */ message) =>
    parent.postMessage({ skybrick: VERSION, id, ...message }, origin);
  try {
    if (!(await isAllowed(origin))) {
      const remedy = `list it in ${new URL(ORIGINS_FILE, location.href)}, as ["${origin}"]`;
      throw codedError("forbidden_origin", `${origin} may not drive this viewer; ${remedy}`);
    }
    if (data.skybrick !== VERSION)
      throw codedError("bad_message", `this viewer speaks version ${VERSION} only`);
    try {
      checkMessage([method, args]);
    } catch (cause) {
      throw codedError("bad_message", `the message is refused: ${/** @type {Error} */ (cause).message}`);
    }
    const run = methods.get(method);
    if (!run) throw codedError("bad_message", `there is no method ${method}`);
    listening = origin;
    answer({ result: await run(...(Array.isArray(args) ? args : [])) });
  } catch (thrown) {
    const { code, message } = withCode(thrown);
    answer({ error: { code, message } });
  }
});

for (const event of EVENTS) {
  viewer.addEventListener(event, (happened) => {
    const { detail } = /** @type {CustomEvent} */ (happened);
    if (listening) parent.postMessage({ skybrick: VERSION, event, detail }, listening);
  });
}

const query = new URLSearchParams(location.search);
viewer.lang = "";
for (const [name, value] of query) if (ATTRIBUTES.includes(name)) viewer.setAttribute(name, value);
// It fills the frame, but unlike `fill-window` leaves the wheel to the parent's page.
Object.assign(viewer.style, { position: "fixed", inset: "0", height: "100%" });
if (viewer.src || viewer.catalogue) show();
else setTimeout(show, PATIENCE_MS);
// This tells nothing but that messages are now heard.
parent.postMessage({ skybrick: VERSION, event: "loaded" }, "*");
