// The scene. docs/reference/scene.md explains its members.

export type Pair = [number, number];
export type Axis = "pressure" | "height";
export type Projection = "data" | "globe" | "north_polar" | "south_polar" | "lambert" | "mercator";
export type LayerType =
  "isosurface" | "volume" | "slice" | "contours" | "barbs" | "streamlines" | "trajectories";
export type SliceAxis = "level" | "lon" | "lat" | "path" | "sweep";
export type Statistic = "mean" | "spread" | "min" | "max" | "above" | "below" | "percentile";
/** A name, or ascending values with their colours. */
export type Palette = string | [number, string | null][];

export interface Cut {
  lon: number;
  lat: number;
  facing: number;
  tilt?: number;
}

export interface Layer {
  type: LayerType;
  /** A name, or a formula after `=`. */
  variable?: string;
  dataset?: string;
  member?: number;
  statistic?: Statistic;
  threshold?: number;
  percentile?: number;
  minus?: string;
  /** For a total such as rain: only what was added since the time before. */
  per_interval?: boolean;
  tropopause?: boolean;
  hidden?: boolean;
  /** The one of two or four panels that it shows in, from 0. */
  panel?: number;
  clip?: { level?: Pair; lon?: Pair; lat?: Pair; plane?: Cut; quadrant?: Cut };
  filter?: Pair;
  where?: { variable: string; range: Pair };
  value?: number;
  color?: string;
  color_by?: string;
  normals?: { to?: number };
  /** From 0 to 1 for an isosurface or a slice; a volume's may be points of value and opacity. */
  opacity?: number | Pair[];
  lit?: boolean;
  method?: "raycast" | "slices";
  palette?: Palette;
  range?: Pair;
  axis?: SliceAxis;
  at?: number;
  /** Whether each gate of a sweep has one colour. */
  sharp?: boolean;
  interval?: number;
  values?: number[];
  /** All contours, or none. Without it, those below zero are. */
  dashed?: boolean;
  /** The contours of every member of an ensemble. */
  spaghetti?: boolean;
  /** Where trajectories start: at points of longitude, latitude and level, or else in a box. */
  seeds?: {
    points?: number[][];
    lon?: Pair;
    lat?: Pair;
    level?: Pair;
    count?: number;
    on?: { variable: string; value: number };
  };
  start?: string;
  hours?: number;
  ascent?: number;
  steady?: boolean;
  moist?: boolean;
}

export interface Note {
  type: "text" | "arrow" | "line" | "outline" | `${"cold" | "warm" | "occluded" | "stationary"}_front`;
  /** Each has a longitude and a latitude, and off the map also a level. */
  points: number[][];
  text?: string;
  color?: string;
}

export interface Scene {
  notes?: Note[];
  caption?: string;
  /** Whole scenes that a reader steps through. */
  story?: Scene[];
  /** The one of those that was gone to last. */
  step?: number;
  version?: number;
  time?: string;
  latest?: boolean;
  /** Which scan of a sweep that the radar has repeated within `time`, from 0. */
  repeat?: number;
  member?: number;
  projection?: Projection;
  /** The longitude and latitude that a polar or a Lambert map is drawn around. */
  centre?: Pair;
  vertical?: { axis?: Axis; range?: Pair; exaggeration?: number };
  camera?: {
    lon?: number;
    lat?: number;
    level?: number;
    distance_km?: number;
    heading?: number;
    pitch?: number;
    /** Straight down, without perspective. The heading and the pitch are kept for the way back. */
    chart?: boolean;
  };
  map?: boolean;
  shadows?: boolean;
  terrain?: boolean;
  rings?: boolean;
  units?: { speed?: "m/s" | "kt"; temperature?: "K" | "C"; altitude?: "hPa" | "km" | "FL" | "m" };
  path?: Pair[];
  flight?: { departure: string; speed_kt: number; flight_level: number };
  sounding?: { lon: number; lat: number; variable?: string; all_times?: boolean; all_members?: boolean };
  storm?: {
    lon: number;
    lat: number;
    time?: string;
    radius_km?: number;
    /** Eastward and northward, in m/s. */
    motion?: Pair;
    minutes?: number;
    follow?: boolean;
    /** Its place at the scene's time. */
    now?: Pair;
  };
  /** For hail: the heights of 0 and −20 °C, in m. */
  isotherms?: Pair;
  datasets?: Record<string, string>;
  /** Of slices on one surface, the later lies over the earlier. */
  layers?: Layer[];
}
