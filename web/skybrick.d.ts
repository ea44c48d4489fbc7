// The types of the package's main entry.

import type { CatalogueEntry, Listeners, Questions, RequestHook, Settings, Strings } from "./api.js";

export type * from "./api.js";
export type * from "./scene.js";

export interface ViewerMembers extends Settings, Questions {
  /** Newest first; empty without a catalogue. */
  readonly catalogueEntries: CatalogueEntry[];
  request: RequestHook | undefined;
  /** A URL that restores the whole scene. It pins the run and the time, or follows the latest. */
  link(options?: { latest?: boolean }): string;
  openLink(link: string): void;
}

export type SkybrickViewer = ViewerMembers & Listeners & HTMLElement;
export const SkybrickViewer: { new (): SkybrickViewer; prototype: SkybrickViewer };

/** By lower-case language tag. */
export const strings: Record<string, Strings>;

declare global {
  interface HTMLElementTagNameMap {
    "skybrick-viewer": SkybrickViewer;
  }
}
