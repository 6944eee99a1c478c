/** The shell line by which Codex runs the Stop hook. */
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";

const TIMEOUT_MS = 30_000;

const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** By whole paths: Codex lets a turn end when it cannot find a hook, and its PATH need not be this one. */
export const hookCommand = (): string => `${quoted(process.execPath)} ${quoted(resolve(process.argv[1]!))} stop-hook`;

/** Tries the line on an event that has no transcript, which the hook lets go. */
export const runs = (command: string): boolean =>
  spawnSync("sh", ["-c", command], { input: "{}", timeout: TIMEOUT_MS }).status === 0;
