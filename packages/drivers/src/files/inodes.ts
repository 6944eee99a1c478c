import type { BigIntStats, Stats } from "node:fs";

type Times = Record<"atime" | "mtime" | "ctime" | "birthtime", number>;

const BLOCK = 4096;

/** What `stat` says under virtual time: files are numbered as they appear, and stamped by the run's clock. */
export class Inodes {
  readonly #known = new Map<number, Times & { ino: number }>();
  readonly #start = Date.now();
  #count = 0;

  /** The system may give a new file the number of one that is gone. */
  created(ino: number): void {
    this.#known.set(ino, this.#fresh(Date.now()));
  }

  modified(ino: number): void {
    const times = this.#of(ino);
    times.mtime = times.ctime = Date.now();
  }

  /** Its name, links, mode or times have changed, and its content has not. */
  changed(ino: number, times?: Partial<Times>): void {
    Object.assign(this.#of(ino), { ctime: Date.now() }, times);
  }

  /** Rewrites whatever would differ between equal runs. */
  disguise<S extends Stats | BigIntStats>(stats: S): S {
    const { ino, ...times } = this.#of(Number(stats.ino));
    const isBig = typeof stats.ino === "bigint";
    const size = stats.isDirectory() ? BLOCK : Number(stats.size);
    const numbers: Record<string, number> = { ino, size, dev: 1, blksize: BLOCK, blocks: Math.ceil(size / BLOCK) * 8 };
    for (const [key, time] of Object.entries(times)) {
      numbers[`${key}Ms`] = time;
      Object.defineProperty(stats, key, { value: new Date(time), enumerable: true, writable: true });
      if (isBig) Reflect.set(stats, `${key}Ns`, BigInt(Math.floor(time)) * 1_000_000n);
    }
    for (const [key, value] of Object.entries(numbers))
      Reflect.set(stats, key, isBig ? BigInt(Math.floor(value)) : value);
    return stats;
  }

  /** A file that was made around the driver counts as having been there from the start. */
  #of(ino: number): Times & { ino: number } {
    if (!this.#known.has(ino)) this.#known.set(ino, this.#fresh(this.#start));
    return this.#known.get(ino)!;
  }

  #fresh(now: number): Times & { ino: number } {
    return { ino: ++this.#count, atime: now, mtime: now, ctime: now, birthtime: now };
  }
}
