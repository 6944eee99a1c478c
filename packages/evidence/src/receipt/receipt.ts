import type { Run } from "../events.js";
import type { ClaimResult, Verdict } from "../verdict.js";

export const RELATIONS = ["replay-of", "shrunk-from", "rejudged-from", "mutant-of", "imported-from"] as const;

export interface Parent {
  relation: (typeof RELATIONS)[number];
  /** The parent receipt's digest; for `imported-from`, the SHA-256 of the file. */
  digest: string;
}

/** A change to one project file, applied in memory. */
export interface Mutation {
  name: string;
  /** Within the project, with forward slashes. */
  file: string;
  find: string;
  replace: string;
  /** Which occurrence of `find`, from 0. Without it, `find` must match exactly one place. */
  occurrence?: number;
}

/** What a receipt is about. It is written first, so that a file cut short still has it. */
export interface ReceiptHeader {
  name: string;
  /** `history` is evidence that no scenario produced. */
  kind: "scenario" | "history";
  /** The scenario's file, or a history's claims file, within the project and with forward slashes. */
  file?: string;
  /** The project modules that were loaded, each with the SHA-256 of its text. */
  modules: [path: string, digest: string][];
  /** A digest of `modules`. */
  sourceDigest: string;
  seed: number;
  /** Wall time, in ISO 8601. */
  createdAt: string;
  parents: Parent[];
  expectFail?: string;
  mutation?: Mutation;
  /** How a history was judged, such as its model, so that it can be judged the same way again. */
  settings?: Record<string, unknown>;
}

/** What is known of a run before its events, and what only after them. */
export type RunStart = Pick<Run, "origin" | "clock" | "input">;
export type RunEnd = Omit<Run, keyof RunStart | "events">;

export interface Counts {
  /** Runs judged, up to and including the first failure. */
  runs: number;
  /** Distinct schedules among them; a lower bound when `schedulesCapped`. */
  schedules: number;
  schedulesCapped: boolean;
  /** Faults that struck. */
  faults: number;
  /** Steps at which the scheduler had a choice, the order in which actors start aside. */
  choices: number;
  exhausted: boolean;
}

/** The part of a search that a receipt speaks for. */
export interface SearchRange {
  strategy: string;
  /** The runs of the whole search, over all shards. */
  planned: number;
  from: number;
  to: number;
  shard?: [index: number, of: number];
  /** The number of runs in the whole search, if it is systematic and this part saw it run out of schedules. */
  end?: number;
  /** In a shard: no run was seen to differ under the same schedule. Only then can the whole be exhaustive. */
  deterministic?: boolean;
}

/** Where a replayed schedule stopped fitting the code. */
export interface Divergence {
  /** The position of the run in the parent receipt. */
  run: number;
  /** The position in its schedule, from 1. */
  step: number;
  message: string;
}

export interface ReceiptSummary {
  verdict: Verdict;
  claims: ClaimResult[];
  counts: Counts;
  search?: SearchRange;
  /** Whether the failure happened again when it was run again. */
  repeats?: boolean;
  divergence?: Divergence;
  /** Plain sentences that qualify the verdict. */
  notes: string[];
}

/** A receipt before it is written. Its first run is the one to look at: the failure, if there is one. */
export interface ReceiptContent extends ReceiptHeader, ReceiptSummary {
  runs: Run[];
}

export interface Receipt extends ReceiptContent {
  /** The end of the checksum chain. Children name their parents by it. */
  digest: string;
}

export const NO_COUNTS: Counts = {
  runs: 0,
  schedules: 0,
  schedulesCapped: false,
  faults: 0,
  choices: 0,
  exhausted: false,
};
