import { Heap } from "#algorithms";
import type { Step } from "../kernel/step.js";

/** Patience never falls below this many steps. */
const LEAST_PATIENCE = 16;
const TIDY_STEPS = 256;

/**
 * Ready steps, the lowest rank first, with one exception: a step that has waited through `patience` others goes next.
 * Without that, `while (!(await store.get("flag")))` would starve the step that sets the flag. Code that needed it
 * once is likely to again, so each exception cuts the patience to a quarter.
 */
export class FairQueue {
  /** The rank of the step that was last taken. An overdue step's is lower than any before it. */
  lastRank = 0;
  /** How many steps have been taken. */
  taken = 0;
  readonly #byRank = new Heap<Step>();
  /** Steps in the order of their coming, and when each came. */
  #byAge: Step[] = [];
  #since: number[] = [];
  #oldest = 0;
  #tidyAt = TIDY_STEPS;
  #nextCheck: number;

  constructor(private patience: number) {
    this.#nextCheck = patience;
  }

  /** A rank is 0 or more, unless it is inherited from an overdue step. */
  add(rank: number, step: Step): void {
    this.#byRank.push(rank, step);
    this.#since.push(this.taken);
    if (this.#byAge.push(step) >= this.#tidyAt) this.#tidy();
  }

  /** There must be a ready step. */
  take(): Step {
    const overdue = this.taken++ < this.#nextCheck ? undefined : this.#overdue();
    if (overdue) return overdue;
    for (;;) {
      this.lastRank = this.#byRank.firstKey;
      const step = this.#byRank.pop()!;
      if (step.slot >= 0) return step;
    }
  }

  /** A step that was taken holds its whole call in memory, which makes a long run's collections slow. */
  #tidy(): void {
    const isReady = (_: unknown, at: number): boolean => this.#byAge[at]!.slot >= 0;
    this.#since = this.#since.filter(isReady);
    this.#byAge = this.#byAge.filter(isReady);
    this.#oldest = 0;
    this.#tidyAt = TIDY_STEPS + 2 * this.#byAge.length;
  }

  #overdue(): Step | undefined {
    while (this.#byAge[this.#oldest]!.slot < 0) this.#oldest++;
    this.#nextCheck = this.#since[this.#oldest]! + this.patience;
    if (this.taken <= this.#nextCheck) return undefined;
    this.patience = Math.max(LEAST_PATIENCE, this.patience >> 2);
    this.#nextCheck = this.taken + this.patience;
    this.lastRank = -this.taken;
    return this.#byAge[this.#oldest];
  }
}
