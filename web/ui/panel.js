// The collapsible panel: presets, layers, notes, other datasets, units and the view.

/** @import { Driver } from "../element/driver.js" */
/** @import { Draft, Layer, LayerType, Part, Variable, View } from "../types.js" */
/** @import { Context } from "./page.js" */
import { text } from "../strings.js";
import { layerCard } from "./card/card.js";
import { datasetControls } from "./datasets.js";
import { describe, isOfWind, isSection, MOST_LAYERS, manifestOf, variableIn } from "./describe.js";
import { button, h, hideable, icon, withKeys } from "./dom.js";
import { bound, choice, reveal } from "./fields.js";
import { Finder } from "./finder.js";
import { panelRoom } from "./page.js";
import { presets } from "./presets.js";
import { stormControls } from "./radar/storms.js";
import { routeBriefing } from "./route.js";
import { noteControls } from "./share/notes.js";
import { unitControls, viewControls } from "./view.js";

/**
 * A new layer carries on from the one at hand: with its field, and on its section.
 * @param {Driver} driver
 * @param {Draft} scene
 * @param {Layer} layer What is decided.
 * @param {Layer} model
 * @returns {Layer}
 */
function following(driver, scene, layer, model) {
  const dataset = layer.minus ? undefined : (layer.dataset ?? model.dataset);
  const manifest = manifestOf(driver, scene, dataset);
  const { variable: before } = describe(driver, scene, model);
  const canShare = model.axis !== "sweep" || layer.type === "slice";
  const place =
    isSection(layer) && isSection(model) && !before?.surface && canShare
      ? { axis: model.axis, at: model.at }
      : {};
  const usual = (place.axis ?? "level") === "level" ? "geopotential_height" : "potential_temperature";
  const subtracted = manifestOf(driver, scene, layer.minus);
  /** A difference needs the variable in both datasets. @param {Variable} variable */
  const isShared = ({ name, standard_name }) => !layer.minus || variableIn(subtracted, standard_name ?? name);
  const spares = layer.minus ? ["temperature", ...(manifest?.variables.map(({ name }) => name) ?? [])] : [];
  const variable = [layer.type === "contours" && usual, before?.standard_name ?? before?.name, ...spares]
    .map((name) => variableIn(manifest, name || undefined))
    .find((variable) => variable && (isSection(layer) || !variable.surface) && isShared(variable));
  return { ...layer, ...place, dataset, variable: isOfWind(layer) ? undefined : variable?.name };
}

/** @param {Context} context @returns {Part & { add(layer: Layer): void, open(index: number): void, revealOpen(): void }} */
function layerList(context) {
  const { driver, edit } = context;
  /** @type {ReturnType<typeof layerCard>[]} */
  const cards = [];
  const finder = new Finder(context);
  let [openCard, revealed] = [0, 0];
  /** The step by which the open layer has just moved, until its new card has the focus. */
  let moved = 0;
  /** @param {number} index */
  const open = (index) => {
    openCard = index;
    driver.refresh();
  };

  /** @param {Layer} layer */
  const add = (layer) =>
    edit((scene) => {
      const { layers } = scene;
      if (layers.length >= MOST_LAYERS) throw new Error(text.tooManyLayers(MOST_LAYERS));
      open(layers.push(following(driver, scene, layer, layers[openCard] ?? layers.at(-1) ?? layer)) - 1);
    });
  /** @param {number} index */
  const actions = (index) => ({
    toggle: () => open(openCard === index ? -1 : index),
    remove() {
      edit(({ layers }) => layers.splice(index, 1));
      if (openCard >= index) openCard = revealed = openCard === index ? -1 : openCard - 1;
      if (finder.index >= index) finder.index = finder.index === index ? -1 : finder.index - 1;
      adders[0].focus({ preventScroll: true });
    },
    /** @param {number} by */
    move(by) {
      const to = index + by;
      if (!cards[to]) return;
      edit(({ layers }) => layers.splice(to, 0, ...layers.splice(index, 1)));
      if ([index, to].includes(finder.index)) finder.index = finder.index === index ? to : index;
      [openCard, moved] = [to, by];
    },
    finder,
  });

  const types = /** @type {[LayerType, string][]} */ (Object.entries(text.types));
  const adders = types.map(([type, name]) => button("add", text.add(name), () => add({ type }), name));
  const list = h("div");
  return {
    add,
    open,
    revealOpen: () => (revealed = -1),
    node: h("div", "", list, h("div", "adders", ...adders)),
    update(view) {
      const { scene } = view;
      finder.update(view);
      while (cards.length > scene.layers.length) cards.pop()?.node.remove();
      for (const [index, { type }] of scene.layers.entries()) {
        if (cards[index]?.type !== type) {
          const card = layerCard(context, index, type, actions(index));
          if (cards[index]) cards[index].node.replaceWith(card.node);
          else list.append(card.node);
          cards[index] = card;
        }
        cards[index].update(view, index === openCard && !list.closest("details:not([open]), [data-off]"));
      }
      if (revealed !== openCard && cards[openCard]) reveal(cards[openCard].node);
      if (moved) cards[openCard]?.order.focus(moved);
      [revealed, moved] = [openCard, 0];
      const { dataset } = scene.layers[openCard] ?? scene.layers.at(-1) ?? {};
      const hasWind = !!variableIn(manifestOf(driver, scene, dataset), "eastward_wind");
      for (const [n, [type]] of types.entries()) adders[n].hidden = isOfWind({ type }) && !hasWind;
    },
  };
}

/** @param {Context} context @returns {Part} */
export function panel(context) {
  const { host, driver } = context;
  const layers = layerList(context);
  /** @type {Part} */
  const members = bound(
    choice(text.member, (member) => context.edit((scene) => (scene.member = Number(member)))),
    ({ scene, manifest: { members } }) =>
      members.length > 1 && {
        value: scene.member,
        options: members.map((number, n) => [`${n}`, `${number}`]),
      },
  );
  members.node.classList.add("members");
  const parts = Object.entries({
    presets: presets(context, layers.open),
    storms: stormControls(context),
    members,
    layers,
    route: routeBriefing(context),
    notes: noteControls(context),
    datasets: datasetControls(context, layers.add),
    units: unitControls(context),
    view: viewControls(context),
  });
  const content = [icon("layers"), h("span", "", text.layers), icon("chevron")];
  const summary = withKeys(h("summary", { ariaLabel: text.layers }, ...content), "L");
  const sections = parts.map(([name, { node }]) => hideable(name, node));
  const properties = { className: "panel surface", open: panelRoom(host.clientWidth) > 0 };
  const node = hideable("panel", h("details", properties, summary, h("div", "content", ...sections)));

  /** @type {View | undefined} */
  let last;
  /** @param {View} view */
  function update(view) {
    // Controls are of the scene that is being edited, not of the one that is still shown.
    if (!(driver.manifest && driver.scene.layers)) return;
    last = view;
    for (const [, part] of parts) part.update(view);
  }
  // The driver's next update waits for the GPU. Until then a second click would land on stale controls.
  const catchUp = () => {
    const { scene } = driver;
    if (last && scene.layers) update({ ...last, scene: /** @type {Draft} */ (scene) });
  };
  node.addEventListener(
    "click",
    (event) => event.composedPath().some((at) => at instanceof HTMLButtonElement) && catchUp(),
  );
  node.addEventListener("change", catchUp);
  // A small sheet would else open on the presets alone.
  summary.addEventListener("click", () => node.open || layers.revealOpen());
  // Also of the folds within it.
  for (const listener of [catchUp, driver.refresh])
    node.addEventListener("toggle", listener, { capture: true });
  return { node, update };
}
