/** Loads the releases that this folder's package.json pins. They have no types here, since the root does not install them. */
import { existsSync } from "node:fs";
import { join } from "node:path";

export const SIDES = ["before", "after"] as const;

export type Side = (typeof SIDES)[number];

/** A package as it was before its fix, or after it. */
export function load<Module>(alias: string, side: Side): Promise<Module> {
  if (!existsSync(join(import.meta.dirname, "node_modules")))
    throw new Error(`the releases are not installed: run "npm ci" in ${import.meta.dirname}`);
  return import(`${alias}-${side}`);
}
