import { readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { BadInput, onFile } from "#evidence";

export interface Wanted {
  /** Completes "holds no …", such as `*.receipt file`. */
  what: string;
  matches(fileName: string, path: string): boolean;
}

export const RECEIPT_FILES: Wanted = { what: "*.receipt file", matches: (name) => /\.receipt$/i.test(name) };

/**
 * The files that paths name, each once, in the order given. A file is taken whatever its name. A folder gives the
 * wanted files below it, sorted, outside `node_modules`, `dist` and dot folders.
 */
export function findFiles(paths: readonly string[], wanted: Wanted): string[] {
  const files = new Map<string, string>();
  for (const path of paths) {
    const stats = onFile(path, () => statSync(path));
    const found = stats.isDirectory() ? filesBelow(path, wanted, new Set()) : [path];
    if (found.length === 0) throw new BadInput(`${path}: this folder holds no ${wanted.what}`);
    for (const file of found) {
      // A pipe has no real path.
      const identify = (): string[] => [
        stats.isFIFO() || stats.isSocket() ? file : onFile(file, () => realpathSync(file)),
      ];
      const [identity] = file === path ? identify() : unlessGone(identify);
      if (identity !== undefined && !files.has(identity)) files.set(identity, file);
    }
  }
  return [...files.values()];
}

function filesBelow(folder: string, wanted: Wanted, visited: Set<string>): string[] {
  const identity = onFile(folder, () => realpathSync(folder));
  if (visited.has(identity)) return [];
  visited.add(identity);
  const entries = onFile(folder, () => readdirSync(folder, { withFileTypes: true }));
  return entries
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const { name } = entry;
      const path = join(folder, name);
      const target = entry.isSymbolicLink() ? follow(path) : entry;
      if (!target?.isDirectory()) return target?.isFile() && wanted.matches(name, path) ? path : [];
      return name === "node_modules" || name === "dist" || name.startsWith(".")
        ? []
        : unlessGone(() => filesBelow(path, wanted, visited));
    });
}

/** A build or a test may remove its files while we look. Nobody named those, so they are passed over. */
function unlessGone(look: () => string[]): string[] {
  try {
    return look();
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(((error as Error).cause as NodeJS.ErrnoException)?.code ?? "")) return [];
    throw error;
  }
}

/** A link that leads nowhere, such as an editor's lock, is not a file. */
function follow(link: string): Stats | undefined {
  try {
    return statSync(link);
  } catch {
    return undefined;
  }
}
