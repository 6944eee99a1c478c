import { readdir } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { type ObservedState, type ReadOptions, readSeat } from "./record/read.js";
import { FLOOR_FILE, RECORD_FILE } from "./record/store.js";
import { codeOf, type Host, messageOf, Refusal } from "./seat.js";

const SEAT_MARKS = [RECORD_FILE, FLOOR_FILE, "status", "inbox", "agent.kdl"];
/** Enough for st2's `agents/<host>/<name>`, and a bound on links that loop. */
const DEPTH = 4;

export interface Row {
  /** The seat's path within the root. */
  identity: string;
  seat: string;
  observedState: ObservedState | null;
}

/** Every seat under the root, by name, with what its record proves now. */
export async function roster(host: Host, root: string, options?: ReadOptions): Promise<Row[]> {
  const names = await readdir(root).catch((error: unknown) => {
    throw new Refusal(`${root} cannot be listed: ${messageOf(error)}`);
  });
  const found = await Promise.all(visible(names).map((name) => seatsIn(join(root, name), 1)));
  const folders = names.includes(FLOOR_FILE) ? [root] : found.flat().sort();
  const rows: Row[] = [];
  for (const folder of folders) {
    const observedState = await readSeat({ host, folder }, options);
    rows.push({ identity: relative(root, folder) || basename(root), seat: folder, observedState });
  }
  return rows;
}

const visible = (names: string[]): string[] => names.filter((name) => !name.startsWith(".") && name !== "node_modules");

async function seatsIn(folder: string, depth: number): Promise<string[]> {
  let names: string[];
  try {
    names = await readdir(folder);
  } catch (error) {
    // A folder that is closed to us may be a seat, and reads `unknown` rather than going missing.
    return ["ENOENT", "ENOTDIR", "ELOOP"].includes(codeOf(error) ?? "") ? [] : [folder];
  }
  if (names.some((name) => SEAT_MARKS.includes(name))) return [folder];
  const inner = depth < DEPTH ? visible(names) : [];
  const seats = (await Promise.all(inner.map((name) => seatsIn(join(folder, name), depth + 1)))).flat();
  // A folder of the root's with no seats in it is a seat that has never been used.
  return seats.length === 0 && depth === 1 ? [folder] : seats;
}
