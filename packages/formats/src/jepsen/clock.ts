import type { Entry } from "./entry.js";

/** Gives each entry its place and time, and learns on the way what the file's order can be trusted for. */
export class Clock {
  /** The place of the latest entry. */
  place = -1;
  /** Its time since the first, in the file's own unit. */
  time = 0;

  /** Whether any time was written as a date, and so is known to be in nanoseconds. */
  hasDates = false;

  #origin: number | bigint | undefined;
  #timed = false;
  #allTimed = true;
  #wentBack = false;
  #indexed = true;
  #index = -Infinity;

  /** `stampsOrder` is false where a time says only when a line was printed. */
  constructor(readonly stampsOrder: boolean) {}

  /** Whether every client's entry had a time. */
  get complete(): boolean {
    return this.#allTimed && this.#origin !== undefined;
  }

  /** Whether the entries are out of time's order, as when clients' logs are joined, and no `index` vouches for them. */
  get unsorted(): boolean {
    return this.stampsOrder && this.complete && this.#wentBack && !this.#indexed;
  }

  /** The first time in the file. */
  get origin(): number {
    return Number(this.#origin ?? 0);
  }

  /** Moves to a client's entry. It shares the place of the one before if their times are equal. */
  advance({ time, isDate, index }: Entry): void {
    this.hasDates ||= isDate;
    const now = time === undefined ? this.time : this.since(time);
    if (!this.stampsOrder || !this.#timed || time === undefined || now !== this.time) this.place++;
    this.#wentBack ||= this.#timed && now < this.time;
    this.#allTimed &&= time !== undefined;
    this.#timed = time !== undefined;
    this.time = now;
    this.#indexed &&= typeof index === "number" && index > this.#index;
    if (this.#indexed) this.#index = index as number;
  }

  /** Subtracts first: nanoseconds since 1970 do not fit in a double. */
  since(time: number | bigint): number {
    const origin = (this.#origin ??= time);
    const exact = typeof time === "bigint" && typeof origin === "bigint";
    return exact ? Number(time - origin) : Number(time) - Number(origin);
  }
}
