/** The record's files. They have st2's names, so the two can share a seat. */
import { join } from "node:path";
import { codeOf, type Seat } from "../seat.js";
import { formatRecord, parseRecord, type StoredRecord } from "./format.js";

export const RECORD_FILE = "harness-state";
export const FLOOR_FILE = ".harness-state.seq";
export const LOCK_FILE = ".harness-state.lock";

export type Stored =
  | { kind: "record"; record: StoredRecord }
  | { kind: "absent" | "malformed"; record?: undefined }
  | { kind: "unreadable"; record?: undefined; error: unknown };

export async function loadRecord({ host, folder }: Seat): Promise<Stored> {
  try {
    const record = parseRecord(await host.fs.readFile(join(folder, RECORD_FILE), "utf8"));
    return record ? { kind: "record", record } : { kind: "malformed" };
  } catch (error) {
    return codeOf(error) === "ENOENT" ? { kind: "absent" } : { kind: "unreadable", error };
  }
}

/** The highest sequence ever given out. It outlasts damage to the record. */
export async function loadFloor({ host, folder }: Seat): Promise<number> {
  try {
    const text = (await host.fs.readFile(join(folder, FLOOR_FILE), "utf8")).trim();
    return /^\d+$/.test(text) ? Number(text) : 0;
  } catch (error) {
    if (codeOf(error) === "ENOENT") return 0;
    throw error;
  }
}

export const saveRecord = (seat: Seat, record: StoredRecord): Promise<void> =>
  replace(seat, RECORD_FILE, formatRecord(record));

export const saveFloor = (seat: Seat, seq: number): Promise<void> => replace(seat, FLOOR_FILE, `${seq}\n`);

/** Every save happens inside this. */
export async function underLock<T>({ host, folder }: Seat, work: () => Promise<T>): Promise<T> {
  await host.fs.mkdir(folder, { recursive: true });
  return host.locked(join(folder, LOCK_FILE), work);
}

/** The lock lets all writers use one staging file, so killed writers leave no growing litter. */
async function replace({ host, folder }: Seat, name: string, text: string): Promise<void> {
  const staged = join(folder, ".harness-state.tmp");
  await host.fs.writeFile(staged, text);
  await host.fs.rename(staged, join(folder, name));
}
