// Builds nodes. Strings only ever become text.

/** Strokes on a grid of 16. @type {Record<string, string | undefined>} */
const ICONS = {
  add: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
  close: "m4.5 4.5 7 7m0-7-7 7",
  check: "m3.5 8.5 3 3 6-7",
  download: "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  chevron: "m4.5 6.5 3.5 3.5 3.5-3.5",
  eye: "M1.5 8C5 2 11 2 14.5 8 11 14 5 14 1.5 8ZM8 6.3a1.7 1.7 0 1 0 .01 0",
  hiddenEye: "M1.5 8C5 2 11 2 14.5 8 11 14 5 14 1.5 8ZM3 13.5l10-11",
  layers: "m8 2 6 3.5L8 9 2 5.5ZM2 9.5 8 13l6-3.5",
  link: "m6 10 4-4M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1",
  reset: "M3 2.5V6h3.5M3.3 6A5.2 5.2 0 1 1 3 9.5",
  home: "M2.5 5.5v-3h3m5 0h3v3m0 5v3h-3m-5 0h-3v-3M6 6h4v4H6Z",
  enlarge: "M9.5 2.5h4v4m0-4L9.3 6.7M6.5 13.5h-4v-4m0 4 4.2-4.2",
  more: "M3 7.4a.6.6 0 1 0 .01 0M8 7.4a.6.6 0 1 0 .01 0M13 7.4a.6.6 0 1 0 .01 0",
  undo: "M5.5 3 2.5 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H6",
  redo: "m10.5 3 3 3-3 3M13 6H6.5a3.5 3.5 0 0 0 0 7H10",
  zoom: "M7 2.5a4.5 4.5 0 1 0 .01 0M10.3 10.3l3.2 3.2M7 5v4M5 7h4",
  camera: "M2 5h2.5l1-2h5l1 2H14v8H2ZM8 6.6a2.2 2.2 0 1 0 .01 0",
  help: "M5.5 5.5C5.5 2.2 10.5 2.2 10.5 5.3 10.5 7.5 8 7.5 8 10M8 12.8v.2",
  maximum: "m1.5 13 4.5-9 3 6 2-3 3.5 6Z",
  minimum: "m1.5 3 4.5 9 3-6 2 3 3.5-6Z",
  ring: "M8 2.5a5.5 5.5 0 1 0 .01 0",
  up: "M8 13V3M4 7l4-4 4 4",
  down: "M8 3v10M4 9l4 4 4-4",
  contours: "M1.5 7C5 1 10 8 14.5 3M1.5 13C5 7 10 14 14.5 9",
  barbs: "M1.5 12h10l3-7M8.5 12l3-7M5.5 12 7 8.5",
  streamlines: "M1.5 5.5h8a2 2 0 1 0-2-2M1.5 8.5h11a2 2 0 1 1-2 2M1.5 11.5h5",
  trajectories: "M1.5 13C8 13 6 4 14 4m-2.5-2.5L14 4l-2.5 2.5",
  hatch: "M1 6l5-5M1 12 12 1M4 15 15 4M10 15l5-5",
  play: "M5 3v10l8-5Z",
  pause: "M4.5 3.5h2v9h-2ZM9.5 3.5h2v9h-2Z",
  earlier: "M10 3.5 5.5 8l4.5 4.5",
  later: "M6 3.5 10.5 8 6 12.5",
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} [properties] or its class
 * @param {(Node | string)[]} children
 * @returns {NoInfer<HTMLElementTagNameMap[Tag]>}
 */
export function h(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return Object.assign(node, typeof properties === "string" ? { className: properties } : properties);
}

/** Any CSS colour as `#rrggbb`, or null if it is transparent. @param {string} color */
export function hexOf(color) {
  if (!color || color === "rgba(0, 0, 0, 0)") return null;
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!context) return null;
  context.fillStyle = color;
  context.fillRect(0, 0, 1, 1);
  const [red, green, blue] = context.getImageData(0, 0, 1, 1).data;
  return `#${((red << 16) | (green << 8) | blue).toString(16).padStart(6, "0")}`;
}

/** A drawing of one path. @param {string} viewBox */
export function drawing(viewBox, outline = "") {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", viewBox);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.ariaHidden = "true";
  svg.append(path);
  path.setAttribute("d", outline);
  return { svg, path };
}

/** @param {string} name One of the icons above, or strokes like theirs. */
export const icon = (name) => drawing("0 0 16 16", ICONS[name] ?? name).svg;

/**
 * Without a caption it shows only its icon.
 * @param {string} name
 * @param {string} label
 * @param {(event: MouseEvent) => void} onclick
 */
export function button(name, label, onclick, caption = "") {
  const properties = { className: caption ? "chip" : "icon", ariaLabel: label, title: label, onclick };
  return h("button", properties, icon(name), caption);
}

/**
 * The next item takes the place of one that is removed, and must not get a double click's second half.
 * @param {string} label @param {() => void} remove
 */
export const removeButton = (label, remove) => button("close", label, ({ detail }) => detail > 1 || remove());

/** Turns its `aria-expanded` over, which the styles follow. @param {string} name @param {string} label */
export function foldButton(name, label) {
  const node = button(name, label, () => (node.ariaExpanded = String(node.ariaExpanded === "false")));
  node.ariaExpanded = "false";
  return node;
}

/** A message with a button, hidden while it is empty. @param {HTMLElement} closer */
export function toast(closer) {
  const words = h("span");
  const node = h("div", { className: "notice toast surface", hidden: true }, words, closer);
  const update = (message = "") => {
    node.hidden = !message;
    setText(words, message);
  };
  return { node, update };
}

/** Gives a button the keys that press it, written as `aria-keyshortcuts` has them. @template {HTMLElement} T @param {T} node @param {string} keys */
export function withKeys(node, keys) {
  node.ariaKeyShortcuts = keys;
  node.title = `${node.ariaLabel} (${keyName(keys.split(" ")[0])})`;
  return node;
}

/** @param {string} key */
export const keyName = (key) => key.replace("Control", /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl");

/** Names a control for the element's `hide` attribute. @template {HTMLElement} T @param {string} name @param {T} node */
export function hideable(name, node) {
  node.dataset.control = name;
  return node;
}

/** Leaves an unchanged text alone, and so its selection. @param {Node} node @param {string} content */
export function setText(node, content) {
  if (node.textContent !== content) node.textContent = content;
}

/**
 * Makes a function that rebuilds the children of `node`, unless its data are as before.
 * @template T
 * @param {Element} node
 * @param {(item: T, index: number) => Node} build
 */
export function listOf(node, build) {
  let last = "";
  return (/** @type {T[]} */ items) => {
    const now = JSON.stringify(items);
    if (now !== last) node.replaceChildren(...items.map(build));
    last = now;
  };
}
