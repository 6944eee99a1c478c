/** The real programs of the proofs that use processes: the built command, and the stand-ins. */
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { World } from "inquest";
import { type Process, spawn, type SpawnOptions } from "inquest/process";

const require = createRequire(import.meta.url);
const manifest = require.resolve("inquest/package.json");
const root = dirname(manifest);

export const SEAT_COMMAND = join(root, (require(manifest) as { bin: Record<string, string> }).bin["inquest-seat"]!);

export const standIn = (name: string): string => join(root, "domains/harness-state/stand-ins", name);

/** Starts Node.js on these arguments, with this checkout's paths kept out of the evidence digest. */
export function node(world: World, name: string, args: string[], options?: SpawnOptions): Process {
  world.driver.ambient("node", process.execPath);
  world.driver.ambient("checkout", root);
  return spawn(world, name, process.execPath, args, options);
}
