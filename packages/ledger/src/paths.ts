/** The paths that a ledger and the docs that it links speak of, and that are not there. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import { findFiles } from "#project";
import { realFile } from "./files.js";
import { type Line, piecesOf, proseOf } from "./markdown.js";

export interface MissingPath {
  /** The Markdown file that names it, from the working folder. */
  file: string;
  line: number;
  path: string;
}

const SHAPE = /^(?!node_modules\/)[\w.][\w.@+-]*(?:\/[\w.@+-]+)*\/?$/;
const FILE = /\.(?:[cm]?[jt]sx?|md|json|ya?ml|receipt|html|png|sh|sql|toml|txt)$/;
/** With no folder in it, only a source file's name is taken for a path, and not a product's, such as `Node.js`. */
const BARE = /^(?![A-Z]\w*\.js$)\w[\w.-]*\.(?:[cm]?[jt]sx?|md)$/;

function decoded(target: string): string {
  try {
    return decodeURIComponent(target);
  } catch {
    return target;
  }
}

/** What git ignores, such as `receipts/runs/`, is output: a fresh clone lacks it. */
const isOutput = (root: string, path: string): boolean =>
  spawnSync("git", ["check-ignore", "-q", "--", path], { cwd: root }).status === 0;

export function missingPaths(root: string, ledger: string, lines: readonly Line[]): MissingPath[] {
  const missing: MissingPath[] = [];
  const docs = new Map([[resolve(ledger), lines]]);
  let names: Set<string> | undefined;

  function isMissing(path: string, bases: string[], isCode: boolean): boolean {
    if (!SHAPE.test(path) || bases.some((base) => existsSync(resolve(base, path)))) return false;
    if (!path.includes("/")) {
      if (!isCode || !BARE.test(path)) return false;
      names ??= new Set(findFiles([root], { what: "file", matches: () => true }).map((file) => basename(file)));
      return !names.has(path);
    }
    const startsHere = bases.some((base) => existsSync(resolve(base, path.split("/")[0]!)));
    const isPath = isCode ? FILE.test(path) || startsHere || path.endsWith("/") : FILE.test(path) && startsHere;
    return isPath && !isOutput(root, path);
  }

  for (const [doc, prose] of docs) {
    const bases = [dirname(doc), dirname(resolve(ledger)), root];
    for (const { number, text: line } of prose) {
      const miss = (path: string): unknown => missing.push({ file: relative(".", doc), line: number, path });
      for (const { kind, text } of piecesOf(line)) {
        if (kind !== "link") {
          // A proof's own path is checked with the proof.
          if (prose === lines && text.includes("::")) continue;
          const words =
            kind === "code"
              ? [text.replace(/::.*/, "")]
              : text.split(/[\s,;()"']+/).map((word) => word.replace(/[.:]+$/, ""));
          for (const word of words)
            if (isMissing(word.replace(/(?::\d+)+$|#.*/, ""), bases, kind === "code")) miss(word);
        } else if (!/^(?:[a-z][\w+.-]*:|\/\/|#|$)/i.test(text)) {
          const path = decoded(text.replace(/[#?].*/, ""));
          const target = path.startsWith("/") ? resolve(root, `.${path}`) : resolve(dirname(doc), path);
          if (prose === lines && /\.md$/i.test(target) && !docs.has(target)) {
            try {
              docs.set(target, proseOf(target));
            } catch (error) {
              if (realFile(target)) throw error;
            }
          }
          if (!existsSync(target)) miss(path);
        }
      }
    }
  }
  return missing;
}
