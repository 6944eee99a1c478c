import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type ReceiptHeader, sha256 } from "#evidence";
import { normalText } from "./mutation.js";

export type Modules = ReceiptHeader["modules"];

/** The digest of a project file's text, the same on every system; `absent` if it cannot be read. */
function digestOf(root: string, path: string): string {
  try {
    return sha256(normalText(readFileSync(join(root, path), "utf8")));
  } catch {
    return "absent";
  }
}

export const digestModules = (root: string, paths: Iterable<string>): Modules =>
  [...new Set(paths)].sort().map((path) => [path, digestOf(root, path)]);

export const sourceDigestOf = (modules: Modules): string => sha256(JSON.stringify(modules));

/** Whether any of the modules that a receipt lists differs today. */
export const hasChanged = (root: string, modules: Modules): boolean =>
  modules.some(([path, digest]) => digestOf(root, path) !== digest);
