// Steps through a story: by its buttons, or as the host's page scrolls.

/** @import { Part } from "../../types.js" */
/** @import { Context } from "../page.js" */
import { showStep } from "../../element/story.js";
import { text } from "../../strings.js";
import { button, h, hideable, setText, withKeys } from "../dom.js";

/** @param {Context} context @returns {Part} */
export function storyBar({ host, driver, say, signal }) {
  /** @param {number} step */
  const goTo = (step) =>
    driver.scene.story?.[step] && showStep(driver, step, "user").catch(({ message }) => say(message));
  const stepper = (/** @type {"earlier" | "later"} */ name, /** @type {number} */ by) =>
    button(name, text.story[name], () => goTo((driver.scene.step ?? -1) + by));
  const [back, on, count] = [stepper("earlier", -1), stepper("later", 1), h("b", { role: "status" })];
  const properties = { className: "desk surface", role: "group", ariaLabel: text.story.name };
  const node = hideable("story", h("div", properties, withKeys(back, "J"), count, withKeys(on, "K")));

  /** The host's elements that stand for the steps. @type {Element[]} */
  let passages = [];
  // Its step shows while one of those crosses the middle of the window.
  const middle = new IntersectionObserver(
    (entries) => {
      const step = passages.findIndex((it) => entries.some((own) => own.target === it && own.isIntersecting));
      if (step !== driver.scene.step) goTo(step);
    },
    { rootMargin: "-50% 0px" },
  );
  signal.addEventListener("abort", () => middle.disconnect());
  function followPassages() {
    const name = host.getAttribute("story-class");
    const root = /** @type {ParentNode} */ (host.getRootNode());
    const found = name ? [...root.querySelectorAll(`.${CSS.escape(name)}`)] : [];
    if (found.length === passages.length && found.every((it, n) => it === passages[n])) return;
    passages = found;
    middle.disconnect();
    for (const passage of passages) middle.observe(passage);
  }

  return {
    node,
    update({ scene: { story = [], step = -1 } }) {
      node.hidden = !story.length;
      setText(count, `${step + 1}/${story.length}`);
      [back.ariaDisabled, on.ariaDisabled] = [String(step <= 0), String(step + 1 >= story.length)];
      followPassages();
    },
  };
}
