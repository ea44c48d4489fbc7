// The types of the iframe's client.

import type { CatalogueEntry, Listeners, Questions, RequestOptions, Settings } from "./api.js";
import type { Scene } from "./scene.js";

export type * from "./api.js";
export type * from "./scene.js";

/** As the element's members and attributes. URLs are relative to iframe.html, and `strings` have no functions. */
export interface RemoteOptions extends Partial<Settings> {
  series?: string;
  theme?: "light" | "dark" | "";
  lang?: string;
  hide?: string;
  request?: RequestOptions | null;
}

export interface RemoteViewer extends Questions, Listeners {
  getScene(): Promise<Scene>;
  setScene(scene: Scene): Promise<void>;
  datasetUrl(): Promise<string>;
  catalogueEntries(): Promise<CatalogueEntry[]>;
  configure(options: RemoteOptions): Promise<void>;
  link(options?: { latest?: boolean }): Promise<string>;
  openLink(link: string): Promise<void>;
  /** Stops listening, and rejects what is open. */
  close(): void;
}

/** It may be called before or after the frame has loaded. */
export function connect(frame: HTMLIFrameElement, options?: RemoteOptions): RemoteViewer;
