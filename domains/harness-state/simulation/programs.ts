/** The real programs of the proofs that use processes. They run from source, so edits and mutants reach them. */
import { join, resolve } from "node:path";
import type { World } from "inquest";
import { type Process, spawn, type SpawnOptions } from "inquest/process";

const DOMAIN = resolve(import.meta.dirname, "..");

export const SEAT_COMMAND = join(DOMAIN, "src/main.ts");

export const standIn = (name: string): string => join(DOMAIN, "stand-ins", name);

/** Starts Node.js on these arguments, with this machine's paths kept out of the evidence digest. */
export function node(world: World, name: string, args: string[], env: SpawnOptions["env"] = {}): Process {
  world.driver.ambient("node", process.execPath);
  world.driver.ambient("domain", DOMAIN);
  return spawn(world, name, process.execPath, args, { cwd: DOMAIN, env: { ...env, NODE_OPTIONS: "--import=tsx" } });
}
