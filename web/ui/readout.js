// The values under the pointer.

/** @import { Hit, Pair, Reading, Shown } from "../types.js" */
/** @import { Context } from "./page.js" */
/** @typedef {{ lines: HTMLElement[], place: string, level: string }} Entry */
import { footOf, pickAt, readingsAt, stormAt } from "../element/queries.js";
import { oneAtATime, pause } from "../promises.js";
import { speak, text } from "../strings.js";
import { ALTITUDE, describe, isPolar, isSection, sourceOf } from "./describe.js";
import { h, hideable, icon } from "./dom.js";
import { joined } from "./format.js";
import { followTaps, isNear, middleOf, pixelOf } from "./gestures.js";
import { levelOf, windFromLabel } from "./units.js";

const PICK_PAUSE_MS = 50;
const GAP = 12;

/** Beside a pixel, on the side that has room. @param {HTMLElement} node @param {HTMLElement} canvas @param {Pair} pixel */
export function placeReadout(node, canvas, [x, y], isAbove = y > GAP + node.offsetHeight) {
  const { offsetWidth: width, offsetHeight: height } = node;
  const left = x + GAP + width < canvas.clientWidth ? x + GAP : Math.max(0, x - GAP - width);
  node.style.translate = `${left}px ${isAbove ? y - GAP - height : y + GAP}px`;
}

/** Entries that follow each other on one level share their place. @param {Entry[]} entries */
const withPlaces = (entries) =>
  entries.flatMap(({ lines, level }, n) => {
    if (entries[n + 1]?.level === level) return lines;
    return [...lines, h("small", "", joined(entries.find((it) => it.level === level)?.place, level))];
  });

/** @param {HTMLElement} plumb @param {Pair} from @param {Pair | null} foot */
function placePlumb(plumb, from, foot) {
  plumb.hidden = !foot || isNear(from, foot);
  if (!foot) return;
  const [right, down] = [foot[0] - from[0], foot[1] - from[1]];
  Object.assign(plumb.style, {
    translate: `${from[0]}px ${from[1]}px`,
    height: `${Math.hypot(right, down)}px`,
    rotate: `${Math.atan2(-right, down)}rad`,
  });
}

/** The same pixel in each of the other panels. @param {Pair} pixel @param {Shown} [shown] @returns {Pair[]} */
function twinsOf([x, y], shown) {
  const origins = shown?.panels.map(({ origin }) => origin) ?? [];
  const own = origins.findLast(([left, top]) => left <= x && top <= y);
  if (!own || x - own[0] > Number(shown?.panels[0].size[0])) return [];
  return origins
    .filter((origin) => origin !== own)
    .map(([left, top]) => [x - own[0] + left, y - own[1] + top]);
}

/** @param {Pair} pixel */
function cursorAt([x, y]) {
  const node = icon("M8 1v5m0 4v5M1 8h5m4 0h5");
  node.classList.add("cursor");
  node.style.translate = `${x}px ${y}px`;
  return node;
}

