// Units, and what the status and the queries say of computed fields.
// docs/reference/methods.md has the methods.

import type { Place } from "./api.js";

/** A value is shown as `value * scale + offset`. */
export interface ShownUnit {
  name: string;
  scale: number;
  offset: number;
}

/** A variable as its dataset describes it. */
export interface Quantity {
  name: string;
  long_name: string;
  caption: Text;
  units: string;
  shown: ShownUnit;
  standard_name: string | null;
  level_type: string;
  surface: boolean;
}

/** Words for `say` to put in the page's language. `key` names an entry of the strings. */
export type Text =
  string | number | Text[] | { time: string } | { key: string; english: string; values: Text[] };

export interface Legend {
  layer: number;
  name: Text;
  value: Text;
  has_swatch: boolean;
  bars: Bar[];
  keys: [string, Text][];
  note: Text;
  warning: Text;
  footnote: Text;
}

export interface Bar {
  caption: Text;
  unit: string;
  stops: [number, string | null][];
  ticks: [number, string][];
  opacity: number;
}

/** What puts a layer on the other vertical axis than its own. */
export type Relation = "geopotential" | "standard_atmosphere";

export interface LayerDescription {
  name: Text;
  position: Text;
  source: Text;
  /** Of the layer's own values, which for a probability are "%". */
  shown: ShownUnit;
  /** The variable itself, in whose unit `threshold` is. */
  variable: Quantity | null;
  /** Null for "altitude". */
  color_by: Quantity | null;
  where: Quantity | null;
}

/** The greatest or least value in view, with `pressure_hpa` or `height_m` as the scene's axis is. */
export interface Extreme extends Place {
  value: number;
}

/** A radar's read-outs at a place. What does not apply to the layer is null. */
export interface Storm {
  /** Along the beam. */
  range_km: number | null;
  azimuth: number | null;
  height_m: number;
  column_max: number | null;
  /** Of 18 dBZ, above sea level. */
  echo_top_m: number | null;
  /** The echo goes on to where the data end, so its real top is higher. */
  echo_top_is_cut: boolean;
}

/** A field over a place, on its own levels from the lowest up. */
export interface Profile {
  variable: Quantity;
  time: string;
  /** The field's own. `relation` gives the other. */
  axis: "pressure" | "height";
  relation: Relation;
  points: [hpa: number, m: number, value: number | null][];
}

export type Parcel = "surface" | "mixed" | "most_unstable";

/** As in `crates/field/src/sounding`. Pressures are in Pa, and all else in SI units too. */
export interface Ascent {
  cape: number;
  cin: number;
  lcl: number;
  lfc: number | null;
  el: number | null;
  /** A pressure, and the virtual temperatures of the parcel and of the air around it. */
  path: number[][];
}

export interface Hodograph extends Record<`shear_0_${1 | 6}km` | `srh_0_${1 | 3}km`, number | null> {
  right_mover: (number | null)[];
  left_mover: (number | null)[];
  /** A height above the lowest level, and its wind. */
  points: number[][];
}

export interface Diagnosis extends Record<Parcel, Ascent | null> {
  levels: { pa: number; temperature: number; dew_point: number | null }[];
  precipitable_water: number | null;
  hodograph: Hodograph | null;
}

/** Of one layer. A point has its x and y in CSS pixels, its seconds, and how much of it shows. */
export interface Particles {
  color: string | null;
  lines: number[][][];
}
