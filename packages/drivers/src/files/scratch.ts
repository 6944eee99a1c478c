import { accessSync, constants, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { World } from "#runner";

const MEMORY = "/dev/shm";

let parents: { disk: string; memory: string } | undefined;

function findParents(): NonNullable<typeof parents> {
  const disk = realpathSync(tmpdir());
  try {
    accessSync(MEMORY, constants.W_OK);
    return { disk, memory: process.env["TMPDIR"] ? disk : MEMORY };
  } catch {
    return { disk, memory: disk };
  }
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
  parents ??= findParents();
  const folder = mkdtempSync(join(inMemory ? parents.memory : parents.disk, "inquest-"));
  driver.ambient(name, folder);
  driver.defer(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}
