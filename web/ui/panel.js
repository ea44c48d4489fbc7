// The collapsible panel: the layers, and the view.

/** @import { Driver } from "../driver.js" */
/** @import { Axis, LayerType, Pair, Part } from "../types.js" */
/** @import { Edit } from "./layer.js" */
import { text } from "../strings.js";
import { button, h, icon } from "./dom.js";
import { choice, slider } from "./fields.js";
import { LEVEL_UNITS } from "./format.js";
import { layerCard } from "./layer.js";

const MOST_LAYERS = 8;
/** Of the sliders for bottom and top. @type {Record<Axis, Pair[]>} */
const LEVEL_LIMITS = {
  pressure: [
    [1100, 100],
    [900, 1],
  ],
  height: [
    [0, 15_000],
    [500, 25_000],
  ],
};

/** @param {Edit} edit @returns {Part} */
function viewControls(edit) {
  const ends = [text.bottom, text.top].map((label, end) =>
    slider(label, (level, isDragged) =>
      edit(({ vertical }) => {
        const [bottom, top] = vertical.range?.with(end, level) ?? [];
        const isUpright = vertical.axis === "pressure" ? bottom > top && top > 0 : bottom < top;
        if (isUpright) vertical.range = [bottom, top];
        else throw new Error(text.topBelowBottom);
      }, isDragged),
    ),
  );
  const exaggeration = slider(text.exaggeration, (factor, isDragged) =>
    edit(({ vertical }) => (vertical.exaggeration = factor), isDragged),
  );
  const summary = h("summary", "", text.view, icon("chevron"));
  const node = h("details", "view", summary, h("div", "body", ends[1].node, ends[0].node, exaggeration.node));
  node.ontoggle = () => node.open && node.scrollIntoView({ block: "nearest" });
  return {
    node,
    update({ scene }) {
      const { axis = "pressure", range, exaggeration: factor } = scene.vertical;
      for (const [end, { update }] of ends.entries()) {
        const limits = LEVEL_LIMITS[axis][end];
        update({ value: range?.[end], limits, unit: LEVEL_UNITS[axis], log: axis === "pressure" });
      }
      exaggeration.update({ value: factor, limits: [1, 1000], unit: "×", log: true });
    },
  };
}

/** @param {Driver} driver @param {Edit} edit @param {boolean} open @returns {Part} */
export function panel(driver, edit, open) {
  /** @type {ReturnType<typeof layerCard>[]} */
  const cards = [];
  let openCard = 0;

  /** @param {LayerType} type */
  const add = (type) =>
    edit(({ layers }) => {
      const { variable, dataset } = layers[openCard] ?? layers.at(-1) ?? {};
      openCard = layers.push({ type, variable, dataset }) - 1;
    });
  /** @param {number} index */
  const actions = (index) => ({
    toggle() {
      openCard = openCard === index ? -1 : index;
      driver.refresh();
    },
    remove() {
      edit(({ layers }) => layers.splice(index, 1));
      if (openCard >= index) openCard = openCard === index ? -1 : openCard - 1;
      summary.focus();
    },
  });

  const types = /** @type {[LayerType, string][]} */ (Object.entries(text.types));
  const adders = types.map(([type, name]) => button("add", text.add(name), () => add(type), name));
  const members = choice(text.member, (member) => edit((scene) => (scene.member = Number(member))));
  const [list, view] = [h("div"), viewControls(edit)];
  const summary = h("summary", "", icon("layers"), h("span", "", text.layers), icon("chevron"));
  summary.ariaLabel = text.layers;
  members.node.classList.add("members");
  const content = h("div", "content", members.node, list, h("div", "adders", ...adders), view.node);

  return {
    node: h("details", { className: "panel surface", open }, summary, content),
    update(state) {
      const { scene, manifest } = state;
      while (cards.length > scene.layers.length) cards.pop()?.node.remove();
      for (const [index, { type }] of scene.layers.entries()) {
        if (cards[index]?.type !== type) {
          const card = layerCard(driver, edit, index, type, actions(index));
          if (cards[index]) cards[index].node.replaceWith(card.node);
          else list.append(card.node);
          cards[index] = card;
        }
        cards[index].update(state, index === openCard);
      }
      for (const adder of adders) adder.disabled = cards.length >= MOST_LAYERS;
      members.node.hidden = manifest.members.length < 2;
      members.update({
        value: scene.member,
        options: manifest.members.map((number, n) => [`${n}`, `${number}`]),
      });
      view.update(state);
    },
  };
}
