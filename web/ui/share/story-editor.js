// The panel's part that makes a story of the scenes on show.

/** @import { Draft, Part } from "../../types.js" */
/** @import { Context } from "../page.js" */
import { showStep } from "../../element/story.js";
import { text } from "../../strings.js";
import { button, h, listOf, removeButton } from "../dom.js";

/** @param {Context} context @returns {Part} */
export function storyEditor({ driver, edit, say }) {
  const words = text.story;
  /** @param {number} at @param {number} replaced How many steps give way to it. */
  const keep = (at, replaced) =>
    edit((scene) => {
      const { story = [], step: _, ...own } = scene;
      Object.assign(scene, { story: story.toSpliced(at, replaced, own), step: at });
    });
  /** @param {Draft} scene @param {number} at */
  function remove(scene, at) {
    scene.story?.splice(at, 1);
    const step = scene.step ?? 0;
    scene.step = scene.story?.length ? Math.max(0, step - Number(step >= at)) : undefined;
  }
  const list = h("div", "group");
  const setSteps = listOf(list, (/** @type {string} */ caption, n) => {
    const onclick = () => showStep(driver, n, "user").catch(({ message }) => say(message));
    return h(
      "div",
      "row",
      h("button", { className: "name step", onclick }, `${n + 1}. ${caption}`),
      button("camera", words.replace(`${n + 1}`), () => keep(n, 1)),
      removeButton(words.remove(`${n + 1}`), () => edit((scene) => remove(scene, n))),
    );
  });
  const add = button("add", words.addHint, () => keep((driver.scene.step ?? -1) + 1, 0), words.add);
  return {
    node: h("div", "group", list, h("div", "adders", add)),
    update({ scene: { story = [], step } }) {
      setSteps(story.map(({ caption = "" }) => caption));
      for (const [n, node] of [...list.querySelectorAll(".step")].entries())
        node.ariaCurrent = String(n === step);
    },
  };
}
