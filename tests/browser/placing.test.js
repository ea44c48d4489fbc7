// Placing slices and cuts from a layer's card.

import assert from "node:assert/strict";
import { test } from "node:test";
import { forecast } from "./forecasts.js";
import { handsOn } from "./hands.js";
import { open, serve, settledScene, show, survey } from "./harness.js";

const SLICE = { type: "slice", variable: "t", axis: "level", at: 500 };
const SCENE = { shadows: false, map: false, layers: [SLICE] };

test("placing", async (t) => {
  const url = await serve("serve", forecast("00z", 0, [0], { members: [0] }));
  const page = await open(t, url, { viewport: { width: 1000, height: 700 }, deviceScaleFactor: 0.1 });
  const { control, press, choose, unfold, scene } = handsOn(page);

  await t.test(
    "the camera turns only to an axis that would be edge-on, in the same step to undo",
    async () => {
      for (const [axis, from, expected] of [
        ["lon", [0, 38], [40, 38]],
        ["lon", [350, 38], [320, 38]],
        ["lon", [60, 38], [60, 38]],
        ["lat", [0, 38], [0, 38]],
        ["lat", [265, 38], [230, 38]],
        ["lat", [0, 90], [0, 50]],
      ]) {
        const before = await show(page, { ...SCENE, camera: { heading: from[0], pitch: from[1] } });
        await choose("Axis", axis);
        const { heading, pitch } = (await scene()).camera;
        assert.deepEqual([heading, pitch], expected);
        await press("Undo");
        assert.deepEqual(await settledScene(page), before);
      }
    },
  );

  await t.test("both ends of the position show data", async () => {
    for (const [axis, altitude] of [["level", "hPa"], ["level", "FL"], ["lon"], ["lat"]]) {
      const layers = [{ ...SLICE, axis, at: undefined }];
      await show(page, { ...SCENE, units: { altitude }, camera: { heading: 40 }, layers });
      for (const key of ["Home", "End"]) {
        await control("slider", "Position").press(key);
        const now = await scene();
        const { at } = now.layers[0];
        await show(page, { ...now, camera: { heading: 40, ...(axis !== "level" && { [axis]: at }) } });
        assert.ok((await survey(page, 5)).length > 0, `${axis} at ${at}`);
      }
    }
  });

  await t.test("a cut's steps get finer with the zoom", async () => {
    const layers = [{ ...SLICE, clip: { plane: { lon: 15, lat: 50, facing: 180 } } }];
    await unfold("More");
    for (const [distance_km, expected] of [
      [5000, 50.2],
      [500, 50.02],
      [50, 50.002],
    ]) {
      await show(page, { ...SCENE, camera: { lon: 15, lat: 50, distance_km }, layers });
      await control("slider", "Latitude").press("ArrowRight");
      assert.equal((await scene()).layers[0].clip.plane.lat, expected);
    }
  });
});
