// The layout from 320 × 200 to a desktop: the picture comes first, and every control can be reached.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import axe from "axe-core";
import { forecast, host, PLACE, publish, timeAt } from "./forecasts.js";
import { handsOn } from "./hands.js";
import { open, scratch, show } from "./harness.js";

const folder = join(scratch, "site");
for (const run of [0, 6]) publish(folder, "Model", forecast(`run${run}`, run, [0, 6, 12]));
const HEAD = '<!doctype html><html lang="en"><script type="module" src="skybrick.js"></script>';
writeFileSync(
  join(folder, "block.html"),
  `${HEAD}<skybrick-viewer catalogue="catalogue.json"></skybrick-viewer>`,
);
writeFileSync(
  join(folder, "framed.html"),
  `${HEAD}<iframe allow="fullscreen 'none'" src="iframe.html?catalogue=catalogue.json" width="320" height="200"></iframe>`,
);
const { url } = await host([folder]);

const PHONE = { viewport: { width: 390, height: 664 }, deviceScaleFactor: 0.25, hasTouch: true };
const SLICE = { shadows: false, layers: [{ type: "slice", variable: "t" }] };
const FLAT = {
  shadows: false,
  path: [
    [5, 45],
    [25, 55],
  ],
  sounding: { lon: PLACE.lon, lat: PLACE.lat },
  layers: [{ type: "slice", variable: "t", axis: "path" }],
};
const SIZES = [
  [320, 200],
  [358, 224],
  [390, 664],
  [390, 844],
  [844, 390],
  [700, 440],
  [640, 480],
  [1280, 800],
];

const resize = (page, [width, height]) =>
  page.evaluate((style) => Object.assign(viewer.style, style) && viewer.settled(), {
    position: "fixed",
    inset: "0",
    width: `${width}px`,
    height: `${height}px`,
  });

/** Those of `selector` that are on show, but cut off, outside the element or under something else. */
const spoilt = (page, selector) =>
  page.locator(`:is(${selector}):visible`).evaluateAll((nodes) =>
    nodes.flatMap((node) => {
      const root = node.getRootNode();
      const [box, frame] = [node, root.host].map((it) => it.getBoundingClientRect());
      const isInside =
        box.left >= frame.left &&
        box.right <= frame.right &&
        box.top >= frame.top &&
        box.bottom <= frame.bottom;
      const isWhole = node.scrollWidth <= node.clientWidth + 1 && node.scrollHeight <= node.clientHeight + 1;
      const top = root.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
      const isOnTop = node.contains(top) || top?.matches(".page > canvas");
      return isInside && isWhole && isOnTop ? [] : [node.ariaLabel ?? node.textContent];
    }),
  );
const TOOLBAR = ".toolbar button, .panel > summary";
const ALL = `${TOOLBAR}, .source, .valid, .legend, .scale, .catalogue select, .timeline :is(button, input, select), .docked > .header :is(button, select), .profile > .header b, .profile > small`;

/** The share of the element in which the picture can be touched. */
const freeShare = (page) =>
  page.evaluate(() => {
    const { x, y, width, height } = viewer.getBoundingClientRect();
    const at = (n) => [x + (width * ((n % 20) + 0.5)) / 20, y + (height * (Math.floor(n / 20) + 0.5)) / 20];
    const tops = Array.from({ length: 400 }, (_, n) => viewer.shadowRoot.elementFromPoint(...at(n)));
    return tops.filter((top) => top.matches(".page > canvas")).length / 400;
  });

