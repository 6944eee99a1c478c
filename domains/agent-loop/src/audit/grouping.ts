/** Sorts the files of an audit into roots, their lanes, and the rollouts that a later one continues. */
import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Run } from "inquest";
import { onFile, readHistory } from "inquest/judge";
import { rolloutBases, rolloutSession, type RolloutSession, rolloutsNear } from "inquest/rollout";
import { laneRecordOf, spawnOf, threadsStartedIn } from "./lanes.js";
import type { LaneRecord } from "./steps.js";

const AUDITED = /\.(jsonl(\.gz)?|receipt)$/i;

interface Rollout {
  path: string;
  session: RolloutSession;
}

export class Grouping {
  /** The files that get a result of their own. */
  readonly judged: string[];
  /** Those of them that an edit replaced. The later rollout holds the end of their last turn. */
  readonly replaced = new Set<string>();
  /** By the id of the thread that started them. */
  readonly #children = new Map<unknown, Rollout[]>();
  /** For each root, its own thread's id and those of the threads that it continues. */
  readonly #threads = new Map<string, unknown[]>();

  constructor(paths: string[]) {
    const files = paths.flatMap(filesAt);
    const rollouts = files.flatMap((path) => {
      const session = onFile(path, () => rolloutSession(path));
      return session?.payload ? { path, session } : [];
    });
    for (const rollout of rollouts.filter(({ session }) => session.child)) {
      const parent = spawnOf(rollout.session.payload)["parent_thread_id"];
      this.#children.set(parent, [...(this.#children.get(parent) ?? []), rollout]);
    }
    const roots = rollouts.filter(({ session }) => !session.child);
    const given = new Map(roots.map((root) => [realpathSync(root.path), root]));
    const covered = new Set<string>();
    for (const { path, session } of roots) {
      const { bases } = rolloutBases(path, session);
      const threads = [session, ...bases.map((base) => rolloutSession(base.path))].map((each) => each?.payload["id"]);
      this.#threads.set(path, threads);
      for (const lane of this.#descendants(threads)) covered.add(lane.path);
      for (const base of bases) {
        const earlier = given.get(realpathSync(base.path));
        if (earlier && !actsFrom(earlier, base.end)) covered.add(earlier.path);
        else if (earlier && earlier.session.payload["id"] === threads[0]) this.replaced.add(earlier.path);
      }
    }
    this.judged = files.filter((path) => !covered.has(path));
  }

  /** The lanes of a root: those that were given, and those that its spawns name and that lie near it. */
  lanesOf(root: string, run: Run): LaneRecord[] {
    const threads = this.#threads.get(root);
    if (!threads) return [];
    const given = this.#descendants(threads);
    const files = new Map(given.map(({ path, session }) => [session.payload["id"], path]));
    let near: string[] | undefined;
    const find = ({ events }: Run): void => {
      for (const id of threadsStartedIn(events).filter((each) => !files.has(each))) {
        const path = (near ??= rolloutsNear(root)).find((each) => each.endsWith(`${id}.jsonl`));
        if (path) files.set(id, path);
      }
    };
    find(run);
    const records: LaneRecord[] = [];
    // The map grows as lanes name lanes of their own.
    for (const path of files.values()) {
      // Codex makes a lane's file a moment before it writes the first line.
      if (statSync(path).size === 0) continue;
      const lane = readHistory(path).run;
      records.push(laneRecordOf(path, lane));
      find(lane);
    }
    return records;
  }

  #descendants(threads: unknown[]): Rollout[] {
    const ids = new Set(threads.filter((id) => id !== undefined));
    const found: Rollout[] = [];
    for (const id of ids) {
      for (const child of this.#children.get(id) ?? []) {
        found.push(child);
        if (child.session.payload["id"] !== undefined) ids.add(child.session.payload["id"]);
      }
    }
    return found;
  }
}

/** A folder with nothing to audit stays as it is, for `judge` to refuse. */
function filesAt(path: string): string[] {
  if (!onFile(path, () => statSync(path)).isDirectory()) return [path];
  const names = onFile(path, () => readdirSync(path, { recursive: true, encoding: "utf8" }));
  const wanted = names.filter((name) => AUDITED.test(name) && !/(^|\/)(\.|node_modules\/|dist\/)/.test(name));
  return wanted.length > 0 ? wanted.sort().map((name) => join(path, name)) : [path];
}

/** Whether the root did anything in the lines that are not inherited. Undone or not, that did happen. */
function actsFrom({ path }: Rollout, ordinal: number): boolean {
  return readHistory(path).run.events.some(
    ({ kind, name, start }) => start > ordinal && (kind === "action" || name === "assistant"),
  );
}
