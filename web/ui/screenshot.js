// The picture with its labels, title, credit, legends and flat panels, for a PNG or a loop's frame.
//
// The browser lays the captions out as it does on the page, and they are painted from that layout.
// Drawing them as an SVG image would be shorter, but a strict content security policy forbids it.

/** @import { Driver } from "../element/driver.js" */
/** @import { Shown } from "../types.js" */
/** @import { Pen } from "./pen.js" */
import { pause } from "../promises.js";
import { speak, text } from "../strings.js";
import { title } from "./captions.js";
import { creditLine, tilesCredit } from "./credit.js";
import { h } from "./dom.js";
import { plainName } from "./download.js";
import { joined } from "./format.js";
import { labelsOf, pictureLabels } from "./labels.js";
import { legends } from "./legends.js";
import { stroke } from "./pen.js";

const POLL_MS = 15;

/** Line by line, as it is wrapped. @param {Pen} pen @param {Text} node @param {CSSStyleDeclaration} style */
function paintText(pen, node, style) {
  /** @type {{ box: DOMRect, letters: string }[]} */
  const lines = [];
  const range = new Range();
  for (const { 0: letter, index } of node.data.matchAll(/./gsu)) {
    range.setStart(node, index);
    range.setEnd(node, index + letter.length);
    const box = range.getBoundingClientRect();
    const line = lines.at(-1);
    if (line && box.top < line.box.top + line.box.height / 2) line.letters += letter;
    else if (box.width) lines.push({ box, letters: letter });
  }
  pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const halo = style.textShadow.match(/\w+\(.*?\)/)?.[0];
  Object.assign(pen, { fillStyle: style.color, strokeStyle: halo, lineWidth: 3 });
  for (const { box, letters } of lines) {
    const baseline = box.top + pen.measureText(letters).fontBoundingBoxAscent;
    if (halo) pen.strokeText(letters, box.left, baseline);
    pen.fillText(letters, box.left, baseline);
  }
}

/** @param {Pen} pen @param {DOMRect} box @param {CSSStyleDeclaration} style */
function paintBox(pen, box, style) {
  const colors = pen.createLinearGradient(box.left, 0, box.right, 0);
  const stops = [...style.backgroundImage.matchAll(/(rgba?\(.*?\)) ([\d.e-]+)%/g)];
  for (const [, color, percent] of stops) colors.addColorStop(Number(percent) / 100, color);
  pen.fillStyle = stops.length ? colors : style.backgroundColor;
  pen.beginPath();
  pen.roundRect(box.x, box.y, box.width, box.height, Number.parseFloat(style.borderRadius) || 0);
  pen.globalAlpha = Number(style.opacity);
  pen.fill();
  pen.globalAlpha = 1;
  Object.assign(pen, { strokeStyle: style.boxShadow.match(/\w+\(.*?\)/)?.[0] ?? "#0000", lineWidth: 1 });
  pen.stroke();
}

/** @param {Pen} pen @param {SVGPathElement} path @param {CSSStyleDeclaration} style */
function paintPath(pen, path, style) {
  const { a, b, c, d, e, f } = path.getScreenCTM() ?? new DOMMatrix();
  pen.save();
  pen.transform(a, b, c, d, e, f);
  stroke(pen, path.getAttribute("d") ?? "", style.stroke, { width: Number.parseFloat(style.strokeWidth) });
  pen.restore();
}

/** All but the controls. @param {Pen} pen @param {Element} node */
function paint(pen, node) {
  const [style, box] = [getComputedStyle(node), node.getBoundingClientRect()];
  if (style.display === "none" || node.matches("button, input, select")) return;
  paintBox(pen, box, style);
  if (node instanceof SVGPathElement) paintPath(pen, node, style);
  if (node instanceof HTMLCanvasElement) {
    if (node.width * node.height) pen.drawImage(node, box.x, box.y, box.width, box.height);
    return;
  }
  for (const child of node.childNodes) {
    if (child instanceof Text) paintText(pen, child, style);
    else if (child instanceof Element) paint(pen, child);
  }
}

/** By its dataset and its valid time, without an extension. @param {Shown} [shown] */
export const fileName = (shown) =>
  `${plainName(`${shown?.manifest.title}`)}-${plainName(`${shown?.time?.slice(0, 16).replace(":", "")}`)}`;

/**
 * Once it has settled. Also what the element hides is in it.
 * @param {HTMLElement} page @param {HTMLCanvasElement} canvas @param {Driver} driver
 */
export async function paintPage(page, canvas, driver) {
  const words = text;
  await driver.settled();
  while (page.querySelector(":is(.docked, .pin)[aria-busy]")) {
    await pause(POLL_MS);
    await driver.settled();
  }
  // From here on all is of one frame.
  const shown = /** @type {Shown} */ (driver.shown);
  speak(words);
  const [labels, heading, keys] = [pictureLabels(), title(), legends()];
  const { host } = /** @type {ShadowRoot} */ (page.getRootNode());
  const credits = joined(creditLine(driver, shown), tilesCredit(host));
  const head = h("div", "head", heading.node, h("small", "note", credits));
  const sheet = h("div", "print", labels.node, head, keys.node);
  labels.update(labelsOf(shown));
  heading.update({ shown });
  keys.update({ shown });
  page.append(sheet);

  const { x, y, width, height } = page.getBoundingClientRect();
  const scale = canvas.width / (width || canvas.width);
  const image = h("canvas", {
    width: canvas.width,
    height: Math.max(canvas.height, Math.round(height * scale)),
  });
  const pen = /** @type {Pen} */ (image.getContext("2d"));
  const fillStyle = getComputedStyle(page).backgroundColor;
  Object.assign(pen, { lineJoin: "round", lineCap: "round", direction: "ltr", fillStyle });
  pen.fillRect(0, 0, image.width, image.height);
  pen.drawImage(canvas, 0, 0);
  pen.setTransform(scale, 0, 0, scale, -x * scale, -y * scale);
  for (const node of page.querySelectorAll(".pins, .docked, .print")) paint(pen, node);
  sheet.remove();
  return image;
}

/** @param {HTMLCanvasElement} image @param {Shown} [shown] What it is of. */
export async function pngOf(image, shown) {
  const { noPng } = text;
  /** @type {Blob | null} */
  const png = await new Promise((resolve) => image.toBlob(resolve));
  if (!png) throw new Error(noPng);
  return new File([png], `${fileName(shown)}.png`, { type: png.type });
}
