// The buttons that the panels of one place share.

/** @import { Part } from "../../types.js" */
/** @import { Context } from "../page.js" */
import { text } from "../../strings.js";
import { button, h } from "../dom.js";

const ICONS = {
  all_times: "M8 2a6 6 0 1 0 .01 0M8 4.5V8l2.5 1.5",
  all_members: "M2 8C7 8 8 3 14 3M2 8h12M2 8c5 0 6 5 12 5",
};

/** @param {Context} context @returns {Part} */
export function switches({ edit }) {
  const keys = /** @type {const} */ (["all_times", "all_members"]);
  const buttons = keys.map((key) =>
    button(ICONS[key], text.series[key], () =>
      edit(({ sounding }) => sounding && Object.assign(sounding, { [key]: !sounding[key] })),
    ),
  );
  return {
    node: h("div", "controls", ...buttons),
    update({ scene, manifest }) {
      for (const [n, count] of [manifest.times.length, manifest.members.length].entries()) {
        const isOn = !!scene.sounding?.[keys[n]];
        Object.assign(buttons[n], { ariaPressed: String(isOn), hidden: count < 2 && !isOn });
      }
    },
  };
}
