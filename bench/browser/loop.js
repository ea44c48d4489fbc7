// Plays a dataset's loop over a slow link, with nothing cached.

import { basename } from "node:path";
import { open, serve } from "../../tests/browser/harness.js";
import { report, SCREEN } from "./measure.js";
import { readManifest } from "./objects.js";
import { relay } from "./wire.js";

const LINK = { mbitPerS: 20, roundTripMs: 50 };

export async function playLoop(test, folder) {
  const wire = await relay(test, await serve("serve", folder), LINK);
  const page = await open(test, wire.url, { ...SCREEN, saveData: false });
  const { times } = readManifest(folder);
  await page.evaluate(async (last) => {
    await viewer.settled();
    window.steps = [];
    window.ended = new Promise((resolve) =>
      viewer.addEventListener("settled", ({ detail }) => {
        steps.push(detail);
        if (detail.time === last) resolve(Date.now());
      }),
    );
  }, times.at(-1));
  const start = Date.now();
  await page.getByRole("button", { name: "Play" }).dispatchEvent("click");
  const end = await page.evaluate(() => ended);
  const steps = await page.evaluate(() => window.steps);
  if (!times.slice(1).every((time) => steps.some((step) => step.time === time)))
    throw new Error("the loop skipped a time");
  const name = `${basename(folder)}, ${times.length} steps`;
  report("loop_first_pass_s", name, (end - start) / 1000);
  report("loop_first_pass_mb", name, (wire.bytesBy(end) - wire.bytesBy(start)) / 1e6);
  report("loop_reduced_steps", name, steps.filter((step) => !step.full_resolution).length);
}
