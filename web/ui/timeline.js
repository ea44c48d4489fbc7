// Time along the bottom.

/** @import { Part } from "../types.js" */
/** @import { Context } from "./page.js" */
import { pause } from "../promises.js";
import { text } from "../strings.js";
import { NEWEST_REPEAT } from "./describe.js";
import { button, h, icon, listOf, setText, withKeys } from "./dom.js";
import { joined, leadTime, shortDay, utc } from "./format.js";
import { Pace } from "./pace.js";

const LEAST_FRAME_MS = 450;
const POLL_MS = 15;
const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const PLAY_KEYS = "P Space";
const MOST_TICKS = 61;

/** @param {Context} context @returns {Part} */
export function timeline({ driver, edit, isPosing }) {
  const words = text;
  /** @type {string[]} */
  let times = [];
  /** Stands for one run of the loop. @type {Pace | undefined} */
  let playing;

  /** As in Rust: that time, else the next, else the last. */
  const indexOf = (time = "") => Math.min(times.length - 1, times.filter((other) => other < time).length);
  const timeAt = (/** @type {number} */ index) => times.at(index % times.length);

  /** The time and the scan that come one step before or after the scene's. @param {number} by */
  function stepped(by) {
    const [{ time, repeat = 0 }, { shown }] = [driver.scene, driver];
    const [index, scans] = [indexOf(time), shown?.scans ?? 0];
    const count = shown?.time === times[index] ? scans || 1 : 1;
    const scan = Math.min(repeat, count - 1) + by;
    if (scan < 0 || scan >= count)
      return { time: timeAt(index + by), repeat: by < 0 && scans ? NEWEST_REPEAT : 0 };
    // From the last, it goes on to each that the radar adds.
    return { time: times[index], repeat: scan === count - 1 ? NEWEST_REPEAT : scan };
  }

  /** @param {boolean} isOn */
  async function play(isOn) {
    const run = isOn ? new Pace() : undefined;
    const first = indexOf(driver.scene.time);
    playing = run;
    driver.setLoop(run?.coarser);
    player.replaceChildren(icon(isOn ? "pause" : "play"));
    player.ariaLabel = isOn ? words.pause : words.play;
    withKeys(player, PLAY_KEYS);
    while (run && playing === run && driver.isOpen) {
      const { status, shown, scene, hurried } = driver;
      // It goes on by itself once the network is back.
      if (status.error && status.error.code !== "fetch_failed") return play(false);
      // No time is skipped, so the loop also waits while the viewer is out of sight.
      const isShown = shown?.time === times[indexOf(scene.time)] && (hurried || status.state === "settled");
      const mayStep = isShown && !isPosing();
      const [next, start] = [stepped(1), performance.now()];
      if (mayStep && next.time === times[first] && !next.repeat) run.noteRound();
      driver.setLoop(run.coarser);
      // The loop's steps are not the user's to undo.
      if (mayStep) driver.scene = { ...scene, ...next };
      await pause(mayStep ? LEAST_FRAME_MS / Number(speed.value) : POLL_MS);
      if (!isShown && status.pending) run.noteWait(performance.now() - start);
    }
  }

  const stepper = (/** @type {"earlier" | "later"} */ name, /** @type {number} */ by) =>
    button(name, text[name], () => {
      play(false);
      edit((scene) => Object.assign(scene, stepped(by)));
    });
  const player = withKeys(
    button("play", text.play, () => play(!playing)),
    PLAY_KEYS,
  );
  player.classList.add("player");
  const range = h("input", { type: "range", min: "0", ariaLabel: text.time });
  range.oninput = () => {
    play(false);
    edit((scene) => (scene.time = timeAt(range.valueAsNumber)), true);
  };
  const ticks = h("div", "times");
  const setTicks = listOf(ticks, (/** @type {string} */ caption) => h("span", "", h("span", "", caption)));
  const speeds = SPEEDS.map((factor) => new Option(`${factor}×`, `${factor}`, false, factor === 1));
  const speed = h("select", { ariaLabel: text.playSpeed, title: text.playSpeed }, ...speeds);
  const lead = h("b", "lead");
  const buttons = [withKeys(stepper("earlier", -1), ","), player, withKeys(stepper("later", 1), ".")];
  const node = h("div", "timeline surface", ...buttons, h("div", "track", ticks, range), lead, speed);

  return {
    node,
    update({ scene, manifest, shown }) {
      ({ times } = manifest);
      const { scans } = shown;
      node.hidden = Math.max(times.length, scans) < 2;
      const index = indexOf(scene.time ?? shown.time ?? "");
      const scan = scans > 1 ? `${Math.min((shown.scene.repeat ?? 0) + 1, scans)}/${scans}` : "";
      setText(lead, shown.run && shown.time ? leadTime(shown.run, shown.time) : scan);
      lead.title = scan ? text.radar.scan : text.leadTime;
      const ariaValueText = joined(utc(times[index]), shown.run && leadTime(shown.run, times[index]));
      Object.assign(range, { max: times.length - 1, value: index, ariaValueText });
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
