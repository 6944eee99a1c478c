/** Node's module hooks, which run in a thread of their own, beneath tsx's. */
import type { InitializeHook, LoadHook, ResolveHook } from "node:module";
import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { isTypeScript, mustBeModule, withCommonJsNames } from "./format.js";
import { changesLibrary, COPY_PARAMETER, IMPORTER, isCopied, isProjectUrl, withoutQuery } from "./project-files.js";
import { load as loadSources, type Sources, useSources } from "./sources.js";

/** From the hooks: one module imported another. */
export type Edge = [parent: string, child: string];

/** What a scenario can import though its project has not installed it. */
const PROVIDED = /^(?:inquest(?:\/|$)|fast-check$)/;

let port: MessagePort;
let withLibraries = false;
const edges = new Set<string>();

export const initialize: InitializeHook<{ port: MessagePort }> = (data) => {
  ({ port } = data);
};

/** Takes the text to load in place of some files' from now on, if the loader has sent any. */
export function receive(): { withLibraries: boolean } {
  for (let received = receiveMessageOnPort(port); received; received = receiveMessageOnPort(port)) {
    useSources(received.message as Sources);
    withLibraries = changesLibrary(Object.keys(received.message as Sources));
  }
  return { withLibraries };
}

export const resolve: ResolveHook = async (specifier, context, next) => {
  if (specifier.includes(IMPORTER)) return { url: specifier, format: "module", shortCircuit: true };
  const { parentURL } = context;
  let resolved;
  try {
    resolved = await next(specifier, context);
  } catch (error) {
    if (!PROVIDED.test(specifier)) throw error;
    resolved = await next(specifier, { ...context, parentURL: import.meta.url });
  }
  if (!isCopied(resolved.url, withLibraries) || parentURL === undefined) return resolved;

  const edge: Edge = [withoutQuery(parentURL).replace(IMPORTER, ""), withoutQuery(resolved.url)];
  if (isProjectUrl(resolved.url) && edges.size < edges.add(edge.join(" ")).size) port.postMessage(edge);
  const url = new URL(resolved.url);
  const copy = new URL(parentURL).searchParams.get(COPY_PARAMETER);
  if (copy) url.searchParams.set(COPY_PARAMETER, copy);
  return {
    ...resolved,
    url: url.href,
    format: resolved.format !== "module" && mustBeModule(url) ? "module" : resolved.format,
  };
};

export const load: LoadHook = async (url, context, next) => {
  if (url.includes(IMPORTER))
    return { format: "module", source: "export default (s) => import(s);", shortCircuit: true };
  const loaded = await loadSources(url, context, next);
  if (!loaded.source || !isProjectUrl(url) || !isTypeScript(new URL(url))) return loaded;
  return { ...loaded, source: withCommonJsNames(Buffer.from(loaded.source as string).toString()) };
};
