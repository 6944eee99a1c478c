/** `#project/process`: starts a worker's process. It loads little, so that a command can do that before all else. */
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { findRoot } from "../root.js";
import { nodeFlags } from "./node-flags.js";

const MAIN = fileURLToPath(new URL("./main.js", import.meta.url));
/** Node's number of threads for V8's compiler and collector. On 2 cores they would take most of the machine. */
const USUAL_THREADS = 4;

let ahead: { child: ChildProcess; key: string } | undefined;

const handlesOf = (child: ChildProcess): (ChildProcess | Socket)[] => [child, ...(child.stdio.slice(3) as Socket[])];

export function startProcess(root: string, number: number, flags: readonly string[]): ChildProcess {
  const threads = Math.min(USUAL_THREADS, Math.max(1, availableParallelism() - 1));
  const args = [`--v8-pool-size=${threads}`, ...flags, MAIN, root, String(number)];
  if (ahead?.key === args.join("\0")) {
    const { child } = ahead;
    ahead = undefined;
    for (const handle of handlesOf(child)) handle.ref();
    return child;
  }
  // Its own process group keeps Ctrl-C from it, and takes along whatever it leaves running. What it prints goes to
  // standard error, so that standard output holds results alone.
  return spawn(process.execPath, args, {
    stdio: ["ignore", 2, 2, "pipe", "pipe"],
    detached: process.platform !== "win32",
  });
}

/** Starts the first worker of the project in the working folder, which then loads while the command itself does. */
export function startAhead(): void {
  const child = startProcess(findRoot(process.cwd()), 0, nodeFlags(0, undefined));
  const forget = (): void => void (ahead?.child === child && (ahead = undefined));
  ahead = { child: child.on("error", forget).on("exit", forget), key: child.spawnargs.slice(1).join("\0") };
  for (const handle of handlesOf(child)) handle.unref();
  process.on("exit", () => ahead?.child.kill("SIGKILL"));
}
