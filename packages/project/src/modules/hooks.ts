/** Node's hooks for `import`. They serve in the thread that imports, or in one of their own. */
import type { LoadFnOutput, LoadHookContext, ResolveFnOutput, ResolveHookContext } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isModuleJavaScript, needsCompiling } from "./format.js";
import { type Eventual, type Hook, andThen } from "./hook-kinds.js";
import { moduleForJson, moduleForTypeScript } from "./module-source.js";
import { COPY_PARAMETER, IMPORTER, isCopied, isProjectUrl, resolvesOurWay, withoutQuery } from "./project-files.js";
import { findModule, PROVIDED } from "./resolve.js";
import { load as loadSources } from "./sources.js";

/** One module imported another. */
export type Edge = [parent: string, child: string];

type Resolve = Hook<ResolveHookContext, ResolveFnOutput>;

export interface HookListener {
  /** Whether the present overlay changes a library. */
  changesLibrary(): boolean;
  onEdge(edge: Edge): void;
}

export function resolveHook(listener: HookListener): Resolve {
  /** Each copy of a project asks the same again. */
  const known = new Map<string, ResolveFnOutput>();

  return (asked, context, next) => {
    const withLibraries = listener.changesLibrary();
    const { parentURL, conditions } = context;
    if (asked.includes(IMPORTER)) return { url: asked, format: "module", shortCircuit: true };
    if (parentURL === undefined || [...conditions].includes("require")) return next(asked, context);
    const parent = withoutQuery(parentURL).replace(IMPORTER, "");
    const [copy, specifier = asked] = parentURL.includes(IMPORTER)
      ? asked.split(/(?<=^\d+) /)
      : [new URL(parentURL).searchParams.get(COPY_PARAMETER) ?? undefined];

    const inCopy = (resolved: ResolveFnOutput): ResolveFnOutput => {
      const url = new URL(resolved.url);
      if (copy && isCopied(url.href, withLibraries)) url.searchParams.set(COPY_PARAMETER, copy);
      return { url: url.href, format: resolved.format, shortCircuit: true };
    };
    const key = `${parent} ${specifier}`;
    if (known.has(key)) return inCopy(known.get(key)!);
    return andThen(locate(specifier, { ...context, parentURL: parent }, next), (resolved) => {
      if (isProjectUrl(resolved.url)) {
        listener.onEdge([parent, withoutQuery(resolved.url)]);
        if (resolved.format !== "module" && isModuleJavaScript(fileURLToPath(resolved.url)))
          resolved = { ...resolved, format: "module" };
      }
      // Only a copy asks again.
      if (copy) known.set(key, resolved);
      return inCopy(resolved);
    });
  };
}

/** Node finds libraries. Its answer fails for one such as `lodash/fp`, which needs an extension. */
const locate: Resolve = (specifier, context, next): Eventual<ResolveFnOutput> => {
  const parent = context.parentURL!;
  if (!resolvesOurWay(parent)) return next(specifier, context);
  const found = findModule(specifier, fileURLToPath(parent), [...context.conditions]);
  const url = found && pathToFileURL(found.file).href;
  if (url && (found.isAlias || isProjectUrl(url))) return next(url, context);
  const otherwise = (error: unknown): Eventual<ResolveFnOutput> => {
    if (url) return next(url, context);
    if (PROVIDED.test(specifier)) return next(specifier, { ...context, parentURL: import.meta.url });
    throw error;
  };
  try {
    const resolved = next(specifier, context);
    return resolved instanceof Promise ? resolved.catch(otherwise) : resolved;
  } catch (error) {
    return otherwise(error);
  }
};

export const load: Hook<LoadHookContext, LoadFnOutput> = (url, context, next) => {
  const module = (source: string): LoadFnOutput => ({ format: "module", source, shortCircuit: true });
  if (url.includes(IMPORTER)) return module("export default (s) => import(s);");
  if (!url.startsWith("file:") || [...(context.conditions ?? [])].includes("require")) return next(url, context);
  const file = fileURLToPath(url);
  if (needsCompiling(file)) return module(moduleForTypeScript(file));
  if (file.endsWith(".json") && !context.importAttributes?.type) return module(moduleForJson(file));
  return loadSources(url, context, next);
};
