import { createHash } from "node:crypto";
import { appendFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Memory } from "./decide.js";
import type { ReadPosition } from "./tail.js";

export interface Saved {
  bookmark: ReadPosition;
  memory: Memory;
}

/** The hook's files: one for each session, and `incidents.jsonl`. */
export class StateFolder {
  readonly #file: string;

  constructor(
    private readonly folder: string,
    session: string,
  ) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    this.#file = join(folder, `${createHash("sha256").update(session).digest("hex").slice(0, 32)}.json`);
  }

  /** A file that is missing or damaged costs only a fresh read of the transcript. */
  load(): Saved | undefined {
    try {
      const saved = JSON.parse(readFileSync(this.#file, "utf8")) as Saved;
      const counts = [saved.bookmark.offset, saved.memory.holds];
      return counts.every((count) => Number.isInteger(count) && count >= 0) && saved.memory.arming ? saved : undefined;
    } catch {
      return undefined;
    }
  }

  save(saved: Saved): void {
    const draft = `${this.#file}.${process.pid}`;
    writeFileSync(draft, JSON.stringify(saved));
    renameSync(draft, this.#file);
  }

  recordIncident(incident: Record<string, unknown>): void {
    appendFileSync(join(this.folder, "incidents.jsonl"), `${JSON.stringify(incident)}\n`);
  }
}

export const defaultStateFolder = (): string =>
  join(process.env["XDG_STATE_HOME"] || join(homedir(), ".local/state"), "inquest-loop");
