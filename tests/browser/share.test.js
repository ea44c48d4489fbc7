// Notes, stories, and all that the Share dialog gives.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { forecast, host, publish, timeAt } from "./forecasts.js";
import { handsOn } from "./hands.js";
import { open, STRICT_POLICY, scratch, settledScene, show } from "./harness.js";

const folder = join(scratch, "site");
publish(folder, "Model", forecast("00z", 0, [0, 6, 12], { members: [0] }));
writeFileSync(
  join(folder, "article.css"),
  "skybrick-viewer { position: sticky; top: 0; height: 300px } p { height: 100vh }",
);
writeFileSync(
  join(folder, "article.html"),
  `<!doctype html><html lang="en"><script type="module" src="skybrick.js"></script>
  <link rel="stylesheet" href="article.css">
  <skybrick-viewer catalogue="catalogue.json" story-class="passage"></skybrick-viewer>
  ${'<p class="passage">Words</p>'.repeat(2)}`,
);
const { url } = await host([folder], `${STRICT_POLICY}; media-src blob:`);

const MARKUP = "<img src=x onerror=alert(1)>";
const SCREEN = { viewport: { width: 1000, height: 700 }, deviceScaleFactor: 0.2 };
const SLICE = { type: "slice", variable: "t", axis: "level", at: 500, palette: "greys" };
const camera = (lon, heading = 0) => ({ lon, lat: 50, distance_km: 4000, heading, pitch: 60 });
const SCENE = { shadows: false, map: false, time: timeAt(6), camera: camera(15), layers: [SLICE] };

