/** Shares an overlay with child processes and threads, through a temporary folder. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LOAD_FAILED, type Overlay, SHARED } from "./overlay.js";
import { readFromDisk } from "./sources.js";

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
