/** What each kind of write makes of the record before it. No I/O. */
import { type Harness, HEARTBEAT_MS, hasExited, isSkewed, SCHEMA, type Sighting, type StoredRecord } from "./format.js";

/** A launch, as its writers know it. */
export interface Owner {
  agent: string;
  harness: Harness;
  token: string;
  /** From the launch's claim. Without it a writer can only start a first record or continue its own. */
  seq?: number;
  /** Names the pid file that vouches for live states. */
  ptySession?: string;
}

/** `unchanged`: the record already says so. `fenced`: it is another launch's. `over`: the launch has ended. */
export type Skipped = "unchanged" | "fenced" | "over";

/** A record that enters a state. */
export function transition(
  previous: StoredRecord | undefined,
  owner: Owner & { seq: number },
  { state, ask, reason, exit }: Sighting,
  now: number,
): StoredRecord {
  const stamp = nextStamp(previous, now);
  return {
    schema: SCHEMA,
    agent: owner.agent,
    harness: owner.harness,
    state,
    blockedOn: ask ? "human" : "none",
    inputBuffer: "unknown",
    ask: ask ?? "none",
    reason,
    exit,
    ptySession: owner.ptySession,
    incarnation: owner.token,
    seq: owner.seq,
    sinceMs: stamp,
    writtenAtMs: stamp,
    transitions: previous ? previous.transitions + 1 : 0,
  };
}

const AXES = ["state", "blockedOn", "inputBuffer", "ask", "reason", "exit"] as const;

/** After a gap in the evidence even the same state is a transition: `sinceMs` must not span time that nobody saw. */
export function afterSighting(
  record: StoredRecord,
  owner: Owner,
  sighting: Sighting,
  now: number,
  afterGap: boolean,
): StoredRecord | Skipped {
  const own = owns(owner, record);
  const seq = owner.seq ?? (own ? record.seq : -1);
  if (seq < record.seq || record.schema !== SCHEMA) return "fenced";
  if (own && hasExited(record) && sighting.exit === undefined) return "over";
  const next = transition(record, { ...owner, seq }, sighting, now);
  const restated = own && !afterGap && AXES.every((axis) => next[axis] === record[axis]);
  return restated ? restampIfDue(record, now) : next;
}

/** The stored state is kept, whichever of the launch's processes wrote it. */
export function afterHeartbeat(record: StoredRecord, owner: Owner, now: number): StoredRecord | Skipped {
  if (!owns(owner, record)) return "fenced";
  return record.state === "ended" ? "over" : restampIfDue(record, now);
}

const owns = (owner: Owner, record: StoredRecord): boolean =>
  record.schema === SCHEMA && record.incarnation === owner.token;

function restampIfDue(record: StoredRecord, now: number): StoredRecord | Skipped {
  // A stamp from the future would otherwise look fresh to its writer for as long as readers reject it.
  const due = now - record.writtenAtMs >= HEARTBEAT_MS || isSkewed(record, now);
  return due ? { ...record, writtenAtMs: nextStamp(record, now) } : "unchanged";
}

/** Rises with every write, so that whatever copies seats by content sees each one. */
function nextStamp(previous: StoredRecord | undefined, now: number): number {
  return previous && !isSkewed(previous, now) ? Math.max(now, previous.writtenAtMs + 1) : now;
}
