/** The two ways in which a root may end its turn. The hook and the audit share them. */
import { lstatSync, readFileSync } from "node:fs";

export const SECTIONS = ["## Landed", "## Parked", "## For ratification", "## Notes"];

const TITLE = /^# Closeout: \S.* loop(\d+) · Charter: [\da-fA-F]{64}$/;
const FENCE = /^\s*(`{3,}|~{3,})\s*$/;
const MARGIN = /^(?:[\s>#+*_`~-]|\d+[.)])*/;
const LARGEST_FILE = 16 * 2 ** 20;

/** A file as it was at one moment. Only a regular file of a readable size has `text`. */
export interface FileState {
  type: "file" | "symlink" | "other";
  /** Milliseconds since 1970. */
  modified: number;
  text?: string;
}

/** Looks at a file without following a link. It is `undefined` if nothing is there. */
export function fileState(path: string): FileState | undefined {
  let stats;
  try {
    stats = lstatSync(path);
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code!)) return undefined;
    throw error;
  }
  const modified = stats.mtimeMs;
  if (!stats.isFile()) return { type: stats.isSymbolicLink() ? "symlink" : "other", modified };
  if (stats.size > LARGEST_FILE) throw new Error(`${path} is past the limit of ${LARGEST_FILE} bytes`);
  const bytes = readFileSync(path);
  return { type: "file", modified, text: bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "utf8") };
}

const linesOf = (text: string): string[] =>
  text
    .replace(/^\ufeff/, "")
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd());

/** What is wrong with a closeout's text, as the end of a sentence about it. */
export function closeoutTextFlaw(text: string, loop: number): string | undefined {
  const lines = linesOf(text);
  const named = TITLE.exec(lines[0]!)?.[1];
  if (named === undefined) return `does not start with "# Closeout: <repo> loop${loop} · Charter: <64 hex digits>"`;
  if (Number(named) !== loop) return `is for loop${named}, not loop${loop}`;
  const missing = SECTIONS.filter((section) => !lines.includes(section));
  return missing.length > 0 ? `has no line "${missing.join('" or "')}"` : undefined;
}

/** Why a closeout does not count; `undefined` if it does. */
export function closeoutFlaw(file: FileState | undefined, loop: number, launchedAt: number): string | undefined {
  if (!file) return "does not exist";
  if (file.type !== "file") return file.type === "symlink" ? "is a symlink" : "is not a regular file";
  if (file.modified < launchedAt) return "was written before the launch";
  return closeoutTextFlaw(file.text ?? "", loop);
}

/** The text under `## Notes`. */
export function notesOf(closeout: string): string {
  const lines = linesOf(closeout);
  const from = lines.indexOf("## Notes") + 1;
  const to = lines.findIndex((line, at) => at >= from && /^##? /.test(line));
  return from === 0 ? "" : lines.slice(from, to < 0 ? undefined : to).join("\n");
}

/** Whether a message's last line that is not empty is `PAUSED: <reason>`, Markdown aside. */
export function isPaused(message: string): boolean {
  const lines = linesOf(message).filter((line) => line !== "" && !FENCE.test(line));
  const plain = lines.slice(-1).map((line) => line.replace(MARGIN, "").replace(/[*_`~]/g, ""));
  return plain.some((line) => /^PAUSED:\s*\S/.test(line));
}
