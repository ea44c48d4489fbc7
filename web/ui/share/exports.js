// The part of the Share dialog that saves files: the picture, a loop and a turntable.

/** @import { Part } from "../../types.js" */
/** @import { Context } from "../page.js" */
import { text } from "../../strings.js";
import { button, h, hideable } from "../dom.js";
import { download } from "../download.js";
import { row } from "../fields.js";
import { savePng } from "../toolbar.js";
import { record } from "./recorder.js";

/** @param {Context} context @returns {Part} */
export function exportControls(context) {
  const words = text.share;
  /** @type {AbortController | undefined} */
  let recording;
  const bar = h("progress", { ariaLabel: words.recording });
  const progress = row(
    words.recording,
    bar,
    button("close", words.stop, () => recording?.abort()),
  );
  progress.hidden = true;

  /** @param {boolean} isTurntable @param {"gif" | "video"} format */
  async function save(isTurntable, format) {
    if (recording) return;
    [recording, progress.hidden, bar.value] = [new AbortController(), false, 0];
    const advance = (/** @type {number} */ share) => (bar.value = share);
    try {
      const file = await record(context, { isTurntable, format, advance }, recording.signal);
      if (file) download(file, file.name);
      else context.say(words.stopped);
    } catch (error) {
      context.say(/** @type {Error} */ (error).message);
    }
    [recording, progress.hidden] = [undefined, true];
  }
  /** @param {string} name @param {string} format @param {() => unknown} onclick */
  const saver = (name, format, onclick) => button("down", `${name}: ${format}`, onclick, format);
  const [loop, turntable] = [words.loop, words.turntable].map((name, n) =>
    row(
      name,
      saver(name, "GIF", () => save(!!n, "gif")),
      saver(name, words.video, () => save(!!n, "video")),
    ),
  );
  const picture = row(
    words.picture,
    saver(words.picture, "PNG", () => savePng(context)),
  );
  return {
    node: hideable("export", h("div", "group", picture, loop, turntable, progress)),
    update({ scene, manifest, shown }) {
      loop.hidden = Math.max(manifest.times.length, shown.scans) < 2;
      turntable.hidden = !!scene.camera.chart;
    },
  };
}
