import type { Seat } from "../seat.js";
import { ASKS, BLOCKERS, INPUT_BUFFERS, isPlaceholder, isSkewed, isStale, SCHEMA, STATES } from "./format.js";
import { probe } from "./probe.js";
import { loadRecord } from "./store.js";

type Word<Known extends readonly string[]> = Known[number] | "unknown";

export interface ObservedState {
  state: Word<typeof STATES>;
  blockedOn: Word<typeof BLOCKERS>;
  inputBuffer: Word<typeof INPUT_BUFFERS>;
  ask: Word<typeof ASKS>;
  harness: string | null;
  /** When the state was entered, in milliseconds since 1970. */
  since: number | null;
  reason: string | null;
  exit: string | null;
}

/** Why a seat reads `unknown`. */
export type Doubt =
  | "unreadable-record"
  | "malformed-record"
  | "unsupported-schema"
  | "future-skew"
  | "stale"
  | "literal-unknown"
  | "session-dead"
  | "unfenced-record"
  | "claimed";

export interface ReadOptions {
  /** False for a seat copied from another machine, whose pids mean nothing here. */
  probe?: boolean;
}

/** What the seat's record proves now, or `null` if it has none. */
export async function readSeat(seat: Seat, options: ReadOptions = {}): Promise<ObservedState | null> {
  const { kind, record } = await loadRecord(seat);
  if (kind === "absent") return null;
  if (!record) return unknown(kind === "unreadable" ? "unreadable-record" : "malformed-record", null);

  const { harness, ptySession } = record;
  const state = word(STATES, record.state);
  const now = Date.now();
  if (record.schema !== SCHEMA) return unknown("unsupported-schema", harness);
  if (isSkewed(record, now)) return unknown("future-skew", harness);
  if (isStale(record, now)) return unknown("stale", harness);
  if (state === "unknown") return unknown("literal-unknown", harness);
  if (state !== "ended" && options.probe !== false) {
    if (ptySession === undefined) return unknown("unfenced-record", harness);
    if ((await probe(seat, ptySession)) === "dead") return unknown("session-dead", harness);
  }
  if (isPlaceholder(record)) return unknown("claimed", harness);
  return {
    state,
    blockedOn: word(BLOCKERS, record.blockedOn),
    inputBuffer: word(INPUT_BUFFERS, record.inputBuffer),
    ask: word(ASKS, record.ask),
    harness,
    since: record.sinceMs,
    reason: record.reason ?? null,
    exit: record.exit ?? null,
  };
}

function word<Known extends readonly string[]>(known: Known, text: string): Word<Known> {
  return known.includes(text) ? text : "unknown";
}

function unknown(reason: Doubt, harness: string | null): ObservedState {
  const axes = { state: "unknown", blockedOn: "unknown", inputBuffer: "unknown", ask: "unknown" } as const;
  return { ...axes, harness, since: null, reason, exit: null };
}
