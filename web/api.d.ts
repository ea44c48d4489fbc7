// What the element and the iframe's client have in common. docs/reference/element.md explains it.

import type { Axis, Layer, Pair, Scene } from "./scene.js";

export interface Place {
  lon: number;
  lat: number;
  pressure_hpa?: number;
  height_m?: number;
}

export interface Hit extends Place {
  /** Its index among the scene's layers. */
  layer: number;
  value: number;
  /** Of the variable that an isosurface is coloured by. */
  color_value?: number | null;
}

export interface Variable {
  name: string;
  long_name: string;
  units: string;
  standard_name?: string;
  level_type: string;
  axis: Axis;
  /** Whether it has no levels. */
  surface?: boolean;
}

export interface CatalogueEntry {
  /** Absolute. */
  url: string;
  /** The runs of one series share it. */
  title: string;
  run: string | null;
  /** The first and the last. */
  times: [string, string];
}

export type ErrorCode =
  | "old_browser"
  | "no_device"
  | "device_failed"
  | "device_replaced"
  | "reduced_detail"
  | "no_updates"
  | "stale_data"
  | "bad_file"
  | "file_too_large"
  | "local_data"
  | "fetch_failed"
  | "not_a_dataset"
  | "newer_version"
  | "damaged_data"
  | "bad_scene"
  | "bad_link"
  | "bad_formula"
  | "bad_place"
  | "bad_catalogue"
  | "bad_geojson"
  | "bad_palette"
  | "unknown_variable"
  | "wrong_axis"
  | "absent"
  | "expired_run"
  | "not_ready"
  | "closed"
  | "forbidden_origin"
  | "bad_message"
  | "no_answer"
  | "internal"
  // Later versions may add codes.
  | (string & {});

/** What is thrown, and what promises reject with. */
export interface SkybrickError extends Error {
  code: ErrorCode;
}

export type Source = "user" | "api";

/** The `detail` of each event. */
export interface ViewerEvents {
  progress: { pending: number };
  /** `ranges` has the values at the ends of each layer's palette. */
  settled: { time: string | null; run: string | null; full_resolution: boolean; ranges: (Pair | null)[] };
  scenechange: { scene: Scene; source: Source };
  datachange: { dataset: string };
  hover: { hit: Hit | null; x: number; y: number };
  pick: { hit: Hit | null; x: number; y: number };
  error: { code: ErrorCode; message: string; fatal: boolean };
}

/** Ascending values with their colours, by name. */
export type Palettes = Record<string, [number, string | null][]>;

/** A geometry, a feature, or a collection of either. */
export type GeoJson = object;

export interface Overlay {
  /** Or its URL. */
  data: GeoJson | string;
  /** `#rrggbb`. A feature's own `stroke` outranks it. */
  color?: string;
  /** In CSS pixels. */
  width?: number;
}

export interface RequestOptions {
  headers?: Record<string, string>;
  credentials?: RequestCredentials;
  /** With `follow`, the headers go wherever the server redirects to, but not for a dataset that only a scene names. */
  redirect?: "error" | "follow";
}

export type RequestHook = (url: string) => RequestOptions | undefined | Promise<RequestOptions | undefined>;

/** Any of the keys of `strings.en`. */
export interface Strings {
  [key: string]: string | string[] | Strings | ((...values: never[]) => string);
}

export interface Questions {
  /** The dataset is described, the device is up and the scene has its defaults. */
  readonly ready: Promise<void>;
  /** Resolves when the current scene is on screen at full quality. */
  settled(): Promise<void>;
  /** Draws one frame from scratch, exact or as a drag does, and resolves when the GPU has finished it. */
  redraw(options?: { quality?: "full" | "moving" }): Promise<void>;
  /** What is drawn at a CSS pixel of the element. */
  pick(x: number, y: number): Promise<Hit | null>;
  /** The exact value of a variable or of a layer's field, or NaN where it is missing. */
  probe(variable: string | Partial<Layer>, place: Place): Promise<number>;
  variables(): Promise<Variable[]>;
  times(): Promise<string[]>;
  members(): Promise<number[]>;
  /** A PNG of the settled picture, with its title and legends. */
  screenshot(): Promise<File>;
  /** Glides to a step of the scene's story, counted from 0. */
  showStep(step: number): Promise<void>;
  /** Looks for new times and runs now. */
  checkForUpdates(): Promise<void>;
}

/** What a host sets, on the element or through an iframe. */
export interface Settings {
  src: string;
  catalogue: string;
  /** The URL of the dataset on show. Setting another run of its series keeps the scene. */
  datasetUrl: string;
  /** Gets a copy, or replaces it. What is left out takes its default. */
  scene: Scene;
  palettes: Palettes;
  overlays: Overlay[];
  /** GeoJSON, its URL or `"none"`, in place of the built-in borders. */
  borders: GeoJson | string | null;
  /** XYZ tiles for the ground, such as `https://host/{z}/{x}/{y}.png`. Empty for none. */
  tiles: string;
  /** Shown as text while there are tiles. */
  tilesCredit: string;
  strings: Strings | undefined;
  /** The page that links point at, if not this one. */
  pageUrl: string;
}

export interface Listeners {
  addEventListener<Name extends keyof ViewerEvents>(
    name: Name,
    listener: (event: CustomEvent<ViewerEvents[Name]>) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  removeEventListener<Name extends keyof ViewerEvents>(
    name: Name,
    listener: (event: CustomEvent<ViewerEvents[Name]>) => void,
    options?: boolean | EventListenerOptions,
  ): void;
}
