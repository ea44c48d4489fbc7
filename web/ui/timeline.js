// Time along the bottom.

/** @import { Driver } from "../driver.js" */
/** @import { Part } from "../types.js" */
/** @import { Edit } from "./layer.js" */
import { text } from "../strings.js";
import { button, h, icon, listOf } from "./dom.js";
import { shortDay, utc } from "./format.js";

const LEAST_FRAME_MS = 450;
const MOST_TICKS = 61;

/** @param {Driver} driver @param {Edit} edit @returns {Part} */
export function timeline(driver, edit) {
  /** @type {string[]} */
  let times = [];
  /** Stands for one run of the loop. @type {object | undefined} */
  let playing;

  /** As in Rust: that time, else the next, else the last. */
  const indexOf = (time = "") => Math.min(times.length - 1, times.filter((other) => other < time).length);
  const goTo = (/** @type {number} */ index, isDragged = false) =>
    edit((scene) => (scene.time = times.at(index % times.length)), isDragged);
  const step = (/** @type {number} */ by) => goTo(indexOf(driver.scene.time) + by);

  /** @param {boolean} isOn */
  async function play(isOn) {
    const run = isOn ? {} : undefined;
    playing = run;
    player.replaceChildren(icon(isOn ? "pause" : "play"));
    player.ariaLabel = player.title = isOn ? text.pause : text.play;
    while (run && playing === run && driver.isOpen) {
      const { status, shown, scene, hurried } = driver;
      if (status.error) return play(false);
      // No time is skipped, so the loop also waits while the viewer is out of sight.
      const isShown = shown?.time === times[indexOf(scene.time)] && (hurried || status.state === "settled");
      if (isShown) step(1);
      await new Promise((resume) => setTimeout(resume, isShown ? LEAST_FRAME_MS : LEAST_FRAME_MS / 10));
    }
  }

  const stepper = (/** @type {"earlier" | "later"} */ name, /** @type {number} */ by) =>
    button(name, text[name], () => {
      play(false);
      step(by);
    });
  const player = button("play", text.play, () => play(!playing));
  player.classList.add("player");
  const range = h("input", { type: "range", min: "0", ariaLabel: text.time });
  range.oninput = () => {
    play(false);
    goTo(range.valueAsNumber, true);
  };
  const ticks = h("div", "times");
  const setTicks = listOf(ticks, (/** @type {string} */ caption) => h("span", "", h("span", "", caption)));
  const node = h("div", "timeline surface", stepper("earlier", -1), player, stepper("later", 1));
  node.append(h("div", "track", ticks, range));

  return {
    node,
    update({ scene, manifest }) {
      ({ times } = manifest);
      node.hidden = times.length < 2;
      const index = indexOf(scene.time);
      Object.assign(range, { max: times.length - 1, value: index, ariaValueText: utc(times[index]) });
      const stride = Math.ceil(times.length / Math.max(2, Math.floor(ticks.clientWidth / 52)));
      const ticked = times.length > MOST_TICKS ? [times[0], times[times.length - 1]] : times;
      const isNamed = (/** @type {number} */ n) => ticked !== times || n % stride === 0;
      // A caption gives the date where that is new, else the time of day.
      const caption = (/** @type {string} */ time, /** @type {number} */ n) =>
        ticked[n - stride]?.startsWith(time.slice(0, 10)) ? time.slice(11, 16) : shortDay(time);
      setTicks(ticked.map((time, n) => (isNamed(n) ? caption(time, n) : "")));
    },
  };
}
