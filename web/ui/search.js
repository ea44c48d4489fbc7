// Moves the camera to a town, an airport or coordinates.

/** @import { Part, View } from "../types.js" */
/** @import { Entry, Spot } from "./gazetteer.js" */
/** @import { Context } from "./page.js" */
import { en, zh } from "../strings/search.js";
import { text } from "../strings.js";
import { button, h, hideable, listOf, setText, withKeys } from "./dom.js";
import { clamp, wrapped } from "./format.js";
import { coordinatesOf, loadEntries, named } from "./gazetteer.js";
import { placesOf } from "./places.js";
import { popup } from "./popup.js";

const MOST_RESULTS = 8;
const MARKER =
  "M8 14.5C5 11 3.5 8.8 3.5 6.5a4.5 4.5 0 0 1 9 0C12.5 8.8 11 11 8 14.5ZM8 5a1.5 1.5 0 1 0 .01 0";
/** The camera's distance for each degree of latitude that the data span. It shows a fifth of them. */
const KM_A_DEGREE = 40;

/** @param {View} view @param {Spot} spot */
function isWithin({ shown }, { lon, lat }) {
  const [[west, east], [south, north]] = shown.lon_lat_limits;
  return Math.abs(wrapped(lon - (west + east) / 2)) <= (east - west) / 2 && lat >= south && lat <= north;
}

/** Where places are named: on the highest level slice, or else at the bottom. @param {View} view */
function floorOf({ scene: { layers, vertical }, manifest }) {
  const [bottom, top] = vertical.range ?? [];
  if (bottom === undefined || top === undefined) return undefined;
  const levels = layers.flatMap(({ type, axis, at, hidden, variable }) => {
    const isFlat = manifest.variables.some((own) => own.name === variable && !own.axis);
    const isFloor = type === "slice" && axis === "level" && !hidden && !isFlat;
    return isFloor && at !== undefined && (at - bottom) * (top - at) >= 0 ? at : [];
  });
  return (top > bottom ? Math.max : Math.min)(bottom, ...levels);
}

/** @param {Context} context @returns {Part} */
export function search({ edit }) {
  const words = text.locale.startsWith("zh") ? zh : en;
  /** @type {View} */
  let view;
  /** Undefined while they are on their way. @type {Entry[] | Error | undefined} */
  let entries;

  /** @param {Spot} spot */
  function goTo({ lon, lat }) {
    const [south, north] = view.shown.lon_lat_limits[1];
    const near = Math.round(clamp(KM_A_DEGREE * (north - south), 10, 5000));
    dialog.toggle();
    edit(({ camera }) => {
      const distance_km = Math.min(near, camera.distance_km ?? near);
      Object.assign(camera, { lon, lat, level: floorOf(view), distance_km });
    });
  }

  const field = h("input", { type: "text", ariaLabel: words.field, placeholder: words.field, oninput: list });
  Object.assign(field, { autocomplete: "off", spellcheck: false, enterKeyHint: "go" });
  const [results, status] = [h("ul"), h("small", { role: "status" })];
  const setResults = listOf(results, (/** @type {Spot} */ spot) => {
    const caption = [h("b", "", spot.name), " ", h("small", "", spot.detail)];
    return h("li", "", h("button", { onclick: () => goTo(spot) }, ...caption));
  });

  function list() {
    const point = coordinatesOf(field.value);
    const all = point
      ? [{ ...point, name: placesOf(view.shown).name(point), detail: "" }]
      : named(Array.isArray(entries) ? entries : [], field.value);
    const within = all.filter((spot) => isWithin(view, spot)).slice(0, MOST_RESULTS);
    setResults(within);
    if (all.length) setText(status, within.length ? words.found(within.length) : words.outside);
    else if (entries instanceof Error) setText(status, words.failed(entries.message));
    else setText(status, !entries ? words.loading : field.value.trim() && words.none);
  }

  const node = button(MARKER, words.heading, async () => {
    if (!dialog.toggle()) return;
    field.focus({ preventScroll: true });
    field.select();
    list();
    entries = await loadEntries().catch((error) => error);
    list();
  });
  const dialog = popup(node, words.heading, field, results, status, h("small", "", words.credit));
  dialog.node.classList.add("search");
  dialog.node.addEventListener("keydown", (event) => {
    const stops = [field, ...results.querySelectorAll("button")];
    const at = stops.indexOf(/** @type {HTMLInputElement} */ (event.target));
    if (at < 0 || event.isComposing) return;
    if (event.key === "Enter" && at === 0) stops[1]?.click();
    else if (event.key === "ArrowDown") stops[at + 1]?.focus();
    else if (event.key === "ArrowUp") stops[at - 1]?.focus();
    else return;
    // Else Enter would go on to press the button that has just got the focus back.
    event.preventDefault();
  });

  return {
    node: hideable("search", withKeys(node, "/")),
    update(latest) {
      view = latest;
      node.hidden = !placesOf(view.shown).isOnEarth;
    },
  };
}