test("a scene is explained and shared", async (t) => {
  const page = await open(t, url, SCREEN);
  const { control, press, unfold, enter, scene } = handsOn(page);
  const assertAccessible = async (selector) => {
    await page.evaluate(axe.source);
    const run = (selector) => axe.run({ fromShadowDom: ["skybrick-viewer", selector] });
    assert.deepEqual((await page.evaluate(run, selector)).violations, []);
  };
  const saved = async (name) => {
    const [download] = await Promise.all([page.waitForEvent("download"), press(name)]);
    return { name: download.suggestedFilename(), bytes: [...readFileSync(await download.path())] };
  };

  await t.test("notes are placed on what is clicked, and their text stays text", async () => {
    await show(page, SCENE);
    await unfold("Notes and story");
    const hit = await page.evaluate(() => viewer.pick(350, 350));
    await press("Text");
    await page.mouse.click(350, 350);
    await control("textbox", "Text 1").and(page.locator(":focus")).waitFor();
    await page.keyboard.type(`${MARKUP}\n`);
    await page.locator(".labels").getByText(MARKUP).waitFor();
    await press("Cold front");
    await page.mouse.click(250, 400);
    await page.mouse.click(450, 420);
    await press("Done");
    await page.waitForFunction(() => viewer.scene.notes[1]?.points.length === 2);
    await enter("Caption", MARKUP);
    await page.locator(".title").getByText(MARKUP).waitFor();
    const [{ points }, front] = (await scene()).notes;
    assert.ok(
      Math.hypot(points[0][0] - hit.lon, points[0][1] - hit.lat) < 1e-3 && points[0][2] === 500,
      `${points}`,
    );
    assert.ok(front.points[0].length === 2 && front.points[0][0] < front.points[1][0]);
    await press("Turn Cold front 2 to its other side");
    assert.deepEqual((await scene()).notes[1].points, front.points.toReversed());
    await assertAccessible(".panel");
  });

  await t.test("a story is made of scenes, glides between them, and is one link", async (t) => {
    await press("Add this scene as a step");
    const first = await settledScene(page);
    await show(page, { ...first, camera: camera(25, 40), time: timeAt(12), notes: [], caption: "Later" });
    await press("Add this scene as a step");
    await settledScene(page);
    const reader = await open(t, await page.evaluate(() => viewer.link()), SCREEN);
    await reader.locator(".title").getByText("Later").waitFor();
    await reader.emulateMedia({ reducedMotion: "no-preference" });
    const lons = await reader.evaluate(async () => {
      const lons = [];
      const timer = setInterval(() => lons.push(viewer.scene.camera.lon), 5);
      await viewer.showStep(0);
      clearInterval(timer);
      return lons;
    });
    assert.ok(
      lons.some((lon) => lon > 15 && lon < 25) && lons.every((lon, n) => lon <= (lons[n - 1] ?? 25)),
      `${lons}`,
    );
    assert.deepEqual({ ...(await settledScene(reader)), story: 0 }, { ...first, story: 0 });
    await handsOn(reader).press("Next step");
    await reader.waitForFunction(() => viewer.scene.camera.lon === 25 && viewer.scene.step === 1);
  });

  await t.test("the embed code shows the same scene", async (t) => {
    await press("Share");
    await control("button", "Loop: GIF").waitFor();
    await assertAccessible(".popup");
    const code = await control("textbox", "Embed code").inputValue();
    const framed = await open(t, code.match(/src="(.*?)"/)[1].replaceAll("&amp;", "&"), SCREEN);
    assert.deepEqual(await settledScene(framed), await scene());
  });

  await t.test("each frame of a GIF is the picture of its own time, and the scene comes back", async () => {
    const before = await show(page, SCENE);
    if (!(await control("dialog", "Share").count())) await press("Share");
    const { name, bytes } = await saved("Loop: GIF");
    assert.equal(name, "Model-2024-01-01T0600.gif");
    assert.deepEqual(await settledScene(page), before);
    const frames = await page.evaluate(
      async ([bytes, times]) => {
        const middle = (image) => {
          const pen = new OffscreenCanvas(200, 140).getContext("2d");
          pen.drawImage(image, 0, 0);
          return pen.getImageData(70, 70, 1, 1).data[0];
        };
        const [decoder, frames] = [new ImageDecoder({ data: new Uint8Array(bytes), type: "image/gif" }), []];
        for (const [frameIndex, time] of times.entries()) {
          const { image } = await decoder.decode({ frameIndex });
          viewer.scene = { ...viewer.scene, time };
          frames.push([
            image.duration,
            middle(image),
            middle(await createImageBitmap(await viewer.screenshot())),
          ]);
        }
        return frames;
      },
      [bytes, [0, 6, 12].map(timeAt)],
    );
    assert.deepEqual(
      frames.map(([duration]) => duration / 1000),
      [450, 450, 1350],
    );
    assert.ok(
      frames.every(([, gif, png]) => Math.abs(gif - png) <= 3),
      `${frames}`,
    );
    assert.ok(Math.abs(frames[0][1] - frames[2][1]) > 6, `${frames}`);
  });

  await t.test("a video lasts as long, and a recording can be stopped", async () => {
    const { name, bytes } = await saved("Loop: Video");
    assert.match(name, /\.(mp4|webm)$/);
    const played = await page.evaluate(async (bytes) => {
      const video = document.createElement("video");
      video.src = URL.createObjectURL(new Blob([new Uint8Array(bytes)]));
      await new Promise((resolve, reject) =>
        Object.assign(video, { onloadeddata: resolve, onerror: reject }),
      );
      return [video.videoWidth, video.videoHeight, Math.round(20 * video.duration) / 20];
    }, bytes);
    assert.deepEqual(played, [200, 140, 2.25]);

    const before = await scene();
    await press("Turntable: GIF");
    await page.waitForFunction(() => viewer.scene.camera.heading > 0);
    await control("button", "Stop recording").dispatchEvent("click");
    await page.getByText("The recording was stopped").waitFor();
    assert.deepEqual(await settledScene(page), before);
  });
});

test("a story follows its reader's scrolling", async (t) => {
  const page = await open(t, `${url}article.html`, SCREEN);
  const story = [10, 20].map((lon) => ({ ...SCENE, camera: camera(lon), caption: `At ${lon}` }));
  assert.equal((await show(page, { story })).caption, "At 10");
  for (const step of [1, 0]) {
    await page
      .locator(".passage")
      .nth(step)
      .evaluate((node) => node.scrollIntoView({ block: "center" }));
    await page.waitForFunction((lon) => viewer.scene.camera.lon === lon, story[step].camera.lon);
    await page.locator(".title").getByText(story[step].caption).waitFor();
  }
});
