import { existsSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { BadInput, onFile } from "#evidence/bad-input";

/** The project that a folder is in: the nearest folder with a `package.json`, or else the folder itself. */
export function findRoot(folder: string): string {
  const start = onFile(folder, () => realpathSync(folder));
  for (let at = start; ; at = dirname(at)) {
    if (existsSync(join(at, "package.json"))) return at;
    if (at === dirname(at)) return start;
  }
}

/** A file's path as receipts hold it: from the project's folder, with forward slashes. */
export const projectPath = (root: string, file: string): string =>
  relative(
    root,
    onFile(file, () => realpathSync(file)),
  ).replaceAll(sep, "/");

const leaves = (path: string): boolean => path === ".." || path.startsWith("../") || isAbsolute(path);

/**
 * Checks a path that came from elsewhere, such as a receipt, before its file is loaded. `owner` names where it came
 * from, and `remedy` ends the message.
 */
export function trustedPath(root: string, path: string, owner: string, remedy = ""): string {
  const file = resolve(root, path);
  const refuse = (why: string): never => {
    throw new BadInput(`${owner}: it names ${path}, which ${why} the project ${root}${remedy}`);
  };
  if (leaves(relative(root, file).replaceAll(sep, "/"))) refuse("is outside");
  if (!existsSync(file)) refuse("is not in");
  const actual = projectPath(root, file);
  return leaves(actual) ? refuse("leads outside") : actual;
}
