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
  diverged?: { receipt: number; run: number; own: number };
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
  start: number;
  effect?: number;
  end?: number;
  time: number;
  endTime?: number;
  source?: string;
}

export type PageStep = [id: number, part: "whole" | "begins" | "ends" | "lands" | "replies", nested: boolean];

/** A whole value. Bytes are in base64, and have `text` too if they spell any. */
export interface Field {
  title: string;
  text?: string;
  bytes?: string;
}
