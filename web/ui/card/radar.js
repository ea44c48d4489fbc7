// A radar layer's switches between what is derived and what the file has.

/** @import { Card, Control, State } from "./card.js" */
import { text } from "../../strings.js";
import { isPolar, variableIn } from "../describe.js";
import { bound, toggle } from "../fields.js";
import { UNBOUNDED } from "../sliders.js";

const CLEAN = "clean_reflectivity";
/** No echo counts as 0 dBZ. */
const LEAST_ECHO_DBZ = 1;

/** Between two variables that look alike, and so keep the layer's colours. @param {Card} card @param {string} label @param {string} off @param {string} on @returns {Control} */
function swap({ assign }, label, off, on) {
  /** @type {(string | undefined)[]} */
  let names = [];
  return bound(
    toggle(label, (isOn) => assign({ variable: names[Number(isOn)] })),
    ({ manifest, variable }) => {
      names = [off, on].map((name) => variableIn(manifest, name)?.name);
      const isOffered = names.every(Boolean) && names[0] !== names[1] && names.includes(variable?.name);
      return isOffered && { value: variable?.name === names[1] };
    },
  );
}

/** Whether it is another moment than reflectivity, of a radar that has a clean one. @param {State} state */
const canBeMasked = ({ layer, manifest, variable }) =>
  isPolar(variable) &&
  variable?.units !== "dBZ" &&
  layer.type !== "contours" &&
  variableIn(manifest, CLEAN) &&
  (layer.where?.variable ?? CLEAN) === CLEAN;

/** @param {Card} card @returns {Control[]} */
export const radarControls = (card) => [
  swap(card, text.radar.clean, "reflectivity", CLEAN),
  bound(
    toggle(text.radar.clean, (isOn) =>
      card.assign({ where: isOn ? { variable: CLEAN, range: [LEAST_ECHO_DBZ, UNBOUNDED[1]] } : undefined }),
    ),
    (state) => canBeMasked(state) && { value: !!state.layer.where },
  ),
  swap(card, text.radar.dealiased, "radial_velocity", "dealiased_velocity"),
  swap(card, text.radar.relative, "dealiased_velocity", "storm_relative_velocity"),
];
