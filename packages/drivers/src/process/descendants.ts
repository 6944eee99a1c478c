/** A process and all that it has started. */
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { type CleanUpScript, startCleanUpScript } from "./clean-up-script.js";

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
export function markedWith(mark: string): number[] {
  const pids = orNothing(() => readdirSync("/proc"))?.filter((entry) => /^\d+$/.test(entry)) ?? [];
  return pids.filter((pid) => orNothing(() => readFileSync(`/proc/${pid}/environ`))?.includes(mark)).map(Number);
}

const KILL_DESCENDANTS = `
  if read -r _; then read -r _; else kill -s KILL -- "-$1"; fi
  for file in $(grep -ls "$2" /proc/[0-9]*/environ); do pid=\${file#/proc/}; kill -s KILL "\${pid%/*}"; done`;

/** Kills a group, and the processes that carry a mark, if this process dies. A line sent to it says that the group is gone. */
export const killDescendantsAtExit = (group: number, mark: string): CleanUpScript =>
  startCleanUpScript(KILL_DESCENDANTS, String(group), mark);

function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
