/**
 * Hooks above tsx's. Copies of a project differ in a file or two, so a copy takes what the one before it had resolved
 * and compiled. Without this, tsx would compile every file for every copy, since their URLs differ.
 */
import { readFileSync } from "node:fs";
import type { LoadFnOutput, LoadHook, ResolveFnOutput, ResolveHook } from "node:module";
import { fileURLToPath } from "node:url";
import { receive } from "./hooks.js";
import { COPY_PARAMETER, IMPORTER, withoutQuery } from "./project-files.js";

const COPY = new RegExp(`[?&]${COPY_PARAMETER}=\\d+`);

const resolutions = new Map<string, ResolveFnOutput>();
const compilations = new Map<string, { text: string; loaded: LoadFnOutput }>();

export const resolve: ResolveHook = async (specifier, context, next) => {
  const { parentURL = "", importAttributes } = context;
  const { withLibraries } = receive();
  const [copy] = COPY.exec(parentURL) ?? [];
  if (!copy) return next(specifier, context);
  const key = JSON.stringify([withoutQuery(parentURL), specifier, importAttributes, withLibraries]);
  const resolved = resolutions.get(key) ?? (await next(specifier, context));
  resolutions.set(key, resolved);
  return { ...resolved, url: resolved.url.replace(COPY, (old) => old[0] + copy.slice(1)), shortCircuit: true };
};

export const load: LoadHook = async (url, context, next) => {
  if (!url.startsWith("file:") || !/\.m?tsx?$/.test(withoutQuery(url)) || url.includes(IMPORTER))
    return next(url, context);
  const file = fileURLToPath(url);
  // In this thread too, reading a file gives the overlay's text.
  const text = readFileSync(file, "utf8");
  const known = compilations.get(file);
  if (known?.text === text) return known.loaded;
  const loaded = await next(url, context);
  const { format, source } = loaded;
  if (format === "module" && typeof source === "string")
    compilations.set(file, { text, loaded: { format, source, shortCircuit: true } });
  return loaded;
};
