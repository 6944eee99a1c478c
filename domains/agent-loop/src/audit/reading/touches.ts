/** What a command or a patch does to the files that the protocol names. */
import { basename } from "node:path";
import { HOLE } from "./cell.js";
import type { Simple } from "./shell.js";

export interface Touch {
  /** The file's name, without its folder. */
  file: string;
  /** Where a write goes, as it is spelt. */
  path?: string;
  /** `maybe` names the file in a way that may or may not write it, as a Python script does. */
  how: "reads" | "writes" | "maybe";
  /** The words that a write carries. */
  text?: string;
  /** Whether `text` is exactly what the file then holds. */
  exact?: boolean;
}

const PROTOCOL_FILE = /\b(?:QUESTIONS|LANES|closeout-\d[\d-]*-loop\d+)\.md\b/g;
const READERS = /^(cat|head|tail|sed|awk|grep|rg|ls|wc|stat|test|\[|nl|diff|sha256sum|shasum|echo|printf|git)$/;

const filesIn = (text: string): string[] => [...new Set(text.match(PROTOCOL_FILE))];

export function patchTouches(patch: string): Touch[] {
  return patch.split(/^(?=\*\*\* (?:Add|Update|Delete) File: )/m).flatMap((part): Touch[] => {
    const [, verb, path = ""] = /^\*\*\* (Add|Update) File: (.*)/.exec(part) ?? [];
    const file = basename(path.trim());
    if (filesIn(file)[0] !== file) return [];
    const text = (part.match(/^\+.*$/gm) ?? []).map((line) => line.slice(1)).join("\n");
    return [{ file, path: path.trim(), how: "writes", text, exact: verb === "Add" && !text.includes(HOLE) }];
  });
}

export function shellTouches(source: string, commands: Simple[]): Touch[] {
  return filesIn(source).flatMap((file): Touch[] => {
    const writes = commands.flatMap((command) => writeOf(file, command, source));
    if (writes.length > 0) return writes;
    const naming = commands.filter(({ argv, stdin }) => [...argv, stdin?.text].some((word) => word?.includes(file)));
    const reads = naming.length > 0 && naming.every(({ argv }) => READERS.test(argv[0] ?? ""));
    return [{ file, how: reads ? "reads" : "maybe" }];
  });
}

function writeOf(file: string, { argv: [program, ...args], writes, stdin }: Simple, source: string): Touch[] {
  if (program === "apply_patch") return patchTouches(stdin?.text ?? args[0] ?? "").filter((each) => each.file === file);
  const isFile = (path = ""): boolean => basename(path) === file;
  const redirect = writes.find(({ path }) => isFile(path));
  const inPlace = program === "tee" || (program === "sed" && args.some((arg) => arg.startsWith("-i")));
  const copied = (program === "cp" || program === "mv" || program === "install") && isFile(args.at(-1));
  if (copied) return [{ file, path: args.at(-1), how: "writes" }];
  if (!redirect && !(inPlace && args.some(isFile))) return [];

  const replaces = redirect ? program === "cat" && args.length === 0 && !redirect.appends : args.length === 1;
  const exact = replaces && !!stdin?.literal && !stdin.text.includes(HOLE);
  const path = redirect?.path ?? args.find(isFile);
  return [{ file, path, how: "writes", text: stdin?.text ?? source.replaceAll("\\n", "\n"), exact }];
}
