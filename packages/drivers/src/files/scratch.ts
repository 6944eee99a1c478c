import {
  accessSync,
  chmodSync,
  constants,
  lstatSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmdirSync,
  rmSync,
  unlinkSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, sep } from "node:path";
import { unshared, type World } from "#runner";
import { startCleanUpScript } from "../process/clean-up-script.js";

const MEMORY = "/dev/shm";

/** By where they lie, the folders that hold this process's scratch folders. */
const homes = new Map<string, string>();
let hasMemory: boolean | undefined;

/** `rmSync` learns that a folder is not empty from an exception, which costs a short run a fifth of its time. */
function remove(folder: string): void {
  try {
    // What a link points to is not ours to empty.
    if (lstatSync(folder).isSymbolicLink()) return unlinkSync(folder);
    for (const entry of readdirSync(folder, { withFileTypes: true }))
      (entry.isDirectory() ? remove : unlinkSync)(folder + sep + entry.name);
    rmdirSync(folder);
  } catch {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** A folder that goes when this process does, however that is. */
function makeHome(parent: string): string {
  const home = mkdtempSync(join(realpathSync(parent), "inquest-"));
  // A server that runs as another user must be able to reach a scratch folder that it is given.
  chmodSync(home, 0o711);
  // A server that is being killed at the same moment may still add a file.
  const last = startCleanUpScript('read -r _; rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }', home);
  process.once("exit", () => {
    remove(home);
    last.cancel();
  });
  homes.set(parent, home);
  return home;
}

export interface ScratchOptions {
  /** Puts it on a file system in memory, if the machine has one and `TMPDIR` is not set. */
  inMemory?: boolean | undefined;
}

/**
 * An empty folder that is removed after the run or, inside `world.once`, with the resource. The evidence digest sees
 * `name` in place of its path.
 */
export function scratch({ driver }: World, name: string, { inMemory }: ScratchOptions = {}): string {
  const parent = inMemory && !process.env["TMPDIR"] && (hasMemory ??= isWritable(MEMORY)) ? MEMORY : tmpdir();
  const folder = mkdtempSync((homes.get(parent) ?? driver.outside(() => unshared(() => makeHome(parent)))) + sep);
  driver.ambient(name, folder);
  driver.defer(() => remove(folder));
  return folder;
}
