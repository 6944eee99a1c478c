/** The record as st2 (compoundingtech/st2, `src/harness_state.rs`) stores it. */
import { parseObject } from "../json.js";

export const SCHEMA = "st2.harness-state.v1";
export const STALE_MS = 15 * 60_000;
export const HEARTBEAT_MS = 5 * 60_000;
export const SKEW_MS = 60_000;

export const HARNESSES = ["claude", "codex", "pi", "opencode"] as const;
export const STATES = ["idle", "active", "child", "ended"] as const;
export const BLOCKERS = ["none", "human"] as const;
export const ASKS = ["none", "permission", "question", "review"] as const;
export const INPUT_BUFFERS = ["empty", "nonempty"] as const;

export type Harness = (typeof HARNESSES)[number];
export type State = (typeof STATES)[number];
export type Ask = (typeof ASKS)[number];

/** What a producer saw. It is blocked on a person exactly when it has an `ask`. */
export type Sighting =
  | { state: Exclude<State, "ended">; ask?: Exclude<Ask, "none">; reason?: string; exit?: never }
  | { state: "ended"; ask?: never; reason?: string; exit?: string };

/** Its words are any strings, since a later writer may know more of them. */
export interface StoredRecord {
  schema: string;
  agent: string;
  harness: string;
  state: string;
  blockedOn: string;
  inputBuffer: string;
  ask: string;
  reason?: string;
  exit?: string;
  ptySession?: string;
  incarnation: string;
  seq: number;
  sinceMs: number;
  writtenAtMs: number;
  transitions: number;
}

/** What a claim writes: a fence, and no sighting of anything. */
export const PLACEHOLDER = { state: "ended", reason: "superseded" } as const satisfies Sighting;

export const isPlaceholder = ({ state, exit, reason }: StoredRecord): boolean =>
  state === PLACEHOLDER.state && exit === undefined && reason === PLACEHOLDER.reason;

/** Whether the process is known to be over. A placeholder and a provider's fatal error are `ended` with no exit. */
export const hasExited = ({ state, exit }: StoredRecord): boolean => state === "ended" && exit !== undefined;

export const isStale = (record: StoredRecord, now: number): boolean => record.writtenAtMs <= now - STALE_MS;

export const isSkewed = (record: StoredRecord, now: number): boolean => record.writtenAtMs > now + SKEW_MS;

export const formatRecord = (record: StoredRecord): string => `${JSON.stringify(record)}\n`;

const TEXTS = ["schema", "agent", "harness", "state", "blockedOn", "inputBuffer", "ask", "incarnation"];
const OPTIONAL_TEXTS = ["reason", "exit", "ptySession"];
const COUNTS = ["seq", "sinceMs", "writtenAtMs", "transitions"];

/** The record in the text, or `undefined` if it has another shape. Unknown fields are kept and not looked at. */
export function parseRecord(text: string): StoredRecord | undefined {
  const record: Record<string, unknown> = { ask: "none", incarnation: "", seq: 0, ...parseObject(text) };
  for (const name of OPTIONAL_TEXTS) if (record[name] === null) delete record[name];
  const fits =
    TEXTS.every((name) => typeof record[name] === "string") &&
    OPTIONAL_TEXTS.every((name) => !(name in record) || typeof record[name] === "string") &&
    COUNTS.every((name) => Number.isInteger(record[name]) && (record[name] as number) >= 0);
  return fits ? (record as unknown as StoredRecord) : undefined;
}
