/** A machine whose disk, locks and clock are the scheduler's. The system's own code runs on it unchanged. */
import { readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { actions, always, type Claim, claim, observations, type Recording, type World } from "inquest";
import { files, type FilesOptions, type FileSystem } from "inquest/files";
import type { Harness, StoredRecord } from "../src/record/format.js";
import type { Owner } from "../src/record/next.js";
import { type ObservedState, readSeat } from "../src/record/read.js";
import { claim as claimSeat } from "../src/record/write.js";
import type { Host, Seat } from "../src/seat.js";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
/** The only process that exists on the machine. */
export const LIVE_PID = 100;
export const RECORD = "ann/harness-state";

export interface Machine {
  seat: Seat;
  fs: FileSystem;
}

/** Each record that is renamed into place is observed as `landed`. */
export function machine(world: World, options?: FilesOptions): Machine {
  const { fs, folder, locked } = files(world, "disk", options);
  const host: Host = {
    fs: {
      ...fs,
      async rename(from, to) {
        await fs.rename(from, to);
        if (basename(String(to)) !== "harness-state") return;
        // The writer still holds the lock, so this is what it wrote.
        world.observe("landed", JSON.parse(readFileSync(resolve(folder, String(to)), "utf8")));
      },
    },
    locked,
    mayBeAlive: async (pid) => pid === LIVE_PID,
    warn: (message) => world.observe("warning", message),
  };
  return { seat: { host, folder: "ann" }, fs };
}

export const ownerOf = (token: string, harness: Harness = "pi"): Owner => ({
  agent: "ann",
  harness,
  token,
  ptySession: token,
});

/** Claims the seat, and gives the owner that the launch's writers use. */
export async function launch(seat: Seat, token: string, harness?: Harness): Promise<Owner> {
  const owner = ownerOf(token, harness);
  return { ...owner, seq: (await claimSeat(seat, owner)).seq };
}

/** A reading in a few words, such as `idle`, `active permission`, `ended signal 9` or `unknown stale`. */
export function inWords(observed: ObservedState | null): string {
  if (!observed) return "null";
  const { state, blockedOn, ask, reason, exit } = observed;
  if (state === "unknown") return `unknown ${reason}`;
  return [state, blockedOn === "human" ? ask : blockedOn !== "none" && "perhaps-blocked", exit]
    .filter(Boolean)
    .join(" ");
}

/** What the seat should read, and after what. */
export interface Expectation {
  after: string;
  expected: string;
}

/** Reads the seat as an operator would, and records the reading beside what was expected of it. */
export const check = ({ act }: Pick<Recording, "act">, seat: Seat, expectation: Expectation): Promise<string> =>
  act("check", expectation, async () => inWords(await readSeat(seat)));

export const checks = actions<Expectation, string>("check");

/** Holds when each check, or each made after one of these things, read as expected. */
export const asExpected = (...after: string[]): Claim =>
  always(
    checks.where(({ input }) => after.length === 0 || after.includes(input.after)),
    ({ input, output }) => output === input.expected,
  );

export const landed = observations<StoredRecord>("landed");

/** Holds when each write that lands passes the test against the one before it. */
export const eachWrite = (test: (record: StoredRecord, before: StoredRecord) => boolean): Claim =>
  claim(landed, (all) => {
    if (all.length < 2) return { inconclusive: "no-evidence" };
    const at = all.findIndex((each, index) => index > 0 && !test(each.value, all[index - 1]!.value));
    return at < 0 || { holds: false, cites: all.slice(at - 1, at + 1) };
  });
