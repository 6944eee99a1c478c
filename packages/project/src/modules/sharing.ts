/** Shares an overlay with child processes and threads, through a temporary folder. */
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Overlay } from "./overlay.js";
import { readFromDisk, useSources } from "./sources.js";

const SHARED = { overlay: "overlay.json", reports: "reports" } as const;

/** A report that is not a site's number: an instrumented module threw as it loaded. */
export const LOAD_FAILED = "load-failed";

/** What children have told of an overlay. */
export interface Reports {
  sites: number[];
  loadFailed: boolean;
}

export class Sharing {
  /** It is made for the first child, so most mutants never pay for it. */
  #folder: string | undefined;

  constructor(readonly overlay: Overlay) {}

  /** The module that a child must import first. */
  get preload(): string {
    if (this.#folder === undefined) {
      this.#folder = mkdtempSync(join(tmpdir(), "inquest-mutant-"));
      writeFileSync(join(this.#folder, SHARED.overlay), JSON.stringify(this.overlay));
      writeFileSync(join(this.#folder, SHARED.reports), "");
    }
    return new URL(`./preload.js?folder=${encodeURIComponent(this.#folder)}`, import.meta.url).href;
  }

  get reports(): Reports {
    const lines = this.#folder ? readFromDisk(join(this.#folder, SHARED.reports), "utf8").split("\n") : [];
    const sites = [...new Set(lines)].filter((line) => /^\d+$/.test(line)).map(Number);
    return { sites, loadFailed: lines.includes(LOAD_FAILED) };
  }

  close(): void {
    if (this.#folder) rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
    this.#folder = undefined;
  }
}

/** For a child: tells what it has run. It does so at once, since a scenario may kill it at any moment. */
export function report(folder: string, what: number | typeof LOAD_FAILED): void {
  try {
    appendFileSync(join(folder, SHARED.reports), `${what}\n`);
  } catch {
    // This process has outlived its mutant, and nobody is listening.
  }
}

/** For each thread of a child: takes on the overlay in a folder. */
export function adopt(folder: string): void {
  const { sources, sitesByFile } = JSON.parse(readFromDisk(join(folder, SHARED.overlay), "utf8")) as Overlay;
  useSources(sources, (file) => sitesByFile?.[file]?.forEach((site) => report(folder, site)));
}
