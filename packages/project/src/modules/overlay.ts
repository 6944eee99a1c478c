import type { Sources } from "./sources.js";

/** Text that stands in for some of a project's files. One overlay is one copy of the project's modules. */
export interface Overlay {
  sources: Sources;
  /** For files that are data, and so can hold no probe: the sites that reading each one reaches. */
  sitesByFile?: Record<string, number[]>;
}
