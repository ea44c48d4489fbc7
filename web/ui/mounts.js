// The parts that the page mounts in its slots, in the order in which they stand.

/** @import { Part } from "../types.js" */
/** @import { Context } from "./page.js" */
import { credit, stepCount } from "./credit.js";
import { localNote, openButton } from "./opener.js";
import { sceneHandles } from "./section-handles.js";
import { sectionTool, soundingTool } from "./section-tools.js";

/** @param {Context} context */
const sectionPanel = (context) =>
  context.lazy.add(
    context,
    () => context.driver.shown?.section_edition,
    async () => (await import("./section.js")).sectionPanel,
  );

/** @param {Context} context */
const soundingPanel = (context) =>
  context.lazy.add(
    context,
    ({ scene }) => scene.sounding,
    async () => (await import("./sounding/panel.js")).soundingPanel,
  );

/** Only the page of `skybrick view` has the attribute. @param {Context} context */
const sourcePicker = (context) =>
  context.lazy.add(
    context,
    () => context.host.hasAttribute("data-sources"),
    async () => (await import("./picker.js")).picker,
  );

/**
 * `tools` is the toolbar, `dock` lies below the picture, `handles` over it, and `head` under the title.
 * @type {["tools" | "dock" | "handles" | "head", (context: Context) => Part][]}
 */
export const MOUNTS = [
  // The toolbar
  ["tools", sectionTool],
  ["tools", soundingTool],
  ["tools", openButton],
  // Over the picture
  ["handles", sceneHandles],
  // The dock
  ["dock", sectionPanel],
  ["dock", soundingPanel],
  // Under the title
  ["head", stepCount],
  ["head", credit],
  ["head", localNote],
  ["head", sourcePicker],
];
