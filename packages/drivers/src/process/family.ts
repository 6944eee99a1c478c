/** A process and all that it has started. */
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";

/** A name for an environment variable that every descendant inherits, even one that leaves the process group. */
export const newMark = (): string => `INQUEST_CHILD_${randomBytes(8).toString("hex")}`;

/** Signals a process, or a group by its negated id. Says whether there was one. */
export function send(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall === undefined) throw error;
    return false;
  }
}

/** The living processes that carry a mark. Only Linux can tell. */
export function bearersOf(mark: string): number[] {
  const pids = orNothing(() => readdirSync("/proc"))?.filter((entry) => /^\d+$/.test(entry)) ?? [];
  return pids.filter((pid) => orNothing(() => readFileSync(`/proc/${pid}/environ`))?.includes(mark)).map(Number);
}

function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
