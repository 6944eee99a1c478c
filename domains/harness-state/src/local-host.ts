import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, open, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { printable } from "./printable.js";
import { codeOf, type Host } from "./seat.js";

const FILE_LIMIT = 2 ** 20;

/** This machine. A writer gives up on a lock that another live process has held for `timeoutMs`. */
export function localHost(timeoutMs = 5000): Host {
  return {
    fs: { mkdir, rename, rm, writeFile, readFile: readSmallFile },
    locked: (path, work) => flocked(path, timeoutMs, work),
    mayBeAlive,
    ptyRoot: process.env.PTY_ROOT || undefined,
    warn: (message) => console.error(`inquest-seat: ${printable(message)}`),
  };
}

/** A pipe or a huge file in a record's place must not hang the roster. */
async function readSmallFile(path: string): Promise<string> {
  const found = await stat(path);
  if (!found.isFile() || found.size > FILE_LIMIT) throw new Error(`${path} is not a plain file of at most 1 MiB`);
  return readFile(path, "utf8");
}

/**
 * flock(2), which st2 takes on the same file, and which the kernel frees when its holder dies. Node cannot call it, so
 * the `flock` command does, on a descriptor that it shares with us. The lock belongs to the open file: it outlasts the
 * command, and ends when we close the file.
 */
async function flocked<T>(path: string, timeoutMs: number, work: () => Promise<T>): Promise<T> {
  const file = await open(path, "a");
  try {
    const taker = spawn("flock", ["-x", "3"], {
      stdio: ["ignore", "ignore", "ignore", file.fd],
      env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}` },
      // Out of our process group, or the SIGTERM of a stop would end it.
      detached: true,
    });
    const timeout = setTimeout(() => taker.kill("SIGKILL"), timeoutMs);
    const [code] = await once(taker, "exit")
      .catch((error: Error) => Promise.reject(new Error(`the flock command cannot be run (${error.message})`)))
      .finally(() => clearTimeout(timeout));
    if (code === null) throw new Error(`another process has held ${path} for ${timeoutMs} ms`);
    if (code !== 0) throw new Error(`${path} cannot be locked (flock ended with code ${code})`);
    return await work();
  } finally {
    await file.close();
  }
}

async function mayBeAlive(pid: number): Promise<boolean> {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
  // A process that has died still takes signals until its parent reaps it.
  const status = await readFile(`/proc/${pid}/status`, "utf8").catch(() => "");
  return !/^State:\s+Z/m.test(status);
}
