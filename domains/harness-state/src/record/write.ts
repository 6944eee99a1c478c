import type { Seat } from "../seat.js";
import { PLACEHOLDER, type Sighting, STATES, type StoredRecord } from "./format.js";
import { afterHeartbeat, afterSighting, type Owner, type Skipped, transition } from "./next.js";
import { loadFloor, loadRecord, saveFloor, saveRecord, type Stored, underLock } from "./store.js";

export type Written = "written" | Skipped;

export interface Claimed {
  seq: number;
  /** The record that the claim replaced. */
  previous?: StoredRecord;
}

/** Takes the seat for a launch, and so fences every earlier one. */
export function claim(seat: Seat, owner: Owner): Promise<Claimed> {
  return underLock(seat, async () => supersede(seat, owner, await loadRecord(seat)));
}

/** Takes the seat only if `mayTake` says so, deciding and writing under one lock. */
export function claimIf(
  seat: Seat,
  owner: Owner,
  mayTake: (stored: Stored) => Promise<boolean>,
): Promise<Claimed | undefined> {
  return underLock(seat, async () => {
    const stored = await loadRecord(seat);
    return (await mayTake(stored)) ? supersede(seat, owner, stored) : undefined;
  });
}

async function supersede(seat: Seat, owner: Owner, { record: previous }: Stored): Promise<Claimed> {
  const seq = Math.max(previous?.seq ?? 0, await loadFloor(seat)) + 1;
  if (!Number.isSafeInteger(seq)) throw new Error(`the sequence of ${seat.folder} is too large to raise`);
  // The floor goes first: a crash between the two then skips a number, and never leaves one to be given out twice.
  await saveFloor(seat, seq);
  await saveRecord(seat, transition(previous, { ...owner, seq, ptySession: undefined }, PLACEHOLDER, Date.now()));
  return { seq, previous };
}

/** Records what a producer saw, unless the launch is fenced or over, or the record already says so. */
export async function publish(seat: Seat, owner: Owner, sighting: Sighting, afterGap = false): Promise<Written> {
  if (!STATES.includes(sighting.state)) throw new Error(`the state "${sighting.state}" cannot be stored`);
  if (sighting.state !== "ended" && !owner.ptySession) throw new Error("a live state needs a ptySession");
  return update(seat, async (record) => {
    if (record) return afterSighting(record, owner, sighting, Date.now(), afterGap);
    // The floor remembers launches whose record has been removed.
    const floor = await loadFloor(seat);
    const seq = owner.seq ?? Math.max(floor, 1);
    return seq < floor ? "fenced" : transition(undefined, { ...owner, seq }, sighting, Date.now());
  });
}

/** Stamps the launch's live record anew, if that is due and its state `stands`. Call it only with present evidence. */
export function heartbeat(
  seat: Seat,
  owner: Owner,
  stands: (record: StoredRecord) => boolean = () => true,
): Promise<Written> {
  return update(seat, async (record) =>
    record && stands(record) ? afterHeartbeat(record, owner, Date.now()) : "unchanged",
  );
}

type Decide = (record: StoredRecord | undefined) => Promise<StoredRecord | Skipped>;

async function update(seat: Seat, decide: Decide): Promise<Written> {
  // Most calls restate the record. It is replaced whole, so one look without the lock can tell.
  const unlocked = await loadRecord(seat);
  if (unlocked.record && (await decide(unlocked.record)) === "unchanged") return "unchanged";

  return underLock(seat, async () => {
    const stored = await loadRecord(seat);
    if (stored.kind === "unreadable") throw stored.error;
    // It may be a later version's record. Only a claim replaces it.
    if (stored.kind === "malformed") return "fenced";
    const next = await decide(stored.record);
    if (typeof next === "string") return next;
    if (!stored.record) await saveFloor(seat, next.seq);
    await saveRecord(seat, next);
    return "written";
  });
}
