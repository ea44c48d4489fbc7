// What keeps a part of a layer from showing: its levels, its own values, or another field's.

/** @import { Card, Control } from "./card.js" */
import { text } from "../../strings.js";
import { isSection } from "../describe.js";
import { bound } from "../fields.js";
import { span, UNBOUNDED } from "../sliders.js";
import { setClip } from "./cuts.js";
import { chosenVariable, variableChoice, variableOptions } from "./variables.js";

/** @param {Card} card @returns {Control[]} */
export const limitControls = ({ assign, change }) => [
  bound(
    span(text.levels, (level, isDragged) => change((layer) => setClip(layer, { level }), isDragged)),
    ({ layer, scene: { vertical }, variable, altitude }) => {
      const isFlat = variable?.surface || (isSection(layer) && layer.axis === "level");
      const whole = vertical.range;
      return whole && !isFlat && { value: layer.clip?.level, whole, limits: whole, unit: altitude };
    },
  ),
  bound(
    span(text.filter, (filter, isDragged) => assign({ filter }, isDragged)),
    ({ layer, unit, histogram }) =>
      ["volume", "slice", "contours"].includes(layer.type) && {
        value: layer.filter,
        whole: UNBOUNDED,
        unit,
        histogram: histogram(),
      },
  ),
  bound(
    variableChoice(text.where, (variable) =>
      assign({ where: variable ? { variable, range: UNBOUNDED } : undefined }),
    ),
    ({ layer, manifest, where }) =>
      !isSection(layer) &&
      chosenVariable(
        [["", text.everywhere], ...variableOptions(manifest)],
        where?.variable ?? layer.where?.variable,
      ),
  ),
  bound(
    span(text.whereRange, (range = UNBOUNDED, isDragged) =>
      change(({ where }) => where && Object.assign(where, { range }), isDragged),
    ),
    ({ layer, where, histogram }) => {
      if (!(where && layer.where) || isSection(layer)) return null;
      const { variable, range } = layer.where;
      const plain = { statistic: undefined, threshold: undefined, minus: undefined, tropopause: undefined };
      return {
        value: range,
        whole: UNBOUNDED,
        unit: where.unit,
        histogram: histogram({ variable, ...plain }),
      };
    },
  ),
];
