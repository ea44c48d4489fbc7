// The panel's part for explaining a scene: its caption, its notes and its story.

/** @import { Note, Pair, Part, View } from "../../types.js" */
/** @import { Context } from "../page.js" */
import { locate, pickAt } from "../../element/queries.js";
import { text } from "../../strings.js";
import { button, h, hexOf, icon, removeButton } from "../dom.js";
import { bound, fold, textField } from "../fields.js";
import { roundTo } from "../format.js";
import { unit } from "../units.js";
import { storyEditor } from "./story-editor.js";

/** @type {Record<Note["type"], string>} */
const ICONS = {
  text: "M3.5 3.5h9M8 3.5v9",
  arrow: "M3 13 13 3M7.5 3H13v5.5",
  line: "m2 12 4-7 4 5 4-7",
  outline: "M8 3.5a6 4.5 0 1 0 .01 0",
  cold_front: "M1 11h14M2.5 11 5 6l2.5 5M8.5 11 11 6l2.5 5",
  warm_front: "M1 11h14M2.5 11a2.5 3.5 0 0 1 5 0M8.5 11a2.5 3.5 0 0 1 5 0",
  occluded_front: "M1 11h14M2.5 11 5 6l2.5 5M8.5 11a2.5 3.5 0 0 1 5 0",
  stationary_front: "M1 8h14M2.5 8 5 3l2.5 5M8.5 8a2.5 3.5 0 0 0 5 0",
};
const [MOST_NOTE_LETTERS, MOST_CAPTION_LETTERS] = [120, 600];

/** @param {Note["type"]} type */
const isFront = (type) => type.endsWith("front");

/** On the layer under a pixel, or else on the map. @param {Context["driver"]} driver @param {Pair} pixel @param {boolean} isOnMap */
async function pointAt(driver, pixel, isOnMap) {
  const hit = isOnMap || driver.scene.camera?.chart ? null : await pickAt(driver, ...pixel);
  const level = hit?.pressure_hpa ?? hit?.height_m;
  if (!hit || level === undefined) return (await locate(driver, pixel))[0];
  return [roundTo(hit.lon, 1e-4), roundTo(hit.lat, 1e-4), Number(level.toPrecision(4))];
}

/** @param {Context} context @param {Note["type"]} type @param {() => void} onPlaced Of a text. */
function noteTool({ driver, edit, say, tools }, type, onPlaced) {
  let isBegun = false;
  /** Taps are answered in their order. */
  let taps = /** @type {Promise<unknown>} */ (Promise.resolve());
  /** @param {() => unknown} work */
  const inTurn = (work) => {
    taps = taps.then(work).then(undefined, ({ message }) => driver.isOpen && say(message));
  };
  /** @param {Pair} pixel */
  async function addPoint(pixel) {
    const point = await pointAt(driver, pixel, isFront(type) || type === "outline");
    if (!point) return;
    const own = type === "text" ? { text: text.notes.types.text } : {};
    isBegun = edit((scene) => {
      const last = isBegun && scene.notes?.at(-1);
      if (last && last.type === type) last.points.push(point);
      else scene.notes = [...(scene.notes ?? []), { type, points: [point], ...own }];
    });
    if (type !== "text") return;
    tools.stop();
    if (isBegun) onPlaced();
  }
  const dropStub = () =>
    isBegun &&
    type !== "text" &&
    driver.scene.notes?.at(-1)?.points.length === 1 &&
    edit(({ notes }) => notes?.pop());
  return tools.add({
    name: "notes",
    icon: ICONS[type],
    label: text.notes.types[type],
    hint: type === "text" ? text.notes.placeHint : text.notes.drawHint,
    onStart: () => inTurn(() => (isBegun = false)),
    onTap: (pixel) => inTurn(() => addPoint(pixel)),
    onStop: () => inTurn(dropStub),
  });
}

/** @param {Context} context @param {number} index @param {Note["type"]} type @returns {Part<Note> & { field: HTMLInputElement | null }} */
function noteRow({ edit }, index, type) {
  const name = `${text.notes.types[type]} ${index + 1}`;
  /** @param {Partial<Note>} members */
  const assign = (members, isDragged = false) =>
    edit(({ notes }) => Object.assign(notes?.[index] ?? {}, members), isDragged);
  const words = textField(name, "", (typed) => assign({ text: typed || undefined }));
  const field = words.node.querySelector("input");
  if (field) field.maxLength = MOST_NOTE_LETTERS;
  const color = h("input", { type: "color", ariaLabel: text.notes.color(name) });
  color.oninput = () => assign({ color: color.value }, true);
  const flip = button("M3 5h10l-3-3M13 11H3l3 3", text.notes.flip(name), () =>
    edit(({ notes }) => notes?.[index].points.reverse()),
  );
  const remove = removeButton(text.notes.remove(name), () => edit(({ notes }) => notes?.splice(index, 1)));
  return {
    field,
    node: h("div", "row note-row", icon(ICONS[type]), field ?? "", isFront(type) ? flip : color, remove),
    update(note) {
      words.update({ value: note.text ?? "", unit: unit("") });
      color.value = note.color ?? hexOf(getComputedStyle(color).color) ?? "#000000";
    },
  };
}

/** @param {Context} context @returns {Part} */
function noteList(context) {
  /** @type {(ReturnType<typeof noteRow> & { type: string })[]} */
  const rows = [];
  let isNew = false;
  const types = /** @type {Note["type"][]} */ (Object.keys(ICONS));
  const buttons = types.map((type) => noteTool(context, type, () => (isNew = true)));
  const list = h("div", "group");
  return {
    node: h("div", "group", h("div", "note-tools", ...buttons), list),
    update({ scene: { notes = [] } }) {
      const kept = rows.findIndex(({ type }, n) => type !== notes[n]?.type);
      for (const { node } of rows.splice(kept < 0 ? rows.length : kept)) node.remove();
      for (const [n, note] of notes.entries()) {
        rows[n] ??= { ...noteRow(context, n, note.type), type: note.type };
        if (!rows[n].node.isConnected) list.append(rows[n].node);
        rows[n].update(note);
      }
      if (isNew) rows.at(-1)?.field?.focus({ preventScroll: true });
      if (isNew) rows.at(-1)?.field?.select();
      isNew = false;
    },
  };
}

/** @param {Context} context @returns {Part} */
export function noteControls(context) {
  /** @returns {Part[]} */
  function parts() {
    const caption = textField(text.notes.caption, "", (typed) =>
      context.edit((scene) => (scene.caption = typed || undefined)),
    );
    caption.node.classList.add("note-row");
    caption.node.querySelector("input")?.setAttribute("maxlength", `${MOST_CAPTION_LETTERS}`);
    const select = (/** @type {View} */ { scene }) => ({ value: scene.caption ?? "", unit: unit("") });
    return [noteList(context), bound(caption, select), storyEditor(context)];
  }
  return fold(text.notes.name, parts);
}
