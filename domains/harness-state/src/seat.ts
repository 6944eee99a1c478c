import type * as fs from "node:fs/promises";

/** What the record's readers and writers need from the machine. `local-host.ts` has the real one. */
export interface Host {
  fs: Pick<typeof fs, "mkdir" | "rename" | "rm" | "writeFile"> & {
    readFile(path: string, encoding: "utf8"): Promise<string>;
  };
  /** Runs `work` under an exclusive lock on the file. A holder that dies loses the lock. */
  locked<T>(path: string, work: () => Promise<T>): Promise<T>;
  /** False only on proof that there is no such process. */
  mayBeAlive(pid: number): Promise<boolean>;
  /** A second place for pid files, beside the seat itself: that of st2's pty sessions. */
  ptyRoot?: string;
  warn(message: string): void;
}

/** An agent's folder, on its machine. */
export interface Seat {
  host: Host;
  folder: string;
}

/** A mistake in the arguments or in what they name: exit code 2. */
export class Refusal extends Error {}

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