/** @param {Context} context */
export function readout({ canvas, driver, tools }) {
  const node = h("div", { className: "readout surface", role: "tooltip", hidden: true });
  const plumb = h("div", { className: "plumb", hidden: true });
  const cursors = h("div");
  const words = text;
  /** @type {Pair | undefined} */
  let pointer;
  let isPressed = false;
  let frame = driver.shown;

  /** @param {string} name @param {string} value */
  const line = (name, value) => h("div", "row", h("span", "name", `${name} `), h("b", "", value));

  /** @param {Reading} reading @returns {Entry[]} */
  function readingEntries(reading) {
    const [{ scene }, status, { value, direction }] = [driver, driver.status.layers[reading.layer], reading];
    if (!status) return [];
    const { name, unit, variable, places } = describe(driver, scene, status.layer);
    const label = direction === null ? unit.label(value, 4) : windFromLabel(direction, value, status.shown);
    const level = variable?.surface ? "" : levelOf(reading, scene);
    return [{ lines: [line(name, label)], place: places.name(reading), level }];
  }

  /** @param {Hit} hit @returns {Promise<Entry[]>} */
  async function hitEntries(hit) {
    const [{ scene }, layer] = [driver, driver.status.layers[hit.layer]?.layer];
    if (!layer) return [];
    const { variable } = describe(driver, scene, layer);
    const storm =
      (isPolar(variable) || variable?.units === "dBZ") && scene.time === driver.shown?.scene.time
        ? await stormAt(driver, sourceOf(layer), hit).catch(() => null)
        : null;
    // Another viewer may have spoken meanwhile.
    speak(words);
    const { name, unit, colorBy, places } = describe(driver, scene, layer);
    const km = (/** @type {number} */ metres) => `${(metres / 1000).toFixed(1)} km`;
    const { range_km, azimuth, height_m, column_max, echo_top_m } = storm ?? {};
    const hasSecond = colorBy && layer.color_by !== ALTITUDE && hit.color_value != null;
    const lines = [
      line(name, unit.label(hit.value, 4)),
      hasSecond && line(colorBy.name, colorBy.unit.label(hit.color_value ?? 0, 4)),
      range_km != null && line(text.radarRange, `${range_km.toFixed(1)} km`),
      azimuth != null && line(text.radarAzimuth, `${azimuth.toFixed(1)}°`),
      height_m != null && line(text.radarHeight, km(height_m)),
      column_max != null && line(text.columnMaximum, unit.label(column_max, 3)),
      echo_top_m != null && line(text.echoTop, `${storm?.echo_top_is_cut ? "≥ " : ""}${km(echo_top_m)}`),
    ].filter((line) => !!line);
    return [{ lines, place: places.name(hit), level: variable?.surface ? "" : levelOf(hit, scene) }];
  }

  /** The lines of what the other panels show under their cursors. @param {Pair} pixel @param {Hit | null} own */
  async function twinLines(pixel, own) {
    const hits = await Promise.all(twinsOf(pixel, driver.shown).map((twin) => pickAt(driver, ...twin)));
    speak(words);
    return hits.flatMap((hit, n) => {
      const layer = hit && driver.status.layers[hit.layer]?.layer;
      if (!layer || [own, ...hits.slice(0, n)].some((other) => other?.layer === hit.layer)) return [];
      const { name, unit } = describe(driver, driver.scene, layer);
      return line(name, unit.label(hit.value, 4));
    });
  }

  /** @param {Pair} pixel @param {Hit | null} hit */
  async function read(pixel, hit) {
    const layer = hit && driver.status.layers[hit.layer]?.layer;
    const [entries, twins, readings, foot] = await Promise.all([
      hit ? hitEntries(hit) : [],
      twinLines(pixel, hit),
      readingsAt(driver, pixel),
      layer && !isSection(layer) ? footOf(driver, hit) : null,
    ]);
    speak(words);
    const lines = withPlaces([...entries, ...readings.flatMap(readingEntries)]);
    return { lines: lines.toSpliced(1, 0, ...twins), foot: driver.shown?.panels.length ? null : foot };
  }

  const pick = oneAtATime(async () => {
    if (!pointer || driver.hurried) return;
    const [[x, y], wasPressed] = [pointer, isPressed];
    isPressed = false;
    // The page shows why a viewer has failed.
    const hit = await pickAt(driver, x, y).catch(() => null);
    if (!driver.isOpen) return;
    if (wasPressed) driver.emit("pick", { hit, x, y });
    if (pointer) driver.emit("hover", { hit, x, y });
    const { lines, foot } = await read([x, y], hit).catch(() => ({ lines: [], foot: null }));
    node.hidden = !(lines.length && pointer) || driver.hurried;
    node.replaceChildren(...lines);
    placeReadout(node, canvas, [x, y]);
    placePlumb(plumb, [x, y], foot);
    await pause(PICK_PAUSE_MS);
  });

  /** @param {Pair} [pixel] */
  function moveTo(pixel) {
    if (pointer && !pixel) driver.emit("hover", { hit: null, x: pointer[0], y: pointer[1] });
    pointer = pixel;
    cursors.replaceChildren(...(pixel ? twinsOf(pixel, driver.shown).map(cursorAt) : []));
    if (pixel) pick();
    else node.hidden = true;
  }

  /** @param {Pair} pixel */
  function press(pixel) {
    isPressed = true;
    moveTo(pixel);
  }

  canvas.addEventListener("pointermove", (event) => moveTo(event.buttons ? undefined : pixelOf(event)));
  // A tap reads a value too, and that stays when the finger leaves.
  followTaps(canvas, press);
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || moveTo());
  canvas.addEventListener("blur", () => canvas.matches(":hover") || moveTo());
  canvas.addEventListener("keydown", ({ key, defaultPrevented }) => {
    if (key === "Enter" && !defaultPrevented && !tools.active) press(middleOf(canvas));
    if (key === "Escape") moveTo();
  });

  return {
    node: hideable("readout", h("div", "", cursors, node, plumb)),
    update() {
      const isNew = frame !== driver.shown;
      // A pick waits for all data, and the old value must not stand over the new picture meanwhile.
      if (driver.hurried || (isNew && !driver.status.is_loaded)) node.hidden = true;
      if (isNew && !driver.hurried) pick();
      frame = driver.shown;
    },
  };
}
