// Form controls. Each takes the scene's value only when that changes, and so never undoes typing.

/** @import { Part } from "../types.js" */
/** @import { Unit } from "./units.js" */
import { h, icon, listOf } from "./dom.js";

/** @param {string} label @param {(Node | string)[]} controls */
export const row = (label, ...controls) => h("div", "row", h("span", "name", label), ...controls);

/**
 * Feeds a control from a larger state, and hides it while `select` gives nothing.
 * @template State, T
 * @param {Part<T>} part
 * @param {(state: State) => NoInfer<T> | false | "" | null | undefined} select
 * @returns {Part<State>}
 */
export const bound = ({ node, update }, select) => ({
  node,
  update(state) {
    const selected = select(state);
    node.hidden = !selected;
    if (selected) update(selected);
  },
});

/**
 * Controls one below the other. A function makes them when they are first shown.
 * @template State
 * @param {Part<State>[] | (() => Part<State>[])} parts
 * @returns {Part<State>}
 */
export function group(parts) {
  const node = h("div", "group");
  const place = (/** @type {Part<State>[]} */ all) => {
    node.append(...all.map((part) => part.node));
    return all;
  };
  let made = Array.isArray(parts) ? place(parts) : parts;
  /** @param {State} state */
  function update(state) {
    if (!Array.isArray(made)) made = place(made());
    for (const part of made) part.update(state);
  }
  return { node, update };
}

/**
 * Controls that are folded away. They rest while they are, since some of them fetch data.
 * The panel updates them when one is toggled.
 * @template State
 * @param {string} label
 * @param {Parameters<typeof group<State>>[0]} parts
 * @returns {Part<State>}
 */
export function fold(label, parts, open = false) {
  const content = group(parts);
  const summary = h("summary", "", label, icon("chevron"));
  const node = h("details", { className: "fold", open }, summary, content.node);
  let wasOpen = open;
  /** @param {State} state */
  const update = (state) => {
    // A control that has rested may have another unit than the scene now asks for.
    content.node.hidden = !node.open;
    if (node.open) content.update(state);
    if (node.open && !wasOpen) reveal(node);
    wasOpen = node.open;
  };
  return { node, update };
}

/** Scrolls the panel to a node. `scrollIntoView` would scroll the host's page too. @param {HTMLElement} node */
export function reveal(node) {
  const panel = node.closest(".panel");
  if (!panel?.firstElementChild) return;
  const { top, bottom } = node.getBoundingClientRect();
  const header = panel.firstElementChild.getBoundingClientRect();
  panel.scrollTop += Math.min(
    top - header.bottom,
    Math.max(0, bottom - panel.getBoundingClientRect().bottom),
  );
}

/**
 * @param {HTMLInputElement} node
 * @param {() => boolean} onChange Tells whether it took the value.
 */
function typed(node, onChange) {
  let known = "";
  node.onchange = () => {
    if (onChange()) known = node.value;
    else node.value = known;
  };
  node.onblur = () => (node.value = known);
  return (/** @type {string} */ value) => {
    // A default may arrive between two keys.
    const isTyping = node.value !== known && node.matches(":focus");
    if (value !== known && !isTyping) node.value = value;
    known = value;
  };
}

/**
 * Shows the chosen unit, and takes and gives the own one. `onChange` gets NaN from an empty field.
 * @param {string} label
 * @param {(value: number) => boolean} onChange Tells whether it took the value.
 */
export function numberField(label, onChange) {
  /** @type {Unit | undefined} */
  let unit;
  const node = h("input", { type: "number", step: "any", ariaLabel: label });
  const show = typed(node, () => onChange(unit?.own(node.valueAsNumber) ?? node.valueAsNumber));
  /** @param {number | undefined} own */
  const written = (own) => (own === undefined ? "" : String(unit?.shown(own) ?? own));
  /** @param {number | undefined} value @param {Unit} [shownUnit] @param {number} [standIn] What an empty field means. */
  const update = (value, shownUnit, standIn) => {
    unit = shownUnit;
    show(written(value));
    node.placeholder = written(standIn);
  };
  return { node, update };
}

/**
 * A number that may be left out.
 * @param {string} label
 * @param {(value: number | undefined) => boolean} onChange
 * @returns {Part<{ value?: number, unit: Unit, standIn?: number, hint?: string }>}
 */
export function optionalNumber(label, onChange) {
  const field = numberField(label, (value) => onChange(Number.isNaN(value) ? undefined : value));
  const unitNode = h("span", "unit");
  return {
    node: row(label, field.node, unitNode),
    update({ value, unit, standIn, hint = "" }) {
      field.update(value, unit, standIn);
      field.node.placeholder ||= hint;
      unitNode.textContent = unit.name;
    },
  };
}

/**
 * @param {string} label
 * @param {string} placeholder
 * @param {(value: string) => boolean} onChange
 * @returns {Part<{ value: string, unit: Unit }>}
 */
export function textField(label, placeholder, onChange) {
  const [input, unitNode] = [h("input", { type: "text", ariaLabel: label, placeholder }), h("span", "unit")];
  const show = typed(input, () => onChange(input.value));
  return {
    node: row(label, input, unitNode),
    update({ value, unit }) {
      show(value);
      unitNode.textContent = unit.name;
    },
  };
}

/**
 * A `select`. Each of its options is a value, its caption, and any group's.
 * @param {string} label
 * @param {(value: string) => void} onChange
 * @returns {Part<{ value: unknown, options: string[][] }>}
 */
export function menu(label, onChange) {
  const select = h("select", { ariaLabel: label, onchange: () => onChange(select.value) });
  const setGroups = listOf(select, (/** @type {[string | undefined, string[][]]} */ [label, options]) => {
    const node = label ? h("optgroup", { label }) : new DocumentFragment();
    node.append(...options.map(([value, caption]) => new Option(caption, value)));
    return node;
  });
  return {
    node: select,
    update({ value, options }) {
      const labels = new Set(options.map((option) => option[2]));
      setGroups([...labels].map((label) => [label, options.filter((option) => option[2] === label)]));
      if (select.value !== String(value)) select.value = String(value);
    },
  };
}

/** A menu beside its label. @type {typeof menu} */
export function choice(label, onChange) {
  const { node, update } = menu(label, onChange);
  return { node: row(label, node), update };
}

/** @param {string} label @param {(isOn: boolean) => unknown} onChange @returns {Part<{ value?: boolean }>} */
export function toggle(label, onChange) {
  const box = h("input", { type: "checkbox", role: "switch", onchange: () => onChange(box.checked) });
  return {
    node: h("label", "row", h("span", "name", label), box),
    update: ({ value }) => (box.checked = !!value),
  };
}

/**
 * Buttons side by side, which stay pressed.
 * @template {string} Value
 * @param {string} label
 * @param {[Value, string][]} options Values and their captions.
 * @param {(value: Value) => unknown} onPress
 * @returns {Part<{ pressed: unknown[], offered?: string[] }>}
 */
export function segments(label, options, onPress) {
  const buttons = options.map(([value, caption]) =>
    h("button", { value, onclick: () => onPress(value) }, caption),
  );
  return {
    node: row(label, h("div", { className: "segments", role: "group", ariaLabel: label }, ...buttons)),
    update({ pressed, offered }) {
      for (const button of buttons) {
        button.ariaPressed = String(pressed.includes(button.value));
        button.hidden = offered?.includes(button.value) === false;
      }
    },
  };
}
