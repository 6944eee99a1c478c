export type Verdict = "PASS" | "FAIL" | "INCONCLUSIVE";

/** FAIL outranks INCONCLUSIVE, which outranks PASS. No verdicts at all is no evidence. */
export function worst(verdicts: Iterable<Verdict>): Verdict {
  const seen = new Set(verdicts);
  if (seen.has("FAIL")) return "FAIL";
  return seen.size === 1 && seen.has("PASS") ? "PASS" : "INCONCLUSIVE";
}

/** What a claim says of one run. */
export interface Judgement {
  verdict: Verdict;
  /** A fixed word, such as `counterexample` or `no-evidence`. */
  reason: string;
  /** The same for people. */
  message: string;
  /** The ids of the events that it rests on. */
  cites: number[];
  /** Plain data that backs the verdict, such as the order that `linearizable` found. */
  detail?: unknown;
}

/** Why a claim failed, shown by a run that is as near as can be to the failing one and in which it holds. */
export interface Cause {
  /** The ids of two events of the failing run. With `second` ahead of `first`, the claim holds. */
  race?: [first: number, second: number];
  /** The positions of their steps in its schedule. A step with no event, such as a start, leaves only these. */
  steps?: [first: number, second: number];
  /** The id of a fault without which the claim holds. */
  fault?: number;
  /** The position of the passing run among the receipt's runs, and the ids that the two events have in it. */
  passing: { run: number; race?: [first: number, second: number] };
}

/** What a claim says of all the runs. */
export interface ClaimResult extends Judgement {
  name: string;
  /** The position, among the receipt's runs, of the run whose events `cites` names. */
  run?: number;
  /** How many runs passed the claim on evidence. */
  evidence: number;
  cause?: Cause;
}
