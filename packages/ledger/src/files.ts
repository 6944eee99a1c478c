/** Looks at files that may go at any moment, as a build's or an editor's do. */
import { readFileSync, realpathSync, statSync } from "node:fs";
import { onFile } from "#evidence";

/** The real path of a file; nothing for a folder, or for what is not there. */
export function realFile(path: string): string | undefined {
  try {
    return statSync(path).isFile() ? realpathSync(path) : undefined;
  } catch {
    return undefined;
  }
}

export function textIfThere(path: string): string | undefined {
  try {
    return onFile(path, () => readFileSync(path, "utf8"));
  } catch (error) {
    if (realFile(path)) throw error;
    return undefined;
  }
}
