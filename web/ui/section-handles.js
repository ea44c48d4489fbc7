// Handles over the picture that move a level, a wall, the path's waypoints and the sounding's pole.

/** @import { Draft, Pair, Part, Status } from "../types.js" */
/** @import { Context } from "./page.js" */
import { locate } from "../element/queries.js";
import { text } from "../strings.js";
import { h, hideable, icon, setText } from "./dom.js";
import { clamp, niceStep, roundTo, wrapped } from "./format.js";
import { ARROWS } from "./gestures.js";
import { placesOf } from "./places.js";
import { altitudeUnit } from "./units.js";

/**
 * As src/engine/handles.rs gives it.
 * @typedef {{ kind: "level" | "lon" | "lat" | "waypoint" | "between" | "pole", index: number, at: Pair, place: Pair, text: string }} Handle
 */

const KEY_PIXELS = 8;
/** A press that moves no further is a click. */
const CLICK_PIXELS = 3;
/** With less room between two waypoints, there is no handle to add one. */
const LEG_PIXELS = 70;
/** In how many steps a drag and the keys take a level through the vertical range, at least. */
const [DRAG_STEPS, KEY_STEPS] = [100, 30];
/** A wall moves in round steps of at most this share of the camera's distance, which is a few pixels. */
const WALL_STEP = 1 / 400;
const KM_PER_DEGREE = 111;

/** The bottom and the top in the shown unit, the lesser first. @param {Draft} scene */
const shownRange = (scene) =>
  (scene.vertical.range ?? []).map(altitudeUnit(scene).shown).sort((a, b) => a - b);

/** Whether it moves layers. @param {Handle} handle */
const isOfLayers = ({ kind }) => kind === "level" || kind === "lon" || kind === "lat";

/** The layers that lie on the same level or wall as one. @param {Draft} scene @param {number} index */
const matesOf = ({ layers }, index) =>
  [...layers.keys()].filter(
    (n) => layers[n].axis === layers[index]?.axis && layers[n].at === layers[index].at,
  );

/**
 * Puts layers on the round meridian or parallel that is nearest to a place.
 * @param {Draft} scene @param {number[]} layers @param {"lon" | "lat"} side @param {Pair} place @param {Status} status
 */
function moveWall(scene, layers, side, [lon, lat], status) {
  const [places, [[west, east]]] = [placesOf(status), status.lon_lat_limits];
  const [unit, middle] = [places.unit(side), (west + east) / 2];
  const step = niceStep(
    (WALL_STEP * (scene.camera.distance_km ?? 1)) / (places.isOnEarth ? KM_PER_DEGREE : 1),
  );
  // The card's slider runs on across 180°.
  const at = side === "lon" ? middle + wrapped(lon - middle) : lat;
  for (const n of layers) scene.layers[n].at = unit.own(roundTo(unit.shown(at), step));
}

/**
 * Puts layers on the round level that is nearest to `level`, or `steps` above that.
 * @param {Draft} scene @param {number[]} layers @param {number} level
 */
function moveLevel(scene, layers, level, steps = 0) {
  const [unit, [low, high]] = [altitudeUnit(scene), shownRange(scene)];
  const shown = unit.shown(level);
  const step = niceStep(
    Math.min(high - low, unit.log ? 5 * shown : Infinity) / (steps ? KEY_STEPS : DRAG_STEPS),
  );
  const at = unit.own(roundTo(shown + (unit.log ? -steps : steps) * step, step));
  const [a, b] = scene.vertical.range ?? [at, at];
  for (const n of layers) scene.layers[n].at = clamp(at, Math.min(a, b), Math.max(a, b));
}

