/** Finds a module as TypeScript and bundlers do: by `paths`, with no extension, by its folder, or by its output's name. */
import { createRequire, isBuiltin } from "node:module";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import type * as OxcResolver from "oxc-resolver";
import { isTypeScript } from "./format.js";
import { tsconfigOf } from "./tsconfig.js";

/** What a scenario can import though its project has not installed it. */
export const PROVIDED = /^(?:inquest(?:\/|$)|fast-check$)/;

const SOURCES = { ".js": [".ts", ".tsx"], ".jsx": [".tsx"], ".mjs": [".mts"], ".cjs": [".cts"] };
const JAVASCRIPT = [".js", ".json", ".node", ".jsx"];
/** A decorated signature keeps the import of an interface, which may be in a file of declarations. */
const DECLARATIONS = ".d.ts";

const resolvers = new Map<string, OxcResolver.ResolverFactory>();

/** Where both exist, TypeScript takes the source, and JavaScript the output. */
function resolverFor(conditions: readonly string[], prefersSource: boolean): OxcResolver.ResolverFactory {
  const key = `${prefersSource} ${conditions.join()}`;
  if (!resolvers.has(key)) {
    const { ResolverFactory } = createRequire(import.meta.url)("oxc-resolver") as typeof OxcResolver;
    const inOrder = (sources: string[], outputs: string[]): string[] => [
      ...(prefersSource ? [...sources, ...outputs] : [...outputs, ...sources]),
      DECLARATIONS,
    ];
    const aliases = Object.entries(SOURCES).map(([output, sources]) => [output, inOrder(sources, [output])]);
    const options = {
      conditionNames: [...conditions],
      extensions: inOrder(SOURCES[".js"], JAVASCRIPT),
      extensionAlias: Object.fromEntries(aliases),
    };
    resolvers.set(key, new ResolverFactory(options));
  }
  return resolvers.get(key)!;
}

export interface Found {
  file: string;
  /** It was found by a `tsconfig.json`, and Node might find another. */
  isAlias: boolean;
}

/** The file that a specifier means in `importer`, if it can be found. */
export function findModule(specifier: string, importer: string, conditions: readonly string[]): Found | undefined {
  if (isBuiltin(specifier) || specifier.includes("?")) return undefined;
  const resolver = resolverFor(conditions, isTypeScript(importer));
  const find = (request: string): string | undefined => resolver.sync(dirname(importer), request).path;
  const aliased = tsconfigOf(importer).aliases(specifier).map(find).find(Boolean);
  const file = aliased ?? find(specifier.startsWith("file:") ? fileURLToPath(specifier) : specifier);
  return file === undefined ? undefined : { file, isAlias: aliased !== undefined };
}
