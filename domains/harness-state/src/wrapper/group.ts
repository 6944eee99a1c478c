/** A provider as a real process, in a group that holds nothing of the wrapper's caller. */
import { type ChildProcess, spawn, type StdioOptions } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Exit, Provider } from "./supervise.js";

export interface Command {
  words: string[];
  env: NodeJS.ProcessEnv;
  stdio: StdioOptions;
}

/**
 * A wrapper that leads its group, as under a terminal or a supervisor, shares the group and the terminal with the
 * provider. One that a script started is in the script's group, which is not ours to kill: the provider then gets a
 * new one.
 */
export async function spawnInGroup(command: Command): Promise<Omit<Provider, "observe"> & { child: ChildProcess }> {
  const leads = signalGroup(process.pid, 0);
  const [program = "", ...args] = command.words;
  const child = spawn(program, args, { env: command.env, stdio: command.stdio, detached: !leads });
  const exited = new Promise<Exit>((resolve) => {
    child.on("exit", (code, signal) => resolve(signal ? { signal: constants.signals[signal] } : { code: code ?? 0 }));
  });
  await once(child, "spawn");

  const group = leads ? process.pid : child.pid!;
  // The terminal tells only its own session that the window has changed.
  if (!leads) process.on("SIGWINCH", () => child.kill("SIGWINCH"));
  const signalAll = (signal: NodeJS.Signals): void => {
    // An interactive shell, for one, moves itself to a group of its own.
    if (leads && signalGroup(child.pid!, 0)) signalGroup(child.pid!, signal);
    signalGroup(group, signal);
  };
  return {
    child,
    exited,
    terminate: () => signalAll("SIGTERM"),
    killAll() {
      signalAll("SIGKILL");
      process.kill(process.pid, "SIGKILL");
    },
  };
}

/** Whether the group exists and took the signal. */
function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}
