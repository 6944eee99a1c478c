/** What a report's file holds for its page. All text in it is printable, and none of it is markup. */

export type Verdict = "PASS" | "FAIL" | "INCONCLUSIVE";

/** The number of a compressed JSON value in the file. The page unpacks one only when it is needed. */
export type Packed<T> = number & { readonly unpacks?: T };

export interface Page {
  totals: string;
  receipts: PageReceipt[];
}

export interface PageReceipt {
  name: string;
  verdict: Verdict;
  /** What it means for the exit code. `known` is a failure that `expectFail` names. */
  standing: Verdict | "known";
  /** It is here only as an ancestor of a receipt that was asked for. */
  ancestor: boolean;
  /** Its file and seed. */
  origin: string;
  path: string;
  digest: string;
  extent: string;
  notes: string[];
  command: string;
  claims: PageClaim[];
  runs: PageRun[];
  parents: { relation: string; digest: string; receipt?: number; absence: string }[];
  /** For a replay that diverged: the parent's run that it could not follow, and its own run of that input. */
  diverged?: { receipt: number; run: number; own: number; message: string; difference?: Difference };
}

/** The first step at which a replay and its parent differ. Each list has the parent's side first. */
export interface Difference {
  /** None for a run that had ended. */
  steps: ({ id: number; part: PageStep[1] } | undefined)[];
  changes: Change[];
}

export interface Change {
  title: string;
  sides: Excerpt[];
}

export type Excerpt = [before: string, changed: string, after: string];

/** A part of a sentence: plain words, or words that stand for an event. */
export type Phrase = string | { id: number; text: string };

/** What the two events of a race are called, in the failing run and in the passing one. */
export const RACE_LETTERS = ["A", "B"];

export interface PageCause {
  pattern?: string;
  sentences: Phrase[][];
  repair?: string;
  isSwap: boolean;
  race: number[];
  passing: { run: number; race: number[]; telling: number[] };
}

export interface Table {
  columns: string[];
  rows: string[][];
  /** The column that holds what the failing run left. */
  observed?: number;
  leftOut: number;
}

export interface PageClaim {
  name: string;
  verdict: Verdict;
  reason: string;
  message: string;
  evidence: string;
  expected: boolean;
  run?: number;
  cites: number[];
  /** The events that tell this claim's story, most telling first. */
  telling: number[];
  cause?: PageCause;
  table?: Table;
  order?: { order: number[]; stuck?: number; key?: string };
}

export interface PageRun {
  title: string;
  clock: "virtual" | "real" | "none";
  input?: { title: string; brief: string; fields: Packed<Field[]> };
  marks: Packed<Mark[]>[];
  steps: Packed<PageStep[]>;
  /** Each event's whole values, in parts, with the id of each part's first event. */
  details: [first: number, part: Packed<Field[][]>][];
}

/** An event, less its whole values. */
export interface Mark {
  id: number;
  kind: "action" | "call" | "observation" | "fault" | "incident";
  actor: string;
  label: string;
  /** Only an action or a call has these two. */
  outcome?: "ok" | "error" | "refused" | "unknown";
  result?: string;
  /** The same two with more room, if that shows more. */
  long?: { label: string; result?: string };
  start: number;
  effect?: number;
  end?: number;
  time: number;
  endTime?: number;
  source?: string;
}

export type PageStep = [
  id: number,
  part: "whole" | "begins" | "ends" | "lands" | "replies",
  nested: boolean,
  aside?: string,
];

/** A whole value. Bytes are in base64, and have `text` too if they spell any. */
export interface Field {
  title: string;
  text?: string;
  bytes?: string;
}
