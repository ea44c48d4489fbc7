// The vertical section, flat, in the dock.

/** @import { Driver } from "../element/driver.js" */
/** @import { LayerStatus, Pair, Part, Place } from "../types.js" */
/** @import { Context } from "./page.js" */
import { valueAt } from "../element/queries.js";
import { oneAtATime } from "../promises.js";
import { text } from "../strings.js";
import { isOfWind, say } from "./describe.js";
import { dockPanel } from "./dock.js";
import { h, setText } from "./dom.js";
import { clamp, joined, number } from "./format.js";
import { ARROWS, pixelOf } from "./gestures.js";
import { pixelRatioOf } from "./pen.js";
import { placesOf } from "./places.js";
import { placeReadout } from "./readout.js";
import { paintSection, plotOf } from "./section-chart.js";
import { isOnPath } from "./section-tools.js";
import { levelOf, unitOf, windLabel } from "./units.js";

/** A key moves the cursor by this share of the plot. */
const KEY_SHARE = 0.02;
/** A smaller plot is left empty. */
const LEAST_PIXELS = 20;

/** @param {Driver} driver */
const layersOnPath = ({ shown }) =>
  (shown?.layers ?? []).filter(({ layer, problem }) => isOnPath(layer) && !layer.hidden && !problem);

/** A layer's exact value, or nothing. @param {Driver} driver @param {LayerStatus} status @param {Place} place */
async function reading(driver, { layer, shown }, place) {
  const names = isOfWind(layer) ? ["eastward_wind", "northward_wind"] : [layer.variable];
  const [value, north] = await Promise.all(
    names.map((variable) => valueAt(driver, { ...layer, variable }, place)),
  );
  if (Number.isNaN(value + (north ?? 0))) return "";
  return north === undefined ? unitOf(shown).label(value, 4) : windLabel([value, north], shown);
}

/** The values under the pointer or under a cursor that the arrow keys move. @param {HTMLCanvasElement} canvas @param {Driver} driver */
function sectionReadout(canvas, driver) {
  const card = h("div", { className: "section-readout surface", role: "status" });
  const cursor = h("div", "section-cursor");
  const node = h("div", { hidden: true }, cursor, card);
  /** Shares of the plot. @type {Pair | undefined} */
  let at;

  /** @param {Pair} shares */
  async function read(shares) {
    const [{ scene }, words, layers] = [driver, text.section, layersOnPath(driver)];
    const [[lon, lat, km, level] = [], gap] =
      (await driver.ask((engine) => engine.read("section_place", ...shares))) ?? [];
    // Exact values are the scene's, which must be what the chart shows.
    const isAhead = ["time", "member"].some(
      (key) => Reflect.get(scene, key) !== Reflect.get(driver.shown?.scene ?? {}, key),
    );
    node.hidden ||= isAhead;
    if (level === undefined || isAhead) return;
    const place = { lon, lat, [scene.vertical?.axis === "height" ? "height_m" : "pressure_hpa"]: level };
    const where = joined(placesOf(driver.shown).name(place), `${number(km, 3)} km`, levelOf(place, scene));
    const values = await Promise.all(
      layers.map((it) => (gap === "ground" ? "" : reading(driver, it, place))),
    );
    const rows = layers.map(({ name }, n) =>
      h("div", "", `${say(name)} `, h("b", "", values[n] || words.gaps[gap] || "–")),
    );
    card.replaceChildren(...rows, h("small", "", where));
    node.hidden = !at;
    const plot = plotOf(canvas);
    const [x, y] = [plot.x + shares[0] * plot.width, plot.y + shares[1] * plot.height];
    cursor.style.translate = `${x}px ${y}px`;
    placeReadout(card, canvas, [x, y], true);
  }
  // The page shows why a viewer has failed.
  const refresh = oneAtATime(async () => at && read(at).catch(() => (node.hidden = true)));

  /** @param {Pair} [shares] */
  function moveTo(shares) {
    at = shares;
    node.hidden ||= !at;
    refresh();
  }

  canvas.onpointermove = canvas.onpointerdown = (event) => {
    const [[x, y], plot] = [pixelOf(event), plotOf(canvas)];
    const shares = /** @type {Pair} */ ([(x - plot.x) / plot.width, (y - plot.y) / plot.height]);
    moveTo(shares.every((share) => share >= 0 && share <= 1) ? shares : undefined);
  };
  canvas.onpointerleave = ({ pointerType }) => pointerType === "touch" || moveTo();
  canvas.onblur = () => moveTo();
  canvas.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    event.stopPropagation();
    const [x, y] = (at ?? [0.5, 0.5]).map((share, axis) => clamp(share + arrow[axis] * KEY_SHARE, 0, 1));
    moveTo([x, y]);
  };
  return { node, refresh };
}

/** @param {Context} context @returns {Part} */
export function sectionPanel({ driver, edit, signal, tools }) {
  const { node, title, body } = dockPanel(text.section.name, () =>
    edit((scene) => {
      scene.path = scene.flight = undefined;
      scene.layers = scene.layers.filter((layer) => !isOnPath(layer));
    }),
  );
  const canvas = h("canvas", { tabIndex: 0, role: "application" });
  const readout = sectionReadout(canvas, driver);
  node.classList.add("section-panel");
  body.append(canvas, readout.node);
  /** @type {unknown[]} */
  let painted = [];

  function paint() {
    const style = getComputedStyle(node);
    const { color: ink, backgroundColor: paper } = style;
    const [{ width, height }, { section, hurried }] = [plotOf(canvas), driver];
    const ratio = pixelRatioOf(canvas);
    if (Math.min(width, height) < LEAST_PIXELS) return;
    driver.watch.plot = [width, height, Math.min(ratio, hurried ? 0.5 : 2)];
    const now = [section, ink, paper, ratio];
    if (!section || now.every((part, n) => part === painted[n])) return;
    painted = now;
    paintSection(canvas, section, { ink, paper, folded: style.getPropertyValue("--folded") });
    readout.refresh();
  }

  const sizes = new ResizeObserver(driver.refresh);
  sizes.observe(body);
  signal.addEventListener("abort", () => sizes.disconnect());
  return {
    node,
    update() {
      // The dock would move the map under a pointer that is still drawing.
      if (!tools.active) node.hidden = !driver.shown?.section_edition;
      if (node.hidden) return;
      const names = layersOnPath(driver).map(({ name, shown }) =>
        [say(name), shown.name && `(${shown.name})`].join(" "),
      );
      setText(title, joined(...new Set(names)) || text.section.name);
      canvas.ariaLabel = joined(text.section.name, ...names);
      paint();
    },
  };
}
