/** The `tsconfig.json` that governs a file. */
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import type * as GetTsconfig from "get-tsconfig";

export interface Tsconfig {
  options: GetTsconfig.TsConfigJson.CompilerOptions;
  /** The paths that `paths` and `baseUrl` offer for a specifier, best first. */
  aliases(specifier: string): string[];
}

interface Candidate extends Tsconfig {
  includes(file: string): boolean;
}

const NAME = "tsconfig.json";
const NONE: Tsconfig = { options: {}, aliases: () => [] };

/** Read as the process starts, since a scenario may change the folder or the environment. */
const named = process.env["TSX_TSCONFIG_PATH"] && resolve(process.env["TSX_TSCONFIG_PATH"]);
const byFolder = new Map<string, Candidate[]>();

/**
 * Of the nearest `tsconfig.json` and those that it references, the first that includes the file. A scenario often
 * lies outside them all, and then takes the first that has `paths`.
 */
export function tsconfigOf(file: string): Tsconfig {
  const all = candidatesIn(dirname(file));
  return all.find((each) => each.includes(file)) ?? all.find(({ options }) => options.paths) ?? all[0] ?? NONE;
}

function candidatesIn(folder: string): Candidate[] {
  const key = named || folder;
  if (!byFolder.has(key)) {
    const path = named || join(folder, NAME);
    const above = dirname(folder);
    byFolder.set(key, named || existsSync(path) ? read(path, new Set()) : above === folder ? [] : candidatesIn(above));
  }
  return byFolder.get(key)!;
}

function read(path: string, seen: Set<string>): Candidate[] {
  if (seen.has(path)) return [];
  seen.add(path);
  const library = createRequire(import.meta.url)("get-tsconfig") as typeof GetTsconfig;
  let config;
  try {
    config = library.parseTsconfig(path);
  } catch (error) {
    throw new Error(`${path}: ${(error as Error).message}`);
  }
  const matches = library.createFilesMatcher({ path, config });
  const referenced = (config.references ?? [])
    .map((reference) => resolve(dirname(path), reference.path))
    .map((place) => (place.endsWith(".json") ? place : join(place, NAME)))
    .filter((place) => existsSync(place));
  const own: Candidate = {
    options: config.compilerOptions ?? {},
    aliases: library.createPathsMatcher({ path, config }) ?? NONE.aliases,
    includes: (file) => matches(file) !== undefined,
  };
  return [own, ...referenced.flatMap((place) => read(place, seen))];
}
