/** Node's module hooks, which run in a thread of their own, beneath tsx's. */
import type { InitializeHook, LoadHook, ResolveHook } from "node:module";
import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { COPY_PARAMETER, IMPORTER, isProjectUrl, withoutQuery } from "./project-files.js";

/** From the hooks: one module imported another. */
export type Edge = [parent: string, child: string];

/** To the hooks: the text to load in place of a file's, from now on. */
export type Override = { url: string; source: string } | null;

/** What a scenario can import though its project has not installed it. */
const PROVIDED = /^(?:inquest(?:\/|$)|fast-check$)/;

let port: MessagePort;
let override: Override = null;
const edges = new Set<string>();

export const initialize: InitializeHook<{ port: MessagePort }> = (data) => {
  ({ port } = data);
};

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
  if (!isProjectUrl(resolved.url) || parentURL === undefined) return resolved;

  const edge: Edge = [withoutQuery(parentURL).replace(IMPORTER, ""), withoutQuery(resolved.url)];
  if (edges.size < edges.add(edge.join(" ")).size) port.postMessage(edge);
  const url = new URL(resolved.url);
  const copy = new URL(parentURL).searchParams.get(COPY_PARAMETER);
  if (copy) url.searchParams.set(COPY_PARAMETER, copy);
  // Without this, a project that lacks `"type": "module"` gets its TypeScript as CommonJS, past these hooks.
  return { ...resolved, url: url.href, format: /\.m?tsx?$/.test(url.pathname) ? "module" : resolved.format };
};

export const load: LoadHook = async (url, context, next) => {
  for (let received = receiveMessageOnPort(port); received; received = receiveMessageOnPort(port)) {
    override = received.message as Override;
  }
  if (url.includes(IMPORTER))
    return { format: "module", source: "export default (s) => import(s);", shortCircuit: true };
  const loaded = await next(url, context);
  return override?.url === withoutQuery(url) ? { ...loaded, source: override.source } : loaded;
};
