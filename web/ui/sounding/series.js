// Reads one place through all times. Each value comes by itself, from that column's bricks alone.

/** @import { Driver } from "../../element/driver.js" */
/** @import { Draft, Layer, Manifest, Profile } from "../../types.js" */
/** @import { Unit } from "../units.js" */
/** @import { Color } from "./chart.js" */
import { profileAt, valueAt } from "../../element/queries.js";
import { CHART_UNITS, flatField } from "../charts.js";
import { describe, hasAloft } from "../describe.js";
import { clamp, joined } from "../format.js";
import { altitudeUnit, valueUnit } from "../units.js";

/**
 * @typedef {object} Curve
 * @property {string} name
 * @property {Unit} unit
 * @property {Color} color
 * @property {boolean} isBars
 * @property {number[][]} members Their values at each time, or NaN. The scene's own member is first.
 *
 * @typedef {object} Series
 * @property {string[]} times
 * @property {Curve[][]} rows Of a meteogram.
 * @property {(Profile | undefined)[][]} profiles Of a time-height section: its variable's at each time, and the winds'.
 * @property {(() => Promise<unknown>)[]} tasks Each fills in one of those.
 */

/** Of a longer dataset, only as many around the scene's time are read. */
const MOST_TIMES = 240;
const MOST_BARB_COLUMNS = 20;
const AT_ONCE = 16;

/** @param {Manifest} manifest @param {Draft} scene */
export function timesOf({ times }, { time = "" }) {
  const first = Math.floor(Math.max(0, times.indexOf(time)) / MOST_TIMES) * MOST_TIMES;
  return times.slice(first, first + MOST_TIMES);
}

/** For what the dataset has only aloft: that of the first level in the scene, or one near the ground. @param {Draft} scene */
export function levelOf({ layers, vertical: { axis, range = [0, 0] } }) {
  const at = layers.find((layer) => layer.axis === "level" && !layer.hidden)?.at;
  return at ?? clamp(axis === "height" ? 1500 : 850, Math.min(...range), Math.max(...range));
}

/** The variables of each row of a meteogram, with their colours. @param {Manifest} manifest @returns {[string, Color][][]} */
export function rowsOf(manifest) {
  const flat = (/** @type {string} */ id) => flatField(manifest, id);
  const aloft = (/** @type {string} */ name) => (hasAloft(manifest, name) ? name : undefined);
  const matching = (/** @type {RegExp} */ pattern) =>
    manifest.variables.find((it) => it.surface && pattern.test(it.name))?.name;
  const [nearGround, east, north] = [
    flat("temperature_2m"),
    matching(/^(10u|u10)$/i),
    matching(/^(10v|v10)$/i),
  ];
  /** @type {[string | undefined, Color][][]} */
  const rows = [
    [
      [nearGround ?? aloft("temperature"), "warm"],
      [nearGround ? matching(/^(2d|d2m|td_2m)$/i) : aloft("dew_point"), "moist"],
    ],
    [[east && north ? `= hypot("${east}", "${north}")` : aloft("wind_speed"), "accent"]],
    [[flat("precipitation_rate") ?? flat("precipitation") ?? aloft("relative_humidity"), "moist"]],
    [[flat("sea_level_pressure") ?? aloft("geopotential_height"), "ink"]],
  ];
  return rows
    .map((row) =>
      row.flatMap(([name, color]) => (name ? [/** @type {[string, Color]} */ ([name, color])] : [])),
    )
    .filter((row) => row.length);
}

/** @param {Driver} driver @param {Draft} scene @param {Manifest} manifest @param {string} windName @returns {Series} */
export function plan(driver, scene, manifest, windName) {
  const { lon = 0, lat = 0, variable, all_members } = scene.sounding ?? {};
  const [times, level, own] = [timesOf(manifest, scene), levelOf(scene), scene.member ?? 0];
  /** @type {Series} */
  const series = { times, rows: [], profiles: [], tasks: [] };
  const rows = variable ? [] : rowsOf(manifest);
  if (!rows.length) {
    const names = hasAloft(manifest, "eastward_wind")
      ? [variable, "eastward_wind", "northward_wind"]
      : [variable];
    series.profiles = names.map(() => []);
    series.tasks = names.flatMap((variable, n) =>
      [...times.entries()]
        .filter(([at]) => n === 0 || at % Math.ceil(times.length / MOST_BARB_COLUMNS) === 0)
        .map(
          ([at, time]) =>
            async () =>
              (series.profiles[n][at] = await profileAt(
                driver,
                { variable, member: own },
                { lon, lat },
                time,
              )),
        ),
    );
    return series;
  }

  const place = { lon, lat, [scene.vertical.axis === "height" ? "height_m" : "pressure_hpa"]: level };
  const members = [own, ...(all_members ? manifest.members.map((_, n) => n).filter((n) => n !== own) : [])];
  const units = { ...CHART_UNITS, ...scene.units };
  /** @type {[Layer, Curve][]} */
  const curves = [];
  series.rows = rows.map((row) =>
    row.map(([variable, color]) => {
      const per_interval = variable === flatField(manifest, "precipitation") || undefined;
      /** @type {Layer} */
      const layer = { type: "slice", variable, per_interval };
      const described = describe(driver, scene, layer);
      const name = variable.startsWith("=") ? windName : described.name;
      const curve = {
        name: joined(name, !described.variable?.surface && altitudeUnit(scene).label(level)),
        unit: ["K", "m/s"].includes(described.unit.name)
          ? valueUnit(described.variable?.units ?? "", { units })
          : described.unit,
        color,
        isBars: !!per_interval || variable === flatField(manifest, "precipitation_rate"),
        members: members.map(() => times.map(() => Number.NaN)),
      };
      curves.push([layer, curve]);
      return curve;
    }),
  );
  series.tasks = members.flatMap((member, n) =>
    times.flatMap((time, at) =>
      curves.map(
        ([layer, curve]) =>
          async () =>
            (curve.members[n][at] = await valueAt(driver, { ...layer, member }, place, time)),
      ),
    ),
  );
  return series;
}

/**
 * Runs the tasks in their order, while `goesOn`. It is called after each. What one time lacks is a gap.
 * @param {Series} series @param {() => boolean} goesOn @returns {Promise<Error | undefined>} The first failure.
 */
export async function fill({ tasks }, goesOn) {
  /** @type {Error | undefined} */
  let failure;
  const queue = tasks.values();
  const work = async () => {
    for (const task of queue) {
      await task().catch((error) => (failure ??= error));
      if (!goesOn()) return;
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return failure;
}
