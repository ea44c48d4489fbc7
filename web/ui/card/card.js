// One layer's card in the panel: common controls first, the rest folded away.

/** @import { Draft, Layer, LayerStatus, LayerType, Part, View } from "../../types.js" */
/** @import { Description } from "../describe.js" */
/** @import { Finder } from "../finder.js" */
/** @import { Context } from "../page.js" */
import { text } from "../../strings.js";
import { describe, isOfWind, isSection, sourceOf } from "../describe.js";
import { button, h, icon, listOf, removeButton, setText, withKeys } from "../dom.js";
import { fold, group } from "../fields.js";
import { joined, sentence } from "../format.js";
import { placesOf } from "../places.js";
import { swatch } from "../swatch.js";
import { cutControls, isCuttable } from "./cuts.js";
import { extremeControl } from "./extreme.js";
import { faceSection } from "./facing.js";
import { limitControls } from "./limits.js";
import { LOOKS } from "./looks.js";
import { orderControl, panelChoice } from "./order.js";
import { radarControls } from "./radar.js";
import { sourceControls, tropopause } from "./source.js";

/**
 * What a card's controls are made from.
 * @typedef {Context & {
 *   change(change: (layer: Layer, scene: Draft) => unknown, isDragged?: boolean): boolean,
 *   assign(members: Partial<Layer>, isDragged?: boolean): boolean,
 * }} Card
 */
/**
 * What they show. `status` is missing while the picture still shows another field.
 * @typedef {Description & {
 *   layer: Layer,
 *   scene: Draft,
 *   status?: LayerStatus,
 *   histogram(other?: Partial<Layer>): import("../../types.js").Histogram | null,
 * }} State
 */
/** @typedef {Part<State>} Control */

/**
 * @param {Context} context
 * @param {number} index
 * @param {LayerType} type
 * @param {{ toggle(): void, remove(): void, move(by: number): void, finder: Finder }} actions
 */
export function layerCard(context, index, type, { toggle, remove, move, finder }) {
  const { driver, edit } = context;
  /** @type {Card} */
  const card = {
    ...context,
    change: (change, isDragged) =>
      edit((scene) => {
        const layer = scene.layers[index];
        const { axis } = layer;
        change(layer, scene);
        if (layer.axis !== axis) faceSection(scene.camera, layer.axis);
      }, isDragged),
    assign: (members, isDragged) => card.change((layer) => Object.assign(layer, members), isDragged),
  };

  const [sample, name, detail, problem] = [h("span"), h("b"), h("small"), h("p", "problem")];
  const setSample = listOf(sample, swatch);
  const opener = h(
    "button",
    { className: "card-title", onclick: toggle },
    sample,
    h("span", "", name, detail),
  );
  const eye = button("eye", text.show, () => card.change((layer) => (layer.hidden = !layer.hidden)));
  const setEye = listOf(eye, icon);
  const header = h("div", "header", opener, withKeys(eye, `${index + 1}`), removeButton(text.remove, remove));

  const { common, rare } = LOOKS[type](card);
  const more = () => [
    ...rare,
    tropopause(card),
    ...(isCuttable({ type }) ? [panelChoice(card)] : []),
    ...(type === "trajectories" ? [] : limitControls(card)),
    ...(isCuttable({ type }) ? [cutControls(card, placesOf(driver.shown))] : []),
  ];
  const folded = fold(text.more, more);
  const order = orderControl(index, move);
  const body = group(() => [
    ...sourceControls(card),
    ...radarControls(card),
    ...common,
    order,
    ...(type === "trajectories" ? [] : [extremeControl(card, index, finder)]),
    folded,
  ]);
  body.node.classList.add("body");

  return {
    type,
    order,
    node: h("section", "card", header, problem, body.node),
    /** @param {View} view @param {boolean} isOpen */
    update({ scene, shown }, isOpen) {
      const layer = scene.layers[index];
      const source = sourceOf(layer);
      const status = [shown.layers[index]].find(
        (status) => status && JSON.stringify(sourceOf(status.layer)) === JSON.stringify(source),
      );
      const described = describe(driver, scene, layer);
      setText(name, described.name);
      setText(
        detail,
        joined(
          text.types[type] !== described.name && text.types[type],
          described.position,
          layer.dataset && described.manifest?.title,
        ),
      );
      setText(problem, sentence(status?.problem?.message ?? ""));
      setSample([{ type, color: layer.color, color_by: layer.color_by, palette: layer.palette }]);
      eye.ariaPressed = String(!layer.hidden);
      setEye([layer.hidden ? "hiddenEye" : "eye"]);
      opener.ariaExpanded = String(isOpen);
      body.node.hidden = !isOpen;
      if (!isOpen) return;
      const histogram = (other = {}) => driver.histogram({ ...source, ...other }) ?? null;
      body.update({ ...described, layer, scene, status, histogram });
      // A wind on a level has nothing more.
      folded.node.hidden = isOfWind(layer) && isSection(layer) && (layer.axis ?? "level") === "level";
    },
  };
}
