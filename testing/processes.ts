import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

/** For tests. A process that has died but has not been reaped still takes signals, so this looks at its state. */
export function isAlive(pid: number): boolean {
  try {
    if (existsSync("/proc")) return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "latin1"));
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).includes("Z");
  } catch {
    return false;
  }
}
