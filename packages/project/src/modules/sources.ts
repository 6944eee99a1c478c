/** Makes this thread read other text for some files than the disk holds. */
import fs from "node:fs";
import { type LoadHook, syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** Texts, by the absolute paths of the files that they stand in for. */
export type Sources = Record<string, string>;

/** Reads what the disk holds. */
export const { readFileSync: readFromDisk } = fs;

let sources: Map<string, string> | undefined;
let onRead: ((file: string) => void) | undefined;

/** The CommonJS loader and the compilers that hook into it have no common seam but the reading of the file. */
export function useSources(given: Sources, heard?: (file: string) => void): void {
  if (!sources) {
    const { readFile } = fs.promises;
    Object.assign(fs, { readFileSync: (...args: [never, never]) => standIn(...args) ?? readFromDisk(...args) });
    Object.assign(fs.promises, { readFile: async (...args: [never, never]) => standIn(...args) ?? readFile(...args) });
    syncBuiltinESMExports();
  }
  sources = new Map(Object.entries(given));
  onRead = heard;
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
export const load: LoadHook = async (url, context, next) => {
  const loaded = await next(url, context);
  const source = url.startsWith("file:") ? sources?.get(fileURLToPath(url)) : undefined;
  if (source === undefined || !loaded.source) return loaded;
  // What a compiler beneath this hook has made of the text must stay.
  const isAsOnDisk = Buffer.from(loaded.source as string).equals(readFromDisk(fileURLToPath(url)));
  return isAsOnDisk ? { ...loaded, source } : loaded;
};

/** For a process that has no other hooks of ours. */
export const initialize = (given: Sources): void => useSources(given);
