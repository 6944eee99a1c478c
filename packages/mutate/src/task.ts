/** "Judge this one mutant", and its answer. Both are plain data, so the work can be done anywhere that has the project. */
import type { Mutation, ReceiptContent, Run } from "#evidence";
import type { Described } from "#project";
import type { Survey } from "./plan.js";

/** A scenario to run against a mutant. */
export interface Check {
  scenario: Described;
  runs: number;
  /** The digest of its baseline's receipt. */
  baseline: string;
  /** The laps that the changed file's loops may make in one run, before they count as spinning. */
  lapLimit: number;
  /** The mutant's switch in the survey, if that is as good as the change itself for this scenario. */
  switchAt?: number | undefined;
  /** The run that killed the mutant last time. */
  lastKill?: Run | undefined;
}

export interface MutantTask {
  mutation: Mutation;
  killedBy?: string | undefined;
  seed: number;
  /** In the order in which to try them. */
  checks: Check[];
  survey: Survey;
  /** Find every claim that fails, in every scenario, rather than stop at a kill. */
  everyClaim?: boolean | undefined;
}

/** A claim that a mutant made fail. */
export interface Failure {
  /** The scenario's file, within the project. */
  file: string;
  scenario: string;
  claim: string;
}

export interface MutantOutcome {
  status: "killed" | "survived" | "inconclusive" | "not-reached";
  /** Why, where the status does not say it all. */
  message?: string | undefined;
  failures: Failure[];
  /** The receipt of a kill, not yet written. */
  kill?: ReceiptContent;
}

/** Somewhere to judge a mutant. It rejects with `WorkerLost` if the task never came back. */
export type MutantLane = (task: MutantTask) => Promise<MutantOutcome>;
