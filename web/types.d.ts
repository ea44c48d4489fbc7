// The shapes of the JSON that src/host/web takes and gives. docs/reference/scene.md explains the scene.

import type { LayerDescription, Legend, Text } from "./analysis.js";
import type { Place, Variable } from "./api.js";
import type { Layer, Pair, Scene } from "./scene.js";

export type * from "./analysis.js";
export type * from "./api.js";
export type * from "./scene.js";

/** A scene while the controls edit it: its parts are there, and Rust refills what is deleted from them. */
export type Draft = Scene & Required<Pick<Scene, "vertical" | "camera" | "layers">>;

export interface Problem {
  code: string;
  message: string;
}

export interface LayerStatus extends LayerDescription {
  layer: Layer;
  extent: Pair | null;
  range: Pair | null;
  problem: Problem | null;
  /** If it shows what a total has gained: from when. */
  since: string | null;
  sweep: { elevations: number[]; index: number; scans: (string | null)[]; scan: number } | null;
}

/** As in `src/layers/radar/cells.rs`. */
export interface Cell
  extends Record<"dbz" | "top_m" | "vil" | "hail_mm" | "hail_probability" | "rotation", number | null> {
  lon: number;
  lat: number;
}

/** The snapshot of `src/engine/snapshot.rs`. */
export interface Status {
  state: "loading" | "settled" | "failed";
  error: Problem | null;
  notices: Problem[];
  pending: number;
  full_resolution: boolean;
  time: string | null;
  run: string | null;
  member: number;
  /** For an idealised run, whose places are lengths and only addressed by degrees. */
  km_per_degree: number | null;
  layers: LayerStatus[];
  gpu_bytes: number;
  /** The one that the picture came from. */
  scene: Draft;
  legends: Legend[];
  labels: Label[];
  /** If there are several. */
  panels: { origin: Pair; size: Pair; caption: Text; caption_at: Pair }[];
  /** The towns ahead of the scene's storm. */
  arrivals: { name: string; time: string }[];
  handles: import("./ui/section-handles.js").Handle[];
  section_edition: number;
  /** How often the radar has scanned the sweeps on show within their volume. */
  scans: number;
  /** From the first picture on. */
  lon_lat_limits: [Pair, Pair];
  reach: { circles_earth: boolean; south: number; north: number };
  is_loaded: boolean;
  histograms: Record<string, Histogram | null>;
  runs: [until: string, run: string | null][];
  opening_time: string | null;
  newest_scan: string | null;
  pin: Pair | null;
  /** Of the highest level, if the data are on pressures. */
  top_hpa: number | null;
}

/** The status at a frame, with the manifest that the frame came from. Both may lag behind the viewer's. */
export interface Shown extends Status {
  manifest: Manifest;
  /** Whether it has fewer pixels than the screen. */
  isCoarse: boolean;
}

export interface Manifest {
  title: string;
  times: string[];
  members: number[];
  /** Other names that stand for a variable. */
  aliases: Record<string, string>;
  /** The named ones, and a radar's products, that its variables allow. */
  formulas: Manifest["variables"];
  /** For each of the variables and then the formulas, by the table of quantities. An unknown one has an empty id. */
  quantities: [
    id: string,
    group: keyof import("./strings.js").Strings["variableGroups"],
    caption: Text,
    palette: string | null,
  ][];
  variables: (Variable & { index: string })[];
  provider?: { credit: string; terms: string; planned_times?: number; stale_after?: string };
}

export interface Histogram {
  range: Pair;
  counts: number[];
}

export interface Label {
  text: string;
  at: Pair;
  align: "start" | "centre" | "end";
  color: string | null;
  faint: boolean;
  /** The corners of a line that goes with the text, counted from `at`. */
  symbol: Pair[];
  /** It stands large above the text, as the H of a high does. */
  letter: string | null;
  /** Of a note or a panel. */
  is_prominent: boolean;
}

/** What contours or barbs on a level read under a pixel. */
export interface Reading extends Place {
  layer: number;
  value: number;
  /** Where a wind comes from, in degrees. */
  direction: number | null;
}

export interface Screen {
  size: Pair;
  pixel_ratio: number;
  covered_right: number;
  covered_bottom: number;
  /** `own` has whether it is dark, and the colours of the background, the sea and the land. */
  theme: "light" | "dark" | { own: [boolean, (string | null)[]] };
}

export interface Wanted {
  key: string;
  url: string;
  resource: "manifest" | "objects" | "map";
  /** The limit on the whole file. */
  most_bytes: number;
  /** Its first byte, and the one after its last. */
  range: Pair | null;
  objects: WantedObject[];
}

export interface WantedObject {
  id: string;
  is_brick: boolean;
  /** In the file. */
  range: Pair | null;
}

export type Gesture =
  { orbit: { by: Pair } } | { pan: { from: Pair; to?: Pair } } | { zoom: { factor: number; at?: Pair } };

/** As in `src/engine/watch.rs`. `plot` has the flat section's CSS size, and the pixel ratio of its fill. */
export interface Watch {
  histograms: Record<string, Partial<Layer>>;
  datasets: string[];
  pin?: Place;
  plot?: number[];
}

/** From a driver to its engine. */
export interface Changes {
  serial: number;
  source?: string;
  /** Without the defaults, and with them. */
  scenes?: [Scene, Scene];
  /** As `Core::set_overlays` takes them. */
  overlays?: [Float32Array, string];
  /** As `Core::set_drape` takes it. */
  drape?: [Uint8Array, number, Float64Array];
  watch?: Watch;
  screen?: Screen;
  memoryMb?: number;
  isVisible?: boolean;
  /** Whether a promise waits for the picture. */
  isAwaited?: boolean;
  isDragging?: boolean;
  /** The `Quality` that a promise waits for. */
  asked?: "smooth" | "exact" | { dragged: number };
  /** As the driver's. */
  loop?: number;
  retry?: boolean;
  redraw?: boolean;
}

/** From an engine to its driver. Strings are JSON. */
export interface News {
  /** Of the last changes that it has taken up. */
  serial: number;
  resolution: string;
  snapshot?: string;
  device?: "lowered" | "replaced";
  /** The device has failed, and another is sought. */
  isInterrupted?: boolean;
  /** With its manifest, if that is another than the last frame's. */
  frame?: { bitmap: ImageBitmap; manifest?: string; isCoarse: boolean };
  section?: { chart: string; fill: ImageData };
}

/** What the controls are drawn from. */
export interface View {
  scene: Draft;
  manifest: Manifest;
  /** Of the last frame, so that no picture stands under the wrong label. */
  shown: Shown;
}

/** A piece of the page. Its nodes are built once and updated in place, so that a drag or the focus survives. */
export interface Part<T = View> {
  node: HTMLElement;
  update(state: T): void;
}
