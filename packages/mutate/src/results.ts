/** What a catalogue's run comes to. */
import { EXIT, type Mutation, type Result, worst } from "#evidence";
import type { OperatorName } from "./syntax/operators.js";
import type { Failure } from "./task.js";

export const STATUSES = ["killed", "survived", "not-reached", "inconclusive", "equivalent", "stale"] as const;
export type Status = (typeof STATUSES)[number];

export interface MutantResult {
  name: string;
  status: Status;
  /** The claims that failed, if it was killed. */
  killedBy: string[];
  /** The path of a kill's receipt. */
  receipt?: string | undefined;
  message?: string | undefined;
  elapsedMs: number;
  mutation: Mutation;
  /** For a derived mutant. */
  operator?: OperatorName | undefined;
  /** The offset of the change in its file's normal text. A stale mutant has none. */
  start?: number | undefined;
  /** Each claim that was seen to fail, with its scenario. With `everyClaim`, they are all that do. */
  failures: Failure[];
  /** The scenarios whose baseline ran the code that it changes. */
  reachedBy: { file: string; name: string }[];
}

export interface MutationResults {
  root: string;
  /** Within the project. */
  catalogue: string;
  seed: number;
  elapsedMs: number;
  baselines: Result[];
  mutants: MutantResult[];
}

export const countOf = (mutants: readonly MutantResult[], status: Status): number =>
  mutants.filter((each) => each.status === status).length;

/** The percentage killed, of all that are not equivalent. Doubt counts against it. With none to count, there is none. */
export function scoreOf(mutants: readonly MutantResult[]): number | undefined {
  const counted = mutants.length - countOf(mutants, "equivalent");
  return counted === 0 ? undefined : (100 * countOf(mutants, "killed")) / counted;
}

/** A score that meets `minScore` excuses survivors and doubt, but never a stale mutant or a baseline that is not PASS. */
export function exitCodeFor({ baselines, mutants }: MutationResults, minScore?: number): number {
  const has = (status: Status): boolean => countOf(mutants, status) > 0;
  const baseline = worst(baselines.map(({ receipt }) => receipt.verdict));
  if (has("stale")) return EXIT.BAD_INPUT;
  if (baseline !== "PASS") return EXIT[baseline];
  if (mutants.length === 0) return EXIT.INCONCLUSIVE;
  if (minScore !== undefined && (scoreOf(mutants) ?? 100) >= minScore) return EXIT.PASS;
  return has("survived") || has("not-reached") ? EXIT.FAIL : has("inconclusive") ? EXIT.INCONCLUSIVE : EXIT.PASS;
}
