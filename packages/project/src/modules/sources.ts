/** Makes this thread read other text for some files than the disk holds. */
import fs from "node:fs";
import Module, { type LoadFnOutput, type LoadHookContext, syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type Hook, andThen } from "./hook-kinds.js";

/** Texts, by the absolute paths of the files that they stand in for. */
export type Sources = Record<string, string>;

/** Reads what the disk holds. */
export const { readFileSync: readFromDisk } = fs;

let sources: Map<string, string> | undefined;
let onRead: ((file: string) => void) | undefined;

export function useSources(given: Sources, heard?: (file: string) => void): void {
  if (!sources) patch();
  sources = new Map(Object.entries(given));
  onRead = heard;
}

function patch(): void {
  // The CommonJS loader and the compilers that hook into it have no common seam but the reading of the file.
  const { readFile } = fs.promises;
  Object.assign(fs, { readFileSync: (...args: [never, never]) => standIn(...args) ?? readFromDisk(...args) });
  Object.assign(fs.promises, { readFile: async (...args: [never, never]) => standIn(...args) ?? readFile(...args) });
  syncBuiltinESMExports();

  // Node reads CommonJS that an ES module imports by a way of its own.
  const prototype = Module.prototype as unknown as {
    _compile(code: string, file: string, ...rest: unknown[]): unknown;
  };
  const { _compile: compile } = prototype;
  prototype._compile = function (code, file, ...rest) {
    return compile.call(this, sourceFor(file, code) ?? code, file, ...rest);
  };
}

/** The text to use for what a loader has read. What a compiler has made of the text must stay. */
function sourceFor(file: string, read: string): string | undefined {
  const source = sources?.get(file);
  if (source !== undefined) onRead?.(file);
  const withoutBom = (text: string): string => text.replace(/^\uFEFF/, "");
  return source !== undefined && withoutBom(read) === withoutBom(readFromDisk(file, "utf8")) ? source : undefined;
}

function standIn(path: unknown, options?: BufferEncoding | { encoding?: BufferEncoding }): string | Buffer | undefined {
  if (!sources?.size) return undefined;
  const isUrl = path instanceof URL && path.protocol === "file:";
  const file = isUrl ? fileURLToPath(path) : typeof path === "string" ? resolve(path) : "";
  const text = sources.get(file);
  if (text === undefined) return undefined;
  onRead?.(file);
  const encoding = typeof options === "string" ? options : options?.encoding;
  return encoding ? Buffer.from(text).toString(encoding) : Buffer.from(text);
}

/** The same for the loader of ES modules, which in some versions of Node reads files by a way of its own. */
export const load: Hook<LoadHookContext, LoadFnOutput> = (url, context, next) =>
  andThen(next(url, context), (loaded) => {
    const file = url.startsWith("file:") ? fileURLToPath(url) : "";
    if (!loaded.source || !sources?.has(file)) return loaded;
    return { ...loaded, source: sourceFor(file, Buffer.from(loaded.source as string).toString()) ?? loaded.source };
  });