async function assertAccessible(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => axe.run(viewer));
    const found = violations.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes.map(({ html }) => html)}`);
    assert.deepEqual(found, []);
  }
}

test("a block in a phone's page", async (t) => {
  const page = await open(t, `${url}block.html`, PHONE);
  const { control, press, slide, scene, showPanel } = handsOn(page);
  const size = () => page.evaluate(() => [viewer.offsetWidth, viewer.offsetHeight]);
  await page.evaluate(() => customElements.whenDefined("skybrick-viewer"));
  // A transform makes its element the frame of all that is fixed within it.
  await page.evaluate(() => void Object.assign(document.body.style, { margin: "16px", translate: "1px" }));
  const first = await show(page, { shadows: false, layers: [{ type: "isosurface", variable: "t" }] });
  assert.deepEqual(await size(), [358, 224]);

  await t.test("the isovalue and the time can be changed beside the picture", async () => {
    await showPanel();
    await slide("Isovalue", 0.6, 0.3);
    assert.notEqual((await scene()).layers[0].value, first.layers[0].value);
    assert.deepEqual(await spoilt(page, '[aria-label="Isovalue"], .valid, .timeline button'), []);
    await press("Later");
    assert.equal((await scene()).time, timeAt(12));
    await assertAccessible(page);
    await showPanel(false);
    await show(page, SLICE);
    await press("Play");
    await page.waitForFunction((time) => viewer.scene.time === time, timeAt(18));
    await press("Pause");
  });

  await t.test("the tools and the runs unfold, also by keys", async () => {
    const isFocused = (name) => control("button", name).evaluate((node) => node.matches(":focus"));
    assert.equal(await control("combobox", "Run").count(), 0);
    await control("button", "Tools").press("Enter");
    assert.ok(await isFocused("Undo"));
    assert.equal(await control("combobox", "Run").count(), 1);
    assert.deepEqual(await spoilt(page, ALL), []);
    await assertAccessible(page);
    await page.keyboard.press("Escape");
    assert.ok(await isFocused("Tools"));
    await page.keyboard.press("?");
    assert.deepEqual(await spoilt(page, ".popup button"), []);
    await page.keyboard.press("Escape");
    assert.equal(await page.locator(".page > canvas:focus").count(), 1);
  });

  await t.test("it takes the screen, or the window if that is refused", async () => {
    const isOn = (pressed) => page.getByRole("button", { name: "Full screen", pressed }).waitFor();
    await press("Full screen");
    await isOn(true);
    assert.ok(await page.evaluate(() => document.fullscreenElement === viewer));
    await press("Full screen");
    await isOn(false);

    await page.evaluate(() => delete Element.prototype.requestFullscreen);
    await press("Full screen");
    assert.deepEqual(await size(), [390, 664]);
    await page.keyboard.press("Escape");
    assert.deepEqual(await size(), [358, 224]);

    await press("Full screen");
    await page.evaluate(() => (viewer.src = "nowhere/"));
    await page.getByRole("alert").waitFor();
    await press("Close: Full screen");
    assert.deepEqual(await size(), [358, 224]);
    assert.deepEqual(await spoilt(page, ".failure"), []);
  });
});

test("an iframe that may not take the screen does not offer it", async (t) => {
  const page = await open(t, `${url}framed.html`, PHONE);
  const frame = page.frameLocator("iframe");
  await frame.getByRole("button", { name: "Later" }).waitFor();
  await frame.getByRole("button", { name: "Tools" }).waitFor();
  assert.equal(await frame.getByRole("button", { name: "Full screen" }).count(), 0);
});

test("at every size", async (t) => {
  const page = await open(t, `${url}block.html`, { ...PHONE, viewport: { width: 1280, height: 850 } });
  const { control, press, showPanel } = handsOn(page);
  await page.evaluate(() => customElements.whenDefined("skybrick-viewer"));
  await show(page, SLICE);
  await assertAccessible(page);
  await showPanel(false);

  await t.test("nothing is cut off, and most of the picture is free", async () => {
    for (const size of SIZES) {
      await resize(page, size);
      assert.deepEqual(await spoilt(page, ALL), [], `${size}`);
      assert.ok((await freeShare(page)) > 0.5, `${size}: ${await freeShare(page)}`);
    }
  });

  await t.test("notices leave the toolbar free, and stay closed", async () => {
    await page.evaluate(() => (viewer.overlays = [..."abcdefgh"].map((name) => ({ data: { type: name } }))));
    for (const size of SIZES.toReversed()) {
      await resize(page, size);
      assert.deepEqual(await spoilt(page, `${TOOLBAR}, .timeline button`), [], `${size}`);
    }
    await assertAccessible(page);
    for (let left = 8; left > 0; left--) {
      assert.equal(await control("button", "Dismiss").count(), left);
      await press("Dismiss");
    }
    await show(page, FLAT);
    assert.equal(await page.locator(".messages").innerText(), "");
  });

  await t.test("a section and a sounding each have room", async () => {
    for (const size of SIZES) {
      await resize(page, size);
      assert.deepEqual(await spoilt(page, ALL), [], `${size}`);
      if (size[1] < 480) assert.ok((await freeShare(page)) > 0.4, `${size}: ${await freeShare(page)}`);
      for (const name of ["Vertical section", "Sounding"]) {
        const panel = control("region", name);
        const button = (expanded) => panel.getByRole("button", { name, expanded });
        if (await button(false).count()) await button(false).click();
        const { width, height } = await panel.locator("canvas").boundingBox();
        assert.ok(width >= 300 && height >= 120, `${name} at ${size}: ${[width, height]}`);
        if (await button(true).count()) await button(true).click();
      }
      if ([320, 390, 1280].includes(size[0])) await assertAccessible(page);
    }
  });

  await t.test("the sounding's read-out ends within its canvas", async () => {
    await resize(page, [320, 664]);
    const plot = control("slider", "Level of the sounding");
    await plot.evaluate((canvas) => {
      const pen = canvas.getContext("2d");
      window.ends = [];
      // As in a typeface that is far too wide.
      pen.measureText = (words) => ({ width: 20 * words.length });
      pen.fillText = (words, x) => {
        const end = pen.getTransform().transformPoint({ x: x + pen.measureText(words).width }).x;
        if (pen.textAlign === "left") ends.push(end / canvas.width);
      };
    });
    await plot.press("ArrowUp");
    const last = Math.max(...(await page.evaluate(() => ends)));
    assert.ok(last > 0.7 && last <= 1, `${last}`);
  });
});
