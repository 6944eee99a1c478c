/** The operator's launch message: how it is written, and how it is recognised. */
import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const ROOT_PHRASE = "You are the root";

export interface Launch {
  /** An absolute path. */
  closeout: string;
  loop: number;
}

export interface Standing {
  path: string;
  sha256: string;
}

const CLOSEOUT = /(?<![\w.-])codex[/\\]closeout-\d[\d-]*-loop(\d+)\.md(?![\w/-]|\.\w)/g;
const ENDS_A_PATH = /[\s`"'()<>[\]*,;=]/;
const QUOTES = "`\"'";
const LONGEST_PATH = 4096;

/** Resolves a path as the root's shell would. */
export const locate = (path: string, cwd: string): string =>
  path.startsWith("~/") ? join(homedir(), path.slice(2)) : resolve(cwd, path);

/** "You are the root cause of this" is no launch. */
export const namesTheRoot = (text: string): boolean => /You are the root\b(?![ -]cause)/.test(text);

/** The distinct closeouts that a text names. */
export function closeoutsIn(text: string, cwd: string): Launch[] {
  const found = new Map<string, number>();
  for (const { 0: name, 1: loop, index } of text.matchAll(CLOSEOUT)) {
    const before = text.slice(Math.max(0, index - LONGEST_PATH), index);
    found.set(locate(folderAtEnd(before, text.charAt(index + name.length), cwd) + name, cwd), Number(loop));
  }
  return [...found].map(([closeout, loop]) => ({ closeout, loop }));
}

/** The start of the path that `before` ends in. It may hold spaces if it is quoted, or is the working folder. */
function folderAtEnd(before: string, next: string, cwd: string): string {
  if (!/[/\\]$/.test(before)) return "";
  const quoted = next !== "" && QUOTES.includes(next) && before.includes(next) ? before.split(next).at(-1)! : "";
  if (/^[~./][^\n]*$/.test(quoted)) return quoted;
  const known = before.endsWith(`${cwd}/`) ? cwd.length : 0;
  let from = before.length - known;
  while (from > 0 && !ENDS_A_PATH.test(before[from - 1]!)) from--;
  return before.slice(from).replace(/^@/, "");
}

/** What an operator's message arms, if it is a launch. */
export function launchIn(text: string, cwd: string): Launch | undefined {
  const closeouts = namesTheRoot(text) ? closeoutsIn(text, cwd) : [];
  return closeouts.length === 1 ? closeouts[0] : undefined;
}

/** The Standing file that a launch names. */
export function standingIn(text: string, cwd: string): Standing | "malformed" | undefined {
  const line = /\bStanding:(?!`)\**(.*)/.exec(text)?.[1]?.trim();
  if (line === undefined || /^none\b/i.test(line)) return undefined;
  const [, path, sha256] = /^(.*?\S)\s+sha256=([\da-f]{64})(?!\w)/i.exec(line) ?? [];
  if (path === undefined || sha256 === undefined) return "malformed";
  return { path: locate(path.replace(/^([`"'])(.*)\1$/, "$2"), cwd), sha256: sha256.toLowerCase() };
}

export interface LaunchPaths {
  /** The folder that holds `sources/loop/`. */
  protocol: string;
  charter: string;
  closeout: string;
  standing?: Standing | undefined;
}

/** What the root must read of the protocol. */
export const protocolFiles = (folder: string): string[] =>
  ["contract.md", "harness-codex.md"].map((name) => join(folder, "sources/loop", name));

/** A well-formed launch message. */
export function launchMessage({ protocol, charter, closeout, standing }: LaunchPaths): string {
  const shown = (path: string): string => (ENDS_A_PATH.test(path) ? `\`${path}\`` : path);
  const [contract, harness] = protocolFiles(protocol);
  return [
    `${ROOT_PHRASE}. Read ${shown(contract!)}, ${shown(harness!)} and ${shown(charter)} in full.`,
    `Write ${shown(closeout)} last, then reconcile and reply (contract section 12).`,
    ...(standing ? [`Standing: ${shown(standing.path)} sha256=${standing.sha256}`] : []),
  ].join("\n");
}
