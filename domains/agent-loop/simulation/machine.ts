/** The root's machine: its files, its shell and the processes that it leaves running. */
import { resolve } from "node:path";
import type { FileState } from "../src/endings.js";

export const REPO = "/srv/shop";
export const MINUTE = 60_000;

const EPOCH = Date.UTC(2026, 9, 1, 22);
const LEG_MS = 20_000;

export const sleep = (ms: number): Promise<void> => new Promise((wake) => setTimeout(wake, ms));

/** Lets actors wait until something is so. */
export class Changes {
  #waiting: (() => void)[] = [];

  announce(): void {
    for (const wake of this.#waiting.splice(0)) wake();
  }

  async until(isSo: () => boolean): Promise<void> {
    while (!isSo()) await new Promise<void>((wake) => this.#waiting.push(wake));
  }
}

export interface Executed {
  output: string;
  exit_code?: number;
  session_id?: number;
}

export class Machine {
  readonly files = new Map<string, FileState>();
  readonly #began = Date.now();
  readonly #sessions = new Set<number>();
  readonly #changes = new Changes();
  #lastTick = 0;
  #nextSession = 4100;
  #legsRunning = 0;
  #off = false;

  /** `oneLegAtATime` is a sandbox that refuses a check while another runs. */
  constructor(private readonly oneLegAtATime = false) {}

  /** The wall time. No two things happen in the same millisecond. */
  tick(): number {
    return (this.#lastTick = Math.max(this.#lastTick + 1, EPOCH + Date.now() - this.#began));
  }

  write(path: string, text: string, type: FileState["type"] = "file"): void {
    this.files.set(resolve(REPO, path), { type, modified: this.tick(), text });
  }

  applyPatch(patch: string): string {
    const path = /^\*\*\* Add File: (.*)$/m.exec(patch)![1]!;
    this.write(path, (patch.match(/^\+.*$/gm) ?? []).map((line) => `${line.slice(1)}\n`).join(""));
    return `Success. Updated the following files:\nA ${path}`;
  }

  async exec(cmd: string): Promise<Executed> {
    const [program, ...args] = cmd.split(" ");
    if (program === "tail") {
      this.#sessions.add(++this.#nextSession);
      this.#changes.announce();
      return { output: "", session_id: this.#nextSession };
    }
    if (program === "npm") {
      if (this.oneLegAtATime && this.#legsRunning > 0) throw new Error("exec_command rejected: one check at a time");
      this.#legsRunning++;
      await sleep(LEG_MS);
      this.#legsRunning--;
    }
    const read = program === "cat" ? args.map((path) => this.files.get(resolve(REPO, path))?.text ?? "") : [];
    return { output: read.join(""), exit_code: 0 };
  }

  /** Ends a session's process. False if it had already ended. */
  async end(session: number): Promise<boolean> {
    return this.#sessions.delete(session);
  }

  /** The first session that is left running, or `undefined` if the machine is switched off first. */
  async firstSession(): Promise<number | undefined> {
    await this.#changes.until(() => this.#off || this.#sessions.size > 0);
    return [...this.#sessions][0];
  }

  shutDown(): void {
    this.#off = true;
    this.#changes.announce();
  }
}
