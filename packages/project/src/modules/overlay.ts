import type { Sources } from "./sources.js";

/** Text that stands in for some of a project's files. One overlay is one copy of the project's modules. */
export interface Overlay {
  sources: Sources;
  /** For files that are data, and so can hold no probe: the sites that reading each one reaches. */
  sitesByFile?: Record<string, number[]>;
}

/** The files by which other processes and threads get an overlay, and tell what they ran of it. */
export const SHARED = { overlay: "overlay.json", reports: "reports" } as const;

/** A report that is not a site's number: an instrumented module threw as it loaded. */
export const LOAD_FAILED = "load-failed";
