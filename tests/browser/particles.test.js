// Particles along streamlines.

import assert from "node:assert/strict";
import { test } from "node:test";
import { open, serveDemo, show } from "./harness.js";

test("particles run without a frame of the scene, and rest under reduced motion", async (t) => {
  const page = await open(t, await serveDemo());
  await show(page, { layers: [{ type: "streamlines", axis: "level", at: 300 }], shadows: false });
  const canvas = page.locator("canvas.particles");
  await canvas.waitFor();
  const { pictures, frames } = await canvas.evaluate(async (node) => {
    const [before, seen] = [frameCount, new Set()];
    for (let n = 0; n < 10; n++) {
      await new Promise(requestAnimationFrame);
      seen.add(node.toDataURL());
    }
    return { pictures: seen.size, frames: frameCount - before };
  });
  assert.ok(pictures > 5, `${pictures} pictures`);
  assert.equal(frames, 0);

  await page.emulateMedia({ reducedMotion: "reduce" });
  await canvas.waitFor({ state: "hidden" });
  await page.emulateMedia({ reducedMotion: "no-preference" });
  await canvas.waitFor();
});
