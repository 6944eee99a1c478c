import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, sep } from "node:path";
import { BadInput, checkOptionNames } from "#evidence";
import type { FaultOptions, World } from "#runner";
import { type FileSystem, fileSystem } from "./file-system.js";
import { type Locked, locks } from "./locks.js";
import { scratch } from "./scratch.js";
import { type FileFault, Volume } from "./volume.js";

export interface FilesOptions extends Pick<FaultOptions<FileFault>, "faults" | "maxFaults" | "maxDelay"> {
  /** The files that the folder starts with, by their paths within it. */
  initial?: Record<string, string | Uint8Array>;
}

export interface Files {
  /** The scratch folder, which is removed after the run. */
  folder: string;
  /** Like `node:fs/promises`. Each call is a scheduling point, and a relative path starts at `folder`. */
  fs: FileSystem;
  /** Runs `work` under an exclusive lock on a path, as `flock` would: a holder that crashes loses it. */
  locked: Locked;
}

/** A scratch folder, and file calls that the scheduler orders and may strike with faults. */
export function files(world: World, name: string, options: FilesOptions = {}): Files {
  const { driver } = world;
  checkOptionNames(`files("${name}")`, options, ["initial", "faults", "maxFaults", "maxDelay"]);
  if (driver.shared) throw new BadInput(`files("${name}") belongs to one run: inside world.once, use scratch()`);
  const folder = scratch(world, name, { inMemory: driver.time === "virtual" });
  const volume = new Volume(driver, name, folder, options);
  for (const [given, content] of Object.entries(options.initial ?? {})) {
    const path = volume.locate(given);
    if (!path.startsWith(folder + sep)) throw new BadInput(`files("${name}"): "${given}" is outside its folder`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
  return { folder, fs: fileSystem(volume), locked: locks(driver, volume) };
}
