// Handles over the picture that move a level, a wall, a cut, the path, the sounding's pole and a storm's arrow.

/** @import { Draft, Pair, Part } from "../types.js" */
/** @import { Context } from "./page.js" */
import { locate } from "../element/queries.js";
import { text } from "../strings.js";
import { h, hideable, icon, setText } from "./dom.js";
import { ARROWS } from "./gestures.js";
import { isOfLayers, MOVES, matesOf, moveLevel, shownRange } from "./handle-moves.js";
import { altitudeUnit } from "./units.js";

/**
 * As src/engine/handles.rs gives it.
 * @typedef {{ kind: string, index: number, at: Pair, place: Pair, text: string }} Handle
 */

const KEY_PIXELS = 8;
/** A press that moves no further is a click. */
const CLICK_PIXELS = 3;
/** With less room between two waypoints, there is no handle to add one. */
const LEG_PIXELS = 70;
/** The names in `hide` of the handles that are not those of layers. @type {Record<string, string>} */
const OWNERS = { pole: "sounding", storm: "storms", motion: "storms" };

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
  /** While a pointer holds it. @type {{ from: Pair, start: ReturnType<typeof grasp>, hasMoved: boolean } | undefined} */
  let drag;

  const insert = (/** @type {Draft} */ scene) => scene.path?.splice(handle.index + 1, 0, handle.place);
  const remove = () =>
    kind === "waypoint" && edit(({ path = [] }) => path.length > 2 && path.splice(handle.index, 1));

  /** How things stand when a move begins. */
  function grasp() {
    const from = /** @type {Draft} */ (driver.scene);
    return { handle, from, layers: matesOf(from, handle) };
  }

  /** @param {Pair} by In pixels. @param {ReturnType<typeof grasp>} start */
  async function moveBy([right, down], start) {
    const [place, level] = await locate(driver, [start.handle.at[0] + right, start.handle.at[1] + down]);
    if (!place) return;
    edit((scene) => {
      if (kind !== "level") MOVES[kind](scene, { ...start, place, status: driver.status });
      else if (level !== null) moveLevel(scene, start.layers, level);
    }, true);
  }

  node.onpointerdown = (event) => {
    if (event.button) return;
    node.setPointerCapture(event.pointerId);
    drag = { from: [event.clientX, event.clientY], start: grasp(), hasMoved: false };
  };
  node.onpointermove = (event) => {
    if (!drag || !node.hasPointerCapture(event.pointerId)) return;
    const { from, start, hasMoved } = drag;
    const [right, down] = [event.clientX - from[0], event.clientY - from[1]];
    if (!hasMoved && Math.hypot(right, down) <= CLICK_PIXELS) return;
    drag.hasMoved = true;
    moveBy([right, down], start);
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
        moveLevel(scene, grasp().layers, scene.layers[handle.index].at ?? 0, right - down);
      edit(move, true);
    } else {
      const pixels = event.shiftKey ? 4 * KEY_PIXELS : KEY_PIXELS;
      moveBy([right * pixels, down * pixels], grasp());
    }
    event.preventDefault();
    event.stopPropagation();
  };

  return {
    node: isOfLayers(first) ? node : hideable(OWNERS[kind] ?? "section", node),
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
        const [[x, y], before] = [handle.at, handles[handle.kind === "path" ? 0 : n - 1]?.at ?? handle.at];
        const hasRoom =
          !["between", "path"].includes(handle.kind) ||
          Math.hypot(x - before[0], y - before[1]) > LEG_PIXELS / 2;
        // They are in the first of several panels.
        const [width, height] = driver.status.panels[0]?.size ?? [canvas.clientWidth, canvas.clientHeight];
        const isInside = x >= 0 && y >= 0 && x <= width && y <= height;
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
