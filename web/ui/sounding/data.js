// Reads a scene's sounding into one table, and writes that as CSV.

/** @import { Diagnosis, Profile, ShownUnit } from "../../analysis.js" */
/** @import { Driver } from "../../element/driver.js" */
/** @import { Axis, Draft, Scene } from "../../types.js" */
/** @import { Places } from "../places.js" */
import { diagnosisAt, profileAt } from "../../element/queries.js";
import { glue } from "../../glue.js";
import { manifestOf } from "../describe.js";
import { plainName } from "../download.js";
import { placesOf } from "../places.js";
import { altitudeUnit, shownUnit } from "../units.js";

/**
 * @typedef {object} Sounding
 * @property {{ lon: number, lat: number }} place
 * @property {Places} places
 * @property {string} time
 * @property {number} [member] Its number, in an ensemble.
 * @property {Axis} axis
 * @property {boolean} isStandard Whether the standard atmosphere relates its pressures and heights.
 * @property {boolean} isSkewT
 * @property {boolean} standsIn Whether a skew-T was wanted, but there is no temperature.
 * @property {Scene["units"]} units Those that it is shown in.
 * @property {Column[]} columns
 * @property {Row[]} rows From the lowest up.
 * @property {Diagnosis} [diagnosis] Of a skew-T.
 * @property {Diagnosis[]} others Those of all members, if they are wanted.
 *
 * @typedef {{ name: string, title: string, units: string, shown: ShownUnit }} Column
 * @typedef {object} Row
 * @property {number} hpa
 * @property {number} m
 * @property {(number | null | undefined)[]} values In each column's own unit: null where missing, and
 *   undefined where the variable has no such level.
 */

export const SKEW_T = ["temperature", "dew_point", "eastward_wind", "northward_wind"];
/** What a skew-T is read in, unless the scene says otherwise. @type {Scene["units"]} */
const CUSTOMARY = { temperature: "C", speed: "kt" };

/** What a dataset lacks is no failure. @template T @param {Promise<T>} asked */
const ifPresent = (asked) =>
  asked.catch((error) => {
    if (!["unknown_variable", "absent"].includes(error.code)) throw error;
    return undefined;
  });

/** @param {ShownUnit} unit @param {number} value */
export const inUnit = ({ scale, offset }, value) => value * scale + offset;

/**
 * From the first dataset that has the variable: the element's, those of the layers, and the scene's others. Where none has
 * temperature, the dataset's lead variable stands in for the skew-T.
 * @param {Driver} driver @param {Draft} scene @param {NonNullable<Scene["sounding"]>} sounding
 * @returns {Promise<Sounding>}
 */
export async function readSounding(driver, scene, { variable, lon, lat, all_members }) {
  const place = { lon, lat };
  const names = variable ? [variable] : SKEW_T;
  /** @type {(Profile | undefined)[]} */
  let profiles = [];
  /** @type {string | undefined} */
  let dataset;
  for (dataset of new Set([
    undefined,
    ...scene.layers.map((layer) => layer.dataset),
    ...Object.keys(scene.datasets ?? {}),
  ])) {
    // The scene may have gone on to another member by the time that this is answered.
    const layer = dataset ? { dataset } : { member: scene.member };
    const ask = (/** @type {string} */ variable) =>
      ifPresent(profileAt(driver, { variable, ...layer }, place));
    profiles = await Promise.all(names.map(ask));
    if (profiles[0]) break;
  }
  const isSkewT = !variable && !!profiles[0];
  if (!profiles[0]) dataset = undefined;
  // Asking again gives the cause, if there is nothing to show.
  const first = profiles[0] ?? (await profileAt(driver, { variable, member: scene.member }, place));
  const units = { ...(isSkewT && CUSTOMARY), ...scene.units };

  /** @type {Map<string, Row>} */
  const rows = new Map();
  /** @type {Column[]} */
  const columns = [];
  for (const [n, profile] of (isSkewT ? profiles : [first]).entries()) {
    if (!profile) continue;
    const { name, long_name, units: own } = profile.variable;
    for (const [hpa, m, value] of profile.points) {
      const row = rows.get(hpa.toPrecision(7)) ?? { hpa, m, values: [] };
      row.values[columns.length] = value;
      rows.set(hpa.toPrecision(7), row);
    }
    columns.push({
      name: isSkewT ? SKEW_T[n] : name,
      title: long_name || name,
      units: own,
      shown: isSkewT ? shownUnit(own, units) : profile.variable.shown,
    });
  }
  const members = manifestOf(driver, scene, dataset)?.members ?? [];
  const wanted = isSkewT ? [dataset ? undefined : scene.member, ...(all_members ? members.keys() : [])] : [];
  const [diagnosis, ...others] = await Promise.all(
    wanted.map((member) => ifPresent(diagnosisAt(driver, { dataset, member }, place))),
  );
  return {
    place,
    places: placesOf(driver.shown),
    time: first.time,
    member: members.length > 1 ? members[scene.member ?? 0] : undefined,
    axis: isSkewT ? "pressure" : first.axis,
    isStandard: first.relation === "standard_atmosphere",
    isSkewT,
    standsIn: !variable && !isSkewT,
    units,
    diagnosis,
    others: others.filter((other) => !!other),
    columns,
    rows: [...rows.values()].sort((a, b) => b.hpa - a.hpa),
  };
}

/** Quoted, and so that no spreadsheet takes it for a formula. @param {string} name */
const asText = (name) => `"${name.replace(/^[\s=+\-@]/, "'$&").replaceAll('"', '""')}"`;

/** In degrees, or off the Earth in km. @param {Sounding} sounding */
const coordinatesOf = ({ place: { lon, lat }, places }) => [
  places.unit("lon").shown(lon),
  places.unit("lat").shown(lat),
];

/** All levels, in the units that are shown. @param {Sounding} sounding */
export function toCsv(sounding) {
  const { places, time, member, axis, isStandard, units, columns, rows } = sounding;
  const standard = (/** @type {Axis} */ derived) => (isStandard && axis !== derived ? "standard_" : "");
  const hasFlightLevels = altitudeUnit({ vertical: { axis }, units }).name === "FL";
  const digits = (/** @type {number} */ value) => Number(value.toPrecision(6));
  const header = [
    ...["time", "member", ...(places.isOnEarth ? ["lon", "lat"] : ["x_km", "y_km"])],
    `${standard("pressure")}pressure_hpa`,
    `${standard("height")}height_m`,
    ...(hasFlightLevels ? ["flight_level"] : []),
    ...columns.map(({ name, shown }) => asText(`${name} (${shown.name.replace("°", "deg")})`)),
  ];
  const lines = rows.map(({ hpa, m, values }) => [
    ...[time, member ?? 0, ...coordinatesOf(sounding), digits(hpa), digits(m)],
    ...(hasFlightLevels
      ? [digits(JSON.parse(glue.altitude(`"${axis}"`, JSON.stringify(units), hpa))[1])]
      : []),
    ...columns.map(({ shown }, n) => (values[n] == null ? "" : digits(inUnit(shown, values[n])))),
  ]);
  return [header, ...lines].map((line) => `${line.join(",")}\r\n`).join("");
}

/** @param {Sounding} sounding */
export function fileName(sounding) {
  const { time, isSkewT, columns } = sounding;
  const name = isSkewT ? "sounding" : plainName(columns[0].name);
  return `skybrick_${name}_${coordinatesOf(sounding).join("_")}_${time.replaceAll(":", "")}.csv`;
}
