// Finds places by their names or coordinates. src/world/map/places.rs describes the files.

import { fetchOwn, mapUrl } from "../runtime.js";
import { kmBetween } from "./places.js";

/** @typedef {{ name: string, detail: string, lon: number, lat: number }} Spot */
/** @typedef {Spot & { isAirport: boolean, room: number, ownKey: string, wholeKey: string }} Entry */

const FILES = ["map-cities.bin", "map-towns.bin", "map-airports.bin"];
/** @type {Record<string, string>} */
const UNMARKED = { ø: "o", ł: "l", đ: "d", ð: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th" };

/** Lower-case words without accents, each after a space. @param {string} words */
const keyOf = (words) =>
  ` ${words}`
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\p{M}'‘’ʻʼ]/gu, "")
    .replace(/[øłđðıßæœþ]/g, (letter) => UNMARKED[letter])
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .replace(/ saint /g, " st ")
    .trimEnd();

/** @param {Uint8Array} bytes @param {boolean} isAirport @returns {Promise<Entry[]>} */
async function entriesOf(bytes, isAirport) {
  const inflated = new Blob([bytes.slice()]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  const lines = (await new Response(inflated).text()).trimEnd().split("\n");
  return lines.map((line) => {
    const [name, detail, lat, lon, room] = line.split("\t");
    const ownKey = keyOf(name);
    return {
      name,
      detail,
      lon: +lon,
      lat: +lat,
      isAirport,
      room: +room,
      ownKey,
      wholeKey: ownKey + keyOf(detail),
    };
  });
}

/** All viewers share them. @type {Promise<Entry[]> | undefined} */
let loading;

export function loadEntries() {
  const read = (/** @type {string} */ file) =>
    fetchOwn(mapUrl(file)).then((bytes) => entriesOf(bytes, file === FILES[2]));
  loading ??= Promise.all(FILES.map(read)).then((lists) => lists.flat());
  loading.catch(() => (loading = undefined));
  return loading;
}

/** Whole names come first, then names that begin so, then any word. @param {Entry[]} entries @param {string} query */
export function named(entries, query, onlyWhole = false) {
  const key = keyOf(query);
  /** @param {Entry} entry */
  const rank = ({ ownKey, wholeKey }) => (ownKey === key ? 0 : wholeKey.startsWith(key) ? 1 : 2);
  const found = key
    ? entries.filter(({ ownKey, wholeKey }) => (onlyWhole ? ownKey === key : wholeKey.includes(key)))
    : [];
  return found.sort((a, b) => rank(a) - rank(b) || b.room - a.room);
}

/** Within 100 km. @param {Entry[]} entries @param {{ lon: number, lat: number }} place */
export function nearestTown(entries, { lon, lat }) {
  const near = entries.filter((entry) => !entry.isAirport && Math.abs(entry.lat - lat) < 1);
  const gaps = near.map((entry) => Math.hypot(...kmBetween([lon, lat], [entry.lon, entry.lat])));
  return near[gaps.indexOf(gaps.reduce((a, b) => Math.min(a, b), 100))];
}

const ANGLE = String.raw`([+-]?\d+(?:\.\d+)?)\s*°?\s*([NSEW]?)`;
const COORDINATES = new RegExp(String.raw`^${ANGLE}(?:[\s,，;]+|(?<=[NSEW]))${ANGLE}$`);

/** In degrees. The latitude comes first, unless letters say otherwise. @param {string} query */
export function coordinatesOf(query) {
  const [, first, firstSide, second, secondSide] =
    COORDINATES.exec(query.trim().toUpperCase().replaceAll("−", "-")) ?? [];
  if (!first) return null;
  const angles = [
    [first, firstSide],
    [second, secondSide],
  ];
  if (/[EW]/.test(firstSide) || /[NS]/.test(secondSide)) angles.reverse();
  const [lat, lon] = angles.map(([degrees, side]) => (/[SW]/.test(side) ? -Math.abs(+degrees) : +degrees));
  const isSound = !/[EW]/.test(angles[0][1]) && !/[NS]/.test(angles[1][1]);
  return isSound && Math.abs(lat) <= 90 && Math.abs(lon) <= 360 ? { lon, lat } : null;
}
