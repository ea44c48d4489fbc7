// Runs a guide's steps as a test on a real file. With SKYBRICK_PICTURES naming a folder, it also takes their pictures.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { drag, handsOn } from "./hands.js";
import { open, realFile, scratch, serve, show, skybrick } from "./harness.js";

export const PICTURES = process.env.SKYBRICK_PICTURES;
const SCREEN = { viewport: { width: 1200, height: 760 }, deviceScaleFactor: 0.2 };
const PICTURE = { viewport: { width: 1280, height: 800 }, deviceScaleFactor: 1 };

/** Serves the variables that a task needs, which are converted sooner than all. */
export function served(file, name, variables) {
  const folder = join(scratch, name);
  skybrick("convert", file, "-o", folder, ...(PICTURES ? [] : ["--variables", variables.join()]));
  return serve("serve", folder);
}

export function guide(title, path, variables, steps) {
  const file = realFile(path);
  test(title, { skip: !file && "../shared is absent" }, async (t) => {
    const page = await open(t, await served(file, title, variables), SCREEN);
    // In software, the first view and the shadows take seconds.
    await show(page, { layers: [], shadows: !!PICTURES });
    const canvas = page.getByRole("application");
    const hands = handsOn(page);
    await steps({
      ...hands,
      page,
      file,
      async zoomTo(from, to) {
        const before = (await hands.scene()).camera.distance_km;
        await hands.press("Zoom to a region");
        await drag(canvas, from, to);
        await page.waitForFunction((before) => viewer.scene.camera.distance_km < 0.6 * before, before);
      },
      /** At shares of the picture's width and height. */
      async click(x, y) {
        const { width, height } = await canvas.boundingBox();
        await page.mouse.click(x * width, y * height);
      },
      openCard: (text) => page.locator('.card-title[aria-expanded="false"]', { hasText: text }).click(),
      probe: (index, place) =>
        page.evaluate(([index, place]) => viewer.probe(viewer.scene.layers[index], place), [index, place]),
      picture: (name) => PICTURES && takePicture(page, join(PICTURES, `${name}.webp`)),
    });
  });
}

/** Only this frame has all its pixels. */
async function takePicture(page, path) {
  await page.mouse.move(0, 0);
  await page.getByRole("application").first().dispatchEvent("pointerleave");
  await page.evaluate(() => viewer.shadowRoot.activeElement?.blur() ?? viewer.settled());
  const session = await page.context().newCDPSession(page);
  const resize = ({ viewport, deviceScaleFactor }) =>
    session.send("Emulation.setDeviceMetricsOverride", {
      ...viewport,
      deviceScaleFactor,
      mobile: false,
    });
  await resize(PICTURE);
  await page.waitForFunction(() => devicePixelRatio === 1);
  await page.evaluate(() => viewer.settled());
  // In a picture of another size, the maximum is sought anew.
  await page.locator(".pin[aria-busy]").waitFor({ state: "detached" });
  const { data } = await session.send("Page.captureScreenshot", { format: "webp", quality: 80 });
  writeFileSync(path, data, "base64");
  await resize(SCREEN);
}
