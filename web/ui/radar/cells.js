// The list of a radar's strongest storms.

/** @import { Cell, Draft, Manifest, Part, View } from "../../types.js" */
/** @import { Context } from "../page.js" */
import { cellsOf } from "../../element/queries.js";
import { text } from "../../strings.js";
import { h, listOf, setText } from "../dom.js";
import { sentence } from "../format.js";
import { loadEntries, nearestTown } from "../gazetteer.js";
import { kmBetween, placesOf } from "../places.js";

/** A cell this near to the scene's storm is that storm. */
const SAME_KM = 10;
/** Each with its factor to the unit in its heading, and its decimals. @type {[keyof Cell, number, number][]} */
const FIGURES = [
  ["dbz", 1, 0],
  ["top_m", 1e-3, 1],
  ["vil", 1, 0],
  ["hail_mm", 1, 0],
  ["rotation", 1e3, 0],
];

/** @param {Context} context @param {(cell: Cell) => void} choose @returns {Part} */
export function cellList({ driver }, choose) {
  const words = text.radar;
  /** @type {{ cells: (Cell & { name: string })[], problem?: string }} */
  let found = { cells: [] };
  /** What that answers, and what is being asked. @type {Record<string, { key: string, manifest: Manifest } | undefined>} */
  const questions = {};

  const [body, note] = [h("tbody"), h("small")];
  const setRows = listOf(body, (/** @type {Cell & { name: string }} */ cell) => {
    const figures = FIGURES.map(([name, factor, decimals]) => {
      const value = cell[name];
      return h("td", "", value === null ? "–" : (factor * value).toFixed(decimals));
    });
    if (cell.hail_probability !== null) figures[3].title = words.posh(cell.hail_probability.toFixed(0));
    const name = h("th", { scope: "row" }, h("button", { title: cell.name }, cell.name));
    return h("tr", { onclick: () => choose(cell) }, name, ...figures);
  });
  const headings = words.figures.map(([name, unit, title]) =>
    h("th", { scope: "col", title }, name, h("small", "", unit)),
  );
  const table = h("table", { ariaLabel: words.cells }, h("thead", "", h("tr", "", ...headings)), body);
  const node = h("div", "cells", table, note);

  /** @param {View} view */
  async function find({ shown }) {
    // Without the map's files, places still have their coordinates.
    const [cells, entries] = await Promise.all([cellsOf(driver), loadEntries().catch(() => [])]);
    return cells.map((cell) => ({
      ...cell,
      name: nearestTown(entries, cell)?.name ?? placesOf(shown).name(cell),
    }));
  }

  /** One question at a time, and none while a loop plays or the picture still loads. @param {View} view */
  function keepUp(view) {
    const { scene, manifest } = view;
    const key = JSON.stringify([scene.time, scene.isotherms, scene.datasets, driver.retries]);
    const isAnswered = questions.answered?.key === key && questions.answered.manifest === manifest;
    node.ariaBusy = isAnswered ? null : "true";
    if (isAnswered || questions.open || driver.loop !== undefined || driver.status.state === "loading")
      return;
    questions.open = { key, manifest };
    find(view)
      .then(
        (cells) => (found = { cells }),
        (error) => (found = { cells: [], problem: error.message }),
      )
      .then(() => {
        [questions.answered, questions.open] = [questions.open, undefined];
        driver.refresh();
      });
  }

  /** @param {Draft} scene */
  function chosenIn({ storm }) {
    const gaps = found.cells.map(({ lon, lat }) =>
      storm ? Math.hypot(...kmBetween([lon, lat], storm.now ?? [storm.lon, storm.lat])) : Infinity,
    );
    return gaps.indexOf(Math.min(SAME_KM, ...gaps));
  }

  return {
    node,
    update(view) {
      keepUp(view);
      setRows(found.cells);
      table.hidden = !found.cells.length;
      const none = node.ariaBusy ? text.loading : words.noCells;
      setText(note, found.problem ? sentence(found.problem) : table.hidden ? none : "");
      const chosen = chosenIn(view.scene);
      for (const [n, row] of [...body.querySelectorAll("button")].entries())
        row.ariaPressed = String(n === chosen);
    },
  };
}
