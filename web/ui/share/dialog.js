// The Share dialog: a link that pins the run and the time or follows the latest, the code that embeds it, and files.

/** @import { Part } from "../../types.js" */
/** @import { Context } from "../page.js" */
/** @import { LazyParts } from "../lazy.js" */
import { localName } from "../../dropped.js";
import { text } from "../../strings.js";
import { button, h, hideable, setText, withKeys } from "../dom.js";
import { row, segments } from "../fields.js";
import { popup } from "../popup.js";

/** The attributes that decide what an embedded viewer shows. The first few may be URLs. */
const [URLS, WORDS] = [
  ["src", "catalogue", "overlay", "borders"],
  ["series", "tiles", "tiles-credit"],
];

const HERE = import.meta.url;
/** A bundler renames the files that it takes along, and leaves iframe.html behind. */
const hasFramePage = () => new URL("./viewer.css", import.meta.url).href === new URL("viewer.css", HERE).href;

/** An iframe of the page that comes with the viewer. @param {HTMLElement} host @param {string} link */
function embedCode(host, link) {
  // A site keeps that page at its top, and the scripts in a folder of their version.
  const url = new URL("iframe.html", HERE.replace(/viewer\/[\da-f]{12}\/[^/]*$/, ""));
  for (const name of [...URLS, ...WORDS]) {
    const value = host.getAttribute(name);
    const isUrl = URLS.includes(name) && value !== "none";
    if (value) url.searchParams.set(name, isUrl ? new URL(value, host.baseURI).href : value);
  }
  // That page has one viewer, and no fragment of its own.
  url.hash = link.slice(link.search(/scene=\d+\./)).replace(/&viewer=[^&]*/, "");
  const frame = {
    src: url.href,
    title: text.share.frameTitle,
    width: "100%",
    height: "560",
    allow: "clipboard-write; fullscreen",
  };
  return h("iframe", frame).outerHTML;
}

/** @param {Context} context @param {LazyParts} lazy @returns {Part} */
export function shareButton(context, lazy) {
  const { host, driver } = context;
  const words = text.share;
  const node = button("link", words.name, () => dialog.toggle() && offer(!!driver.scene.latest));
  /** @param {string} label @param {string} copied */
  function copier(label, copied) {
    const field = h("input", {
      type: "text",
      readOnly: true,
      ariaLabel: label,
      onfocus: () => field.select(),
    });
    async function copy() {
      const { copyByHand } = text;
      try {
        await navigator.clipboard.writeText(field.value);
        setText(dialog.title, copied);
      } catch {
        // An iframe may lack the permission.
        setText(dialog.title, copyByHand);
        field.focus({ preventScroll: true });
      }
    }
    return {
      field,
      copy,
      node: row(label, field, button("M5.5 5.5h8v8h-8ZM2.5 10.5v-8h8", words.copy(label), copy)),
    };
  }
  const [link, embed] = [copier(text.link, text.copied), copier(words.embed, words.embedCopied)];
  const kinds = segments(text.linkShows, Object.entries(text.linkKinds), (kind) => offer(kind === "latest"));
  const files = lazy.add(
    context,
    () => dialog.node.isConnected,
    async () => (await import("./exports.js")).exportControls,
  );
  const dialog = popup(node, words.name, link.node, embed.node, kinds.node, files.node);
  dialog.node.classList.add("link");
  dialog.title.role = "status";

  /** @param {boolean} latest */
  function offer(latest) {
    link.field.value = host.link({ latest });
    embed.field.value = embedCode(host, link.field.value);
    embed.node.hidden = !hasFramePage() || !!localName(host.datasetUrl);
    kinds.update({ pressed: [latest ? "latest" : "pinned"] });
    link.copy();
    driver.refresh();
  }

  return {
    node: hideable("link", withKeys(node, "C")),
    update(view) {
      kinds.node.hidden = !host.catalogueEntries.length && view.manifest.times.length < 2;
      files.update(view);
    },
  };
}
