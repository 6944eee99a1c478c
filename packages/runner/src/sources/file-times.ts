/** Makes the times of files agree with the run's clock. A file is known by its inode, so a rename keeps its times. */
import { constants, fstatSync, lstatSync, type Stats, statSync } from "node:fs";
import { dirname } from "node:path";
import { fdOf, RECURSIVE, type SystemCall } from "../node/files.js";
import { real } from "../node/real.js";
import { outside, type RunContext } from "./scope.js";

/** The calls that add a name to a folder, or take one away. */
export const ENTRY_CHANGES = new Set([
  "open",
  "mkdir",
  "mkdtemp",
  "rmdir",
  "unlink",
  "rename",
  "link",
  "symlink",
  "copyFile",
]);
const CREATIONS = new Set(["open", "mkdir", "mkdtemp", "symlink"]);
const CONTENT_CHANGES = new Set([...CREATIONS, "write", "ftruncate", "copyFile"]);

/** Where the binding's array of a `stat` has the device, the inode, and each time's seconds. Nanoseconds follow those. */
const FIELDS = { device: 0, inode: 7, accessed: 10, modified: 12, changed: 14, born: 16 };
/** A file system's clock may lag the process's by a tick. */
const TICK_MS = 20;
/** Each change is this much later than the last, so that code which compares times sees it though the clock stands. */
const NUDGE_MS = 0.001;

interface Times {
  /** `undefined` leaves a time as it is, as when `utimes` has set it. */
  modified: number | undefined;
  changed: number;
  born: number | undefined;
  /** The real time of the last change. If it differs now, another process has changed the file. */
  realChange: number;
}

export class FileTimes {
  readonly #known = new Map<string, Times>();
  readonly #realStart: number;
  #last = 0;

  constructor(private readonly run: RunContext) {
    this.#realStart = real.date() - (real.now() - run.realStart);
  }

  /** Hears of a call that succeeded. The result of a `stat` is changed in place. */
  after(call: SystemCall, result: unknown): void {
    if (call.writes) outside(() => this.#stamp(call, result));
    else if (call.syscall.endsWith("stat") && ArrayBuffer.isView(result)) this.#restate(result as Float64Array);
  }

  #now(): number {
    return (this.#last = Math.max(this.run.epoch.date + this.run.kernel.now, this.#last + NUDGE_MS));
  }

  #stamp({ syscall, paths, fd, flags }: SystemCall, result: unknown): void {
    const path = syscall === "mkdtemp" ? String(result) : paths[syscall === "rename" ? 1 : 0]!;
    const descriptor = syscall === "open" ? fdOf(result) : fd;
    const look = ["rename", "symlink", "lutimes", "lchown"].includes(syscall) ? lstatSync : statSync;
    const stats = attempt(() =>
      descriptor === undefined ? look(path, { throwIfNoEntry: false }) : fstatSync(descriptor),
    );
    // To open a file for appending, or to make a folder that is there, changes nothing.
    const isThere = syscall === "open" ? stats?.size !== 0 : syscall === "mkdir" && flags === RECURSIVE && !result;
    if (isThere) return;
    let isNew = false;
    if (stats) {
      const times = this.#touch(stats, CONTENT_CHANGES.has(syscall));
      if (syscall.endsWith("utimes")) times.modified = undefined;
      // `writeFileSync` and `copyFile` may make a file with no `open` that we hear of.
      const isUnseen = times.born === undefined && stats.birthtimeMs > this.#realStart - TICK_MS;
      isNew = syscall === "open" ? (flags & constants.O_EXCL) !== 0 : CREATIONS.has(syscall);
      if ((isNew ||= isUnseen && CONTENT_CHANGES.has(syscall))) times.born = times.changed;
    }
    if (!ENTRY_CHANGES.has(syscall) && !isNew) return;
    for (const folder of new Set([path, ...paths.slice(0, 1)].map(dirname))) {
      const parent = attempt(() => statSync(folder));
      if (parent) this.#touch(parent, true);
    }
  }

  #touch({ dev, ino, ctimeMs }: Stats, isModified: boolean): Times {
    const now = this.#now();
    const before = this.#known.get(`${dev} ${ino}`);
    const times = {
      modified: isModified ? now : before?.modified,
      changed: now,
      born: before?.born,
      realChange: ctimeMs,
    };
    this.#known.set(`${dev} ${ino}`, times);
    return times;
  }

  #restate(values: Float64Array | BigInt64Array): void {
    const read = (at: number): number => Number(values[at]) * 1000 + Number(values[at + 1]) / 1e6;
    const write = (at: number, time: number | undefined): void => {
      if (time === undefined) return;
      const parts = [Math.floor(time / 1000), Math.round((time % 1000) * 1000) * 1000];
      if (values instanceof Float64Array) values.set(parts, at);
      else values.set(parts.map(BigInt), at);
    };
    const key = `${Number(values[FIELDS.device])} ${Number(values[FIELDS.inode])}`;
    const realChange = read(FIELDS.changed);
    let times = this.#known.get(key);
    if (!times || Math.abs(times.realChange - realChange) > NUDGE_MS) {
      // What another process has just written is as old as our first look. What was there before is older than the run.
      const { date } = this.run.epoch;
      const seen = times || realChange > this.#realStart + TICK_MS ? this.#now() : date;
      const fit = (time: number): number | undefined =>
        time > real.date() + TICK_MS
          ? undefined
          : time > this.#realStart - TICK_MS
            ? seen
            : time > date
              ? date
              : undefined;
      const changed = fit(realChange) ?? realChange;
      times = {
        modified: fit(read(FIELDS.modified)),
        changed,
        born: times?.born ?? fit(read(FIELDS.born)),
        realChange,
      };
      this.#known.set(key, times);
    }
    write(FIELDS.accessed, times.modified);
    write(FIELDS.modified, times.modified);
    write(FIELDS.changed, times.changed);
    write(FIELDS.born, times.born);
  }
}

/** The file may be gone already, or out of our reach. */
function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
