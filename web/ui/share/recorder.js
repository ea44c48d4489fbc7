// Records a loop or a turntable, of frames that have each settled.

/** @import { Context } from "../page.js" */
import { withConverter } from "../../dropped.js";
import { glue } from "../../glue.js";
import { noScript } from "../../runtime.js";
import { proxy } from "../../workers.js";
import { h } from "../dom.js";
import { fileName } from "../screenshot.js";

/** The next frame's ms, once it has been painted. There is none after the last. @typedef {() => Promise<number | undefined>} Next */

const MOST_SIDES = { gif: 1280, video: 1920 };

/** @param {CanvasRenderingContext2D} pen @param {Next} next @param {AbortSignal} signal */
async function gifOf(pen, next, signal) {
  const { width, height } = pen.canvas;
  async function nextFrame() {
    const milliseconds = await next();
    return milliseconds ? { milliseconds, pixels: pen.getImageData(0, 0, width, height).data } : undefined;
  }
  const bytes = await withConverter(
    (converter, wasm) => converter.encodeGif({ wasm, width, height }, proxy(nextFrame)),
    signal,
  );
  return new Blob([bytes], { type: "image/gif" });
}

/**
 * The scene comes back afterwards, unless the user has changed it. That, or the signal, ends it without a file.
 * @param {Context} context
 * @param {{ isTurntable: boolean, format: "gif" | "video", advance(share: number): void }} order
 * @param {AbortSignal} signal
 * @returns {Promise<File | undefined>}
 */
export function record({ host, driver, pose, signal: ended }, { isTurntable, format, advance }, signal) {
  return pose(async (paint) => {
    await host.settled();
    const { scene: before, shown } = driver;
    driver.setScene(before, "api", false);
    const times = isTurntable ? [] : driver.manifest?.times;
    const film = new glue.Film(JSON.stringify(before), JSON.stringify(times));
    const first = await paint();
    const scale = Math.min(1, MOST_SIDES[format] / Math.max(first.width, first.height));
    // Video codecs take even sides.
    const [width, height] = [first.width, first.height].map((side) => 2 * Math.ceil((side * scale) / 2));
    const pen = /** @type {CanvasRenderingContext2D} */ (h("canvas", { width, height }).getContext("2d"));
    pen.imageSmoothingQuality = "high";
    const isEdited = () => driver.source === "user";

    /** @type {Next} */
    async function next() {
      const scene = !signal.aborted && !isEdited() && film.scene();
      advance(film.progress());
      if (!scene) return undefined;
      driver.setScene(JSON.parse(scene), "api", false);
      await host.settled();
      pen.drawImage(await paint(), 0, 0, width, height);
      return film.advance(driver.shown?.scans ?? 0);
    }
    try {
      const blob = await (format === "gif"
        ? gifOf(pen, next, ended)
        : (await import("./video.js").catch(noScript)).videoOf(pen.canvas, next));
      if (signal.aborted || isEdited()) return undefined;
      return new File([blob], `${fileName(shown)}.${blob.type.split("/")[1]}`, { type: blob.type });
    } finally {
      film.free();
      if (driver.isOpen && !isEdited()) driver.setScene(before, "api", false);
    }
  });
}
