import type { Judgement, Run } from "#evidence";
import type { FieldUse } from "./missing-fields.js";

/** A judgement of one run. A `neutral` doubt gives way when another run passes the claim. */
export interface RunJudgement extends Judgement {
  neutral?: boolean;
  /** On a PASS. It stands only if each field that is missing here is found in some run. */
  fields?: FieldUse;
}

/** A rule about runs. Its judgement is a pure function of the run's events. */
export interface Claim {
  /** The predicate that made it, such as `always`. */
  readonly predicate: string;
  judge(run: Run): RunJudgement;
}

export type Claims = Record<string, Claim>;

export function isClaim(value: unknown): value is Claim {
  const claim = value as Partial<Claim> | null | undefined;
  return typeof claim?.predicate === "string" && typeof claim.judge === "function";
}

export const pass = (message: string, cites: number[], fields?: FieldUse): RunJudgement => ({
  verdict: "PASS",
  reason: "holds",
  message,
  cites,
  fields,
});

export const fail = (reason: string, message: string, cites: number[]): RunJudgement => ({
  verdict: "FAIL",
  reason,
  message,
  cites,
});

export const doubt = (reason: string, message: string, cites: number[] = []): RunJudgement => ({
  verdict: "INCONCLUSIVE",
  reason,
  message,
  cites,
});

export const noEvidence = (label: string): RunJudgement => ({
  ...doubt("no-evidence", `${label} matched nothing`),
  neutral: true,
});

export const idsOf = (events: readonly { id: number }[]): number[] => events.map((event) => event.id);
