/** How Codex's rollout files refer to each other. It imports Node alone, so that a Codex hook can load it at no cost. */
import { closeSync, existsSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { rolloutEntry, type RolloutSession } from "./entry.js";

/** The first line holds the model's instructions. */
const FIRST_LINE_BYTES = 2 ** 20;
const CODEX_FOLDER = /^(.*)\/(?:sessions\/\d{4}\/\d\d\/\d\d|archived_sessions)$/;

/** An earlier rollout that a later one continues. */
export interface RolloutBase {
  path: string;
  /** The `ordinal` of its first line that is not inherited. */
  end: number;
}

/** The first line of a rollout. It is `undefined` for any other file, and for a pipe, which is left unread. */
export function rolloutSession(path: string): RolloutSession | undefined {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  const [fd, bytes] = [openSync(path, "r"), Buffer.allocUnsafe(FIRST_LINE_BYTES)];
  const start = bytes.toString("utf8", 0, readSync(fd, bytes)).trimStart();
  closeSync(fd);
  const entry = rolloutEntry(start.split("\n", 1)[0]!);
  return entry?.kind === "session" ? entry.value : undefined;
}

/** The rollouts beside one, and those of other days and the archive if it lies in Codex's own folders. */
export function rolloutsNear(path: string): string[] {
  const folder = dirname(resolve(path));
  const home = CODEX_FOLDER.exec(folder)?.[1];
  const roots = home === undefined ? [folder] : [join(home, "sessions"), join(home, "archived_sessions")];
  return roots.filter(existsSync).flatMap((root) => {
    const names = readdirSync(root, { recursive: home !== undefined, encoding: "utf8" });
    return names.filter((name) => name.endsWith(".jsonl")).map((name) => join(root, name));
  });
}

/**
 * The rollouts that one continues, oldest first. An edit of an earlier message, or a fork, starts a file that repeats no
 * history and names its base by the id that ends the base's file name. `missing` is the id of one that was not found.
 */
export function rolloutBases(path: string, session: RolloutSession): { bases: RolloutBase[]; missing?: string } {
  const bases: RolloutBase[] = [];
  let near: string[] | undefined;
  for (let at: RolloutSession | undefined = session; at?.payload?.["history_base"];) {
    const { thread_id, end_ordinal_exclusive } = at.payload["history_base"] as Record<string, unknown>;
    near ??= rolloutsNear(path).filter((each) => each !== resolve(path));
    const found = near.find((each) => each.endsWith(`${thread_id}.jsonl`));
    if (!found || bases.some((base) => base.path === found)) return { bases, missing: String(thread_id) };
    bases.unshift({ path: found, end: Math.min(Number(end_ordinal_exclusive), bases[0]?.end ?? Infinity) });
    at = rolloutSession(found);
  }
  return { bases };
}
