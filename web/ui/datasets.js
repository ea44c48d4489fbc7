// The scene's other datasets: to show beside the element's own, or to take away from it.

/** @import { Draft, Layer, Part, Scene } from "../types.js" */
/** @import { Context } from "./page.js" */
import { text } from "../strings.js";
import { describe } from "./describe.js";
import { button, h, listOf, removeButton } from "./dom.js";
import { bound, choice, fold } from "./fields.js";
import { sentence, utc } from "./format.js";

/** As a legend names it. @param {Context["driver"]} driver @param {Scene} scene @param {string} dataset */
export const datasetName = (driver, scene, dataset) =>
  describe(driver, scene, { type: "slice", dataset }).source;

/** @param {Draft} scene @param {string} url */
function addDataset(scene, url) {
  const datasets = scene.datasets ?? {};
  if (Object.values(datasets).includes(url)) return;
  let number = 2;
  while (`d${number}` in datasets) number++;
  scene.datasets = { ...datasets, [`d${number}`]: url };
}

/** With the layers that need it. @param {Draft} scene @param {string} id */
function removeDataset(scene, id) {
  delete scene.datasets?.[id];
  scene.layers = scene.layers.filter(({ dataset, minus }) => dataset !== id && minus !== id);
}

/**
 * @param {Context} context
 * @param {(members: Layer) => void} addLayer
 * @returns {Part}
 */
export function datasetControls({ host, driver, edit }, addLayer) {
  const field = h("input", {
    type: "text",
    inputMode: "url",
    ariaLabel: text.datasetUrl,
    placeholder: text.datasetUrl,
  });
  const adder = button("add", text.addDataset, () => {
    const written = field.value.trim().replace(/skybrick\.json$/, "");
    const isAdded = written && edit((scene) => addDataset(scene, new URL(written, document.baseURI).href));
    if (isAdded) field.value = "";
  });
  field.onkeydown = ({ key }) => void (key === "Enter" && adder.click());

  const list = h("div", "group");
  const setRows = listOf(list, (/** @type {{ id: string, name: string, problem: string }} */ row) => {
    const { id, name, problem } = row;
    const remover = removeButton(text.removeDataset, () => {
      edit((scene) => removeDataset(scene, id));
      field.focus();
    });
    const uses = h(
      "div",
      "adders",
      button("add", text.addFromDataset, () => addLayer({ type: "isosurface", dataset: id }), text.layer),
      button("add", text.addDifference, () => addLayer({ type: "slice", minus: id }), text.difference),
    );
    const heading = h("div", "row", h("b", "name", name), remover);
    return h("div", { role: "group", ariaLabel: name }, heading, problem ? h("p", "problem", problem) : uses);
  });
  /** @param {string} url */
  const problemOf = (url) => {
    try {
      return driver.manifestOf(url) ? "" : text.loading;
    } catch (error) {
      return sentence(/** @type {Error} */ (error).message);
    }
  };

  /** @type {Part[]} */
  const parts = [
    {
      node: list,
      update({ scene }) {
        const entries = Object.entries(scene.datasets ?? {});
        setRows(
          entries.map(([id, url]) => ({ id, name: datasetName(driver, scene, id), problem: problemOf(url) })),
        );
      },
    },
    bound(
      choice(text.fromCatalogue, (url) => edit((scene) => addDataset(scene, url))),
      ({ scene }) => {
        const taken = [host.datasetUrl, ...Object.values(scene.datasets ?? {})];
        const options = host.catalogueEntries
          .filter(({ url }) => !taken.includes(url))
          .map(({ url, title, run, times }) => [url, utc(run ?? times[0]), title]);
        return options.length > 0 && { value: "", options: [["", text.choose], ...options] };
      },
    ),
    { node: h("div", "row", field, adder), update() {} },
  ];
  return fold(text.otherDatasets, parts);
}