/** @param {Context} context */
function handleNode(context, /** @type {Handle} */ first) {
  const { driver, edit } = context;
  const { kind } = first;
  const node =
    kind === "level"
      ? h("div", { role: "slider", tabIndex: 0, ariaOrientation: "vertical" })
      : h("button", {}, kind === "between" ? icon("add") : "");
  node.className = `section-handle section-${kind}`;
  let handle = first;
  /** While a pointer holds it. @type {{ from: Pair, at: Pair, layers: number[], hasMoved: boolean } | undefined} */
  let drag;

  const insert = (/** @type {Draft} */ scene) => scene.path?.splice(handle.index + 1, 0, handle.place);
  const remove = () =>
    kind === "waypoint" && edit(({ path = [] }) => path.length > 2 && path.splice(handle.index, 1));

  const mates = () => (isOfLayers(handle) ? matesOf(/** @type {Draft} */ (driver.scene), handle.index) : []);

  /** @param {Pair} pixel @param {number[]} layers */
  async function moveTo(pixel, layers, isFirst = false) {
    const [place, level] = await locate(driver, pixel);
    if (!place) return;
    edit((scene) => {
      if (kind === "between" && isFirst) insert(scene);
      if (kind === "level") return level !== null && moveLevel(scene, layers, level);
      if (kind === "lon" || kind === "lat") return moveWall(scene, layers, kind, place, driver.status);
      if (kind === "pole") scene.sounding = { ...scene.sounding, lon: place[0], lat: place[1] };
      else scene.path?.splice(handle.index + Number(kind === "between"), 1, place);
    }, true);
  }

  node.onpointerdown = (event) => {
    if (event.button) return;
    node.setPointerCapture(event.pointerId);
    drag = { from: [event.clientX, event.clientY], at: handle.at, layers: mates(), hasMoved: false };
  };
  node.onpointermove = (event) => {
    if (!drag || !node.hasPointerCapture(event.pointerId)) return;
    const { from, at, layers, hasMoved } = drag;
    const [right, down] = [event.clientX - from[0], event.clientY - from[1]];
    if (!hasMoved && Math.hypot(right, down) <= CLICK_PIXELS) return;
    drag.hasMoved = true;
    moveTo([at[0] + right, at[1] + down], layers, !hasMoved);
  };
  // A click also ends a drag, and a key's click has no count.
  node.onclick = ({ detail }) => kind === "between" && !(detail && drag?.hasMoved) && edit(insert);
  node.ondblclick = remove;
  node.onkeydown = (event) => {
    const [right, down] = ARROWS[event.key] ?? [0, 0];
    if (["Delete", "Backspace"].includes(event.key)) remove();
    else if (!(right || down) || kind === "between") return;
    else if (kind === "level") {
      const move = (/** @type {Draft} */ scene) =>
        moveLevel(scene, mates(), scene.layers[handle.index].at ?? 0, right - down);
      edit(move, true);
    } else {
      const [[x, y], pixels] = [handle.at, event.shiftKey ? 4 * KEY_PIXELS : KEY_PIXELS];
      moveTo([x + right * pixels, y + down * pixels], mates());
    }
    event.preventDefault();
    event.stopPropagation();
  };

  return {
    node: isOfLayers(first) ? node : hideable(kind === "pole" ? "sounding" : "section", node),
    isHeld: () => node.matches(":active"),
    /** @param {Handle} now @param {Draft} scene @param {boolean} isShown */
    update(now, scene, isShown) {
      handle = now;
      node.hidden = !isShown && !node.matches(":active");
      node.style.translate = `${now.at[0]}px ${now.at[1]}px`;
      node.title = text.section.handles[kind](now.text);
      node.ariaLabel = kind === "level" ? text.section.level : node.title;
      if (kind !== "level") return;
      const [low, high] = shownRange(scene);
      node.ariaValueNow = String(altitudeUnit(scene).shown(scene.layers[now.index].at ?? 0));
      Object.assign(node, { ariaValueMin: `${low}`, ariaValueMax: `${high}`, ariaValueText: now.text });
      setText(node, now.text);
    },
  };
}

/** @param {Context} context @returns {Part} */
export function sceneHandles(context) {
  const { canvas, driver, tools } = context;
  const node = hideable("handles", h("div"));
  /** @type {Map<string, ReturnType<typeof handleNode>>} */
  const known = new Map();
  return {
    node,
    update({ scene }) {
      // They may still be those of a layer that has just been removed.
      const handles = driver.status.handles.filter(
        (handle) => !isOfLayers(handle) || scene.layers[handle.index],
      );
      // A tool's clicks must reach the picture.
      node.inert = !!tools.active;
      const gone = new Map(known);
      for (const [n, handle] of handles.entries()) {
        const key = `${handle.kind} ${handle.index}`;
        const part = known.get(key) ?? handleNode(context, handle);
        if (!gone.delete(key)) node.append(part.node);
        known.set(key, part);
        const [[x, y], before] = [handle.at, handles[n - 1]?.at ?? handle.at];
        const hasRoom =
          handle.kind !== "between" || Math.hypot(x - before[0], y - before[1]) > LEG_PIXELS / 2;
        const isInside = x >= 0 && y >= 0 && x <= canvas.clientWidth && y <= canvas.clientHeight;
        part.update(handle, scene, isInside && hasRoom && !(tools.active && handle.kind === "between"));
      }
      for (const [key, part] of gone) {
        if (part.isHeld()) continue;
        if (part.node.matches(":focus")) canvas.focus({ preventScroll: true });
        part.node.remove();
        known.delete(key);
      }
    },
  };
}
