// The toolbar's tools that draw a vertical section and place a sounding.

/** @import { Draft, Layer, Manifest, Pair } from "../types.js" */
/** @import { Context } from "./page.js" */
import { locate } from "../element/queries.js";
import { text } from "../strings.js";
import { hasAloft, isOfWind, isSection, MOST_LAYERS, sourceOf, variableIn } from "./describe.js";

/** @param {Layer} layer */
export const isOnPath = (layer) => layer.axis === "path" && isSection(layer);

/** A fill of what the scene is about, under isentropes or isotherms. @param {Draft} scene @param {Manifest} manifest */
function layersForPath({ layers }, manifest) {
  const shown = layers.filter(
    (it) => !it.hidden && !isOfWind(it) && (it.dataset || !variableIn(manifest, it.variable)?.surface),
  );
  // Potential vorticity that is drawn as the tropopause makes a poor fill.
  const model = shown.find((it) => !it.tropopause && it.type !== "contours");
  /** @type {Layer[]} */
  const added = [{ ...(model && sourceOf(model)), type: "slice", axis: "path" }];
  if (model?.type === "volume") added[0].palette = model.palette;
  const lines = ["potential_temperature", "temperature"].find((name) => hasAloft(manifest, name));
  return lines ? added.concat({ type: "contours", axis: "path", variable: lines }) : added;
}

/** Gives the path its layers, unless it has some. Tells whether there was room. @param {Draft} scene @param {Manifest} manifest */
export function addSection(scene, manifest) {
  if (scene.layers.some(isOnPath)) return true;
  const hasRoom = scene.layers.length < MOST_LAYERS;
  scene.layers = scene.layers.concat(layersForPath(scene, manifest)).slice(0, MOST_LAYERS);
  return hasRoom;
}

/** @param {Context} context */
export function sectionTool({ driver, edit, say, tools }) {
  let isBegun = false;
  /** It comes back unless the new one gets a second waypoint. @type {Pair[] | undefined} */
  let earlier;
  return tools.add({
    name: "section",
    icon: "M2.5 13.5v-8l5-3 6 2v8l-6-2ZM7.5 2.5v8",
    label: text.section.draw,
    key: "x",
    hint: text.section.drawHint,
    onStart: () => ([isBegun, earlier] = [false, driver.scene.path]),
    async onTap(pixel) {
      const [place] = await locate(driver, pixel);
      const manifest = place && driver.manifest;
      if (!manifest) return;
      let isFull = false;
      edit((scene) => {
        const path = isBegun ? (scene.path ?? []) : [];
        scene.path = `${path.at(-1)}` === `${place}` ? path : [...path, place];
        isFull = scene.path.length > 1 && !addSection(scene, manifest);
      });
      isBegun = true;
      if (isFull) say(text.section.noRoom);
    },
    async onStop() {
      // Taps that are still being answered come first.
      await driver.answered();
      if (driver.isOpen && driver.scene.path?.length === 1) edit((scene) => (scene.path = earlier));
    },
  });
}

/** @param {Context} context */
export function soundingTool({ driver, edit, tools }) {
  return tools.add({
    name: "sounding",
    icon: "M8 1.5a3 3 0 1 0 .01 0M8 7.5V12M6.5 12h3v2.5h-3Z",
    label: text.section.pole,
    key: "s",
    hint: text.section.poleHint,
    async onTap(pixel) {
      const [place] = await locate(driver, pixel);
      if (!place) return;
      edit((scene) => (scene.sounding = { ...scene.sounding, lon: place[0], lat: place[1] }));
      tools.stop();
    },
  });
}
