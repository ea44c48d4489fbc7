// The toolbar's tools that draw a vertical section and place a sounding.

/** @import { Draft, Layer, Manifest, Pair, Part } from "../types.js" */
/** @import { Context } from "./page.js" */
import { locate } from "../element/queries.js";
import { text } from "../strings.js";
import { MOST_LAYERS } from "./describe.js";
import { hideable } from "./dom.js";

/** @param {Layer} layer */
export const isOnPath = ({ type, axis }) => axis === "path" && type !== "isosurface" && type !== "volume";

/** A fill of what the scene is about, under isentropes or isotherms. @param {Draft} scene @param {Manifest} manifest */
function layersForPath({ layers }, { variables }) {
  /** @param {string | undefined} name */
  const find = (name) => variables.find((it) => name && (it.name === name || it.standard_name === name));
  const shown = layers.filter(
    (it) => !it.hidden && it.type !== "barbs" && (it.dataset || !find(it.variable)?.surface),
  );
  // Potential vorticity that is drawn as the tropopause makes a poor fill.
  const { variable, dataset, member, statistic, threshold, minus, type, palette } =
    shown.find((it) => !it.tropopause && it.type !== "contours") ?? {};
  /** @type {Layer[]} */
  const added = [{ type: "slice", axis: "path", variable, dataset, member, statistic, threshold, minus }];
  if (type === "volume") added[0].palette = palette;
  const lines = ["potential_temperature", "temperature"].find((name) => find(name) && !find(name)?.surface);
  return lines ? added.concat({ type: "contours", axis: "path", variable: lines }) : added;
}

/** @param {Context} context @returns {Part} */
export function sectionTool({ driver, edit, say, tools }) {
  let isBegun = false;
  /** It comes back unless the new one gets a second waypoint. @type {Pair[] | undefined} */
  let earlier;
  const node = tools.add({
    icon: "M2.5 13.5v-8l5-3 6 2v8l-6-2ZM7.5 2.5v8",
    label: text.section.draw,
    key: "x",
    hint: text.section.drawHint,
    onStart() {
      [isBegun, earlier] = [false, driver.scene.path];
      driver.refresh();
    },
    async onTap(pixel) {
      const [place] = await locate(driver, pixel);
      const manifest = place && driver.manifest;
      if (!manifest) return;
      let isFull = false;
      edit((scene) => {
        const path = isBegun ? (scene.path ?? []) : [];
        scene.path = `${path.at(-1)}` === `${place}` ? path : [...path, place];
        if (scene.path.length < 2 || scene.layers.some(isOnPath)) return;
        isFull = scene.layers.length >= MOST_LAYERS;
        scene.layers = scene.layers.concat(layersForPath(scene, manifest)).slice(0, MOST_LAYERS);
      });
      isBegun = true;
      if (isFull) say(text.section.noRoom);
    },
    async onStop() {
      // Taps that are still being answered come first.
      await driver.answered();
      if (driver.isOpen && driver.scene.path?.length === 1) edit((scene) => (scene.path = earlier));
      driver.refresh();
    },
  });
  return { node: hideable("section", node), update() {} };
}

/** @param {Context} context @returns {Part} */
export function soundingTool({ driver, edit, tools }) {
  const node = tools.add({
    icon: "M8 1.5a3 3 0 1 0 .01 0M8 7.5V12M6.5 12h3v2.5h-3Z",
    label: text.section.pole,
    key: "s",
    hint: text.section.poleHint,
    onStart: driver.refresh,
    async onTap(pixel) {
      const [place] = await locate(driver, pixel);
      if (!place) return;
      edit((scene) => (scene.sounding = { ...scene.sounding, lon: place[0], lat: place[1] }));
      tools.stop();
    },
    onStop: driver.refresh,
  });
  return { node: hideable("sounding", node), update() {} };
}
