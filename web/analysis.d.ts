// Units, and what the status and the queries say of computed fields. docs/analysis.md has the methods.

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
  units: string;
  shown: ShownUnit;
}

/** What puts a layer on the other vertical axis than its own. */
export type Relation = "geopotential" | "standard_atmosphere";

/** The members of a layer's status that tell what its values are. */
export interface LayerSource {
  /** Of the layer's own values, whose `units` are "%" for a probability. */
  shown: ShownUnit;
  /** The variable itself, in whose unit `threshold` is. */
  variable: Quantity | null;
  /** Null for "altitude". */
  color_by: Quantity | null;
  where: Quantity | null;
  /** The valid time of its data, which is not the scene's where its dataset has other times. */
  time: string | null;
  run: string | null;
  /** How many members a statistic rests on. */
  members: number | null;
  relation: Relation | null;
  /** The values at the ends of its normal curves' palette, from the isovalue on. */
  normals: [number, number] | null;
}

/** The greatest or least value in view, with `pressure_hpa` or `height_m` as the scene's axis is. */
export interface Extreme {
  lon: number;
  lat: number;
  pressure_hpa?: number;
  height_m?: number;
  value: number;
}

/** A radar's read-outs at a place. What does not apply to the layer is null. */
export interface Storm {
  /** Along the beam. */
  range_km: number | null;
  azimuth: number | null;
  elevation: number | null;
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
