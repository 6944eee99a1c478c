/** Shares the budget among partitions, in turns, so that an easy failure is not kept waiting by a hard search. */
import type { Action } from "#evidence";
import { doubt, type RunJudgement } from "../claim.js";
import { Undecidable } from "./model.js";
import type { Finding } from "./partition.js";
import type { SequenceCheck } from "./sequence-check.js";

export interface Limits {
  /** The most steps that the search may take. By default 100 million, and 1,000 more for each operation. */
  budget?: number;
  /** The most milliseconds that it may take. Without this, a verdict does not depend on the machine. */
  timeout?: number;
}

export interface Partition {
  key: unknown;
  actions: Action[];
  check?: SequenceCheck;
  finding?: Finding;
}

const BASE_BUDGET = 100_000_000;
const BUDGET_PER_OPERATION = 1_000;
/** Counted from the searches' own tables and not asked of the system, so that it too is the same everywhere. */
const MAX_MIB = 512;
/** The steps between two looks at the limits. */
const STRIDE = 1_000;
/** Shorter under a clock, since a user's `step` can be slow. */
const TIMED_STRIDE = 50;
/** Enough for an easy partition to finish in its first turn, and give its memory back. */
const TURN_PER_OPERATION = 50;

/** Captured at load, out of reach of virtual time. */
const { uptime } = process;

/** Gives partitions their findings, up to the first failure. It returns the reason if some are left without one. */
export function takeTurns(
  partitions: readonly Partition[],
  start: (actions: Action[]) => SequenceCheck,
  { budget, timeout }: Limits,
): RunJudgement | undefined {
  const allowed =
    budget ?? partitions.reduce((sum, { actions }) => sum + BUDGET_PER_OPERATION * actions.length, BASE_BUDGET);
  const deadline = timeout === undefined ? undefined : uptime() + timeout / 1000;
  let steps = 0;
  let bytes = 0;
  let firstDoubt: RunJudgement | undefined;
  let stop: RunJudgement | undefined;

  /** Returns true if the partition needs another turn. */
  const turn = (partition: Partition): boolean => {
    const otherSteps = steps - (partition.check?.steps ?? 0);
    const otherBytes = bytes - (partition.check?.bytes ?? 0);
    const check = (partition.check ??= start(partition.actions));
    const until = check.steps + TURN_PER_OPERATION * partition.actions.length;
    let fits = true;
    do {
      partition.finding = check.run(
        Math.min(deadline === undefined ? STRIDE : TIMED_STRIDE, allowed - otherSteps - check.steps),
      );
      steps = otherSteps + check.steps;
      bytes = otherBytes + check.bytes;
      fits = bytes <= MAX_MIB * 2 ** 20;
      if (steps > allowed || (steps === allowed && !partition.finding)) {
        stop = doubt("budget", `the search used up its budget of ${allowed} steps`);
      } else if (deadline !== undefined && uptime() >= deadline) {
        stop = doubt("timeout", `the search used up its ${timeout} ms`);
      }
    } while (!partition.finding && !stop && fits && check.steps < until);
    if (!partition.finding && !fits) firstDoubt ??= doubt("memory", `the search used up its ${MAX_MIB} MiB of memory`);
    return !partition.finding && fits;
  };

  for (let waiting = partitions; waiting.length > 0 && !stop;) {
    const later: Partition[] = [];
    for (const partition of waiting) {
      const held = bytes - (partition.check?.bytes ?? 0);
      try {
        if (turn(partition)) later.push(partition);
      } catch (error) {
        if (!(error instanceof Undecidable)) throw error;
        firstDoubt ??= error.judgement;
      }
      if (partition.finding?.failure) return undefined;
      if (later.at(-1) !== partition) [bytes, partition.check] = [held, undefined];
      if (stop) break;
    }
    waiting = later;
  }

  return partitions.every(({ finding }) => finding) ? undefined : (firstDoubt ?? stop);
}
