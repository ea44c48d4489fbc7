// A route briefing: the section along a flight, with each place at the time when the aircraft is there.

/** @import { Draft, Layer, Manifest, Pair, Part } from "../types.js" */
/** @import { Context } from "./page.js" */
import { text } from "../strings.js";
import { CHART_UNITS } from "./charts.js";
import { hasAloft } from "./describe.js";
import { button, h } from "./dom.js";
import { fold, row } from "./fields.js";
import { roundTo } from "./format.js";
import { coordinatesOf, loadEntries, named } from "./gazetteer.js";
import { isOnPath } from "./section-tools.js";
import { UNBOUNDED } from "./sliders.js";
import { valueUnit } from "./units.js";

/** Where moderate turbulence begins, in 1/s², and icing is worth a look, in %. */
const [LEAST_ELLROD, LEAST_ICING] = [4e-7, 25];
const EARTH_RADIUS_KM = 6371;

/** Those that the dataset allows. @param {Manifest} manifest @returns {Layer[]} */
function briefing(manifest) {
  /** @type {Layer[]} */
  const layers = [
    { type: "slice", variable: "icing_index", filter: [LEAST_ICING, UNBOUNDED[1]] },
    { type: "slice", variable: "ellrod_index", filter: [LEAST_ELLROD, UNBOUNDED[1]] },
    { type: "contours", variable: "temperature", interval: 10, color: "#8a94a3", dashed: true },
    {
      type: "contours",
      variable: "headwind",
      interval: valueUnit("m/s", { units: CHART_UNITS }).own(25),
      color: "#13834f",
    },
    { type: "contours", variable: "potential_vorticity", tropopause: true, values: [2], color: "#b03fc4" },
    { type: "barbs", variable: "eastward_wind" },
  ];
  return layers
    .filter(({ variable = "" }) => hasAloft(manifest, variable))
    .map((it) => ({ ...it, axis: "path" }));
}

/** @param {string} route @returns {Promise<Pair[]>} */
async function waypointsOf(route) {
  const [words, { unknown, tooShort }] = [route.split(/[\s,，>→–-]+/).filter(Boolean), text.flight];
  if (words.length < 2) throw new Error(tooShort);
  const entries = words.every(coordinatesOf) ? [] : await loadEntries();
  return words.map((word) => {
    // A near miss must not send the flight somewhere else.
    const spot = coordinatesOf(word) ?? named(entries, word, true)[0];
    if (!spot) throw new Error(unknown(word));
    return [spot.lon, spot.lat];
  });
}

/** At the middle of the route from its right side, and far enough to see its ends. @param {Draft} scene @param {Pair[]} path */
function lookAt({ camera }, path) {
  const vectors = path.map((place) => {
    const [lon, lat] = place.map((degrees) => (degrees * Math.PI) / 180);
    return [Math.cos(lat) * Math.cos(lon), Math.cos(lat) * Math.sin(lon), Math.sin(lat)];
  });
  const [x, y, z] = [0, 1, 2].map((n) => vectors.reduce((sum, vector) => sum + vector[n], 0));
  const chords = vectors.flatMap((a) => vectors.map((b) => Math.hypot(...a.map((part, n) => part - b[n]))));
  const [lon, lat] = [Math.atan2(y, x), Math.atan2(z, Math.hypot(x, y))].map((it) =>
    roundTo((it * 180) / Math.PI, 0.01),
  );
  const way = vectors[vectors.length - 1].map((part, n) => part - vectors[0][n]);
  const [east, north] = [x * way[1] - y * way[0], way[2] * Math.hypot(x, y, z)];
  Object.assign(camera, {
    heading: Math.round((Math.atan2(east, north) * 180) / Math.PI) - 90,
    pitch: 50,
    lon,
    lat,
    distance_km: Math.round(100 + 2.4 * EARTH_RADIUS_KM * Math.max(...chords)),
  });
}

/** @param {Context} context @returns {Part} */
export function routeBriefing({ driver, edit, say }) {
  const words = text.flight;
  /** @param {string} label @param {Partial<HTMLInputElement>} properties */
  const input = (label, properties) => h("input", { ariaLabel: label, required: true, ...properties });
  const route = input(words.route, { type: "text", placeholder: "KJFK VHHH", spellcheck: false });
  const level = input(words.level, { type: "number", min: "0", max: "700", value: "350" });
  const departure = input(words.departure, { type: "datetime-local" });
  const speed = input(words.speed, { type: "number", min: "10", max: "2000", value: "480" });

  /** @param {Pair[]} path */
  const brief = (path) =>
    edit((scene) => {
      const layers = driver.manifest ? briefing(driver.manifest) : [];
      const flight = {
        departure: departure.value,
        speed_kt: speed.valueAsNumber,
        flight_level: level.valueAsNumber,
      };
      if (!scene.flight || !scene.layers.some(isOnPath)) {
        Object.assign(scene, { layers, units: { ...scene.units, ...CHART_UNITS, altitude: "FL" } });
      }
      if (`${path}` !== `${scene.path}`) lookAt(scene, path);
      Object.assign(scene, { path, flight });
    });
  const rows = [
    row(words.route, route),
    row(words.level, level, h("span", "unit", "FL")),
    row(words.departure, departure),
    row(words.speed, speed, h("span", "unit", "kt")),
  ];
  const form = h(
    "div",
    "group route",
    ...rows,
    h("div", "adders", button("check", words.show, submit, words.show)),
  );
  form.append(h("small", "", words.guidance));
  // A form could not be submitted in a sandboxed frame.
  form.onkeydown = ({ key, target }) => {
    if (key === "Enter" && target instanceof HTMLInputElement) submit();
  };
  async function submit() {
    if (![route, level, departure, speed].every((it) => it.reportValidity())) return;
    const path =
      !route.required && !route.value.trim()
        ? Promise.resolve(driver.scene.path ?? [])
        : waypointsOf(route.value);
    await path.then(brief, (error) => say(error.message));
  }

  let known = "";
  const part = fold(words.name, [{ node: form, update() {} }]);
  return {
    node: part.node,
    update({ scene: { flight, path, time, vertical }, manifest, shown }) {
      part.node.hidden =
        !hasAloft(manifest, "eastward_wind") || vertical.axis !== "pressure" || !!shown.km_per_degree;
      part.update(undefined);
      // A section that is drawn already can be flown.
      route.required = (path?.length ?? 0) < 2;
      const now = JSON.stringify(flight ?? time);
      if (now === known) return;
      known = now;
      departure.value = (flight?.departure ?? time ?? "").slice(0, 16);
      if (flight) [level.valueAsNumber, speed.valueAsNumber] = [flight.flight_level, flight.speed_kt];
    },
  };
}
