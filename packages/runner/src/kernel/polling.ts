import type { Step } from "./step.js";

/** Steps in a row that must bring nothing new. */
export const REPEATS = 200;
/** A repeated step is taken to last a tenth of a millisecond, which is less than most real calls do. */
const STEPS_PER_MS = 10;
/** Another task's timer is no timeout of the loop's, so the loop need not run for its whole length. */
const MOST_FOR_OTHERS = 20_000;

const likenessOf = ({ task, choice, subject }: Step): string =>
  `${task.id} ${choice.point} ${choice.name} ${Object(subject) === subject ? "" : String(subject)}`;

/**
 * Lets time pass under a loop that polls. The clock waits until no step is ready, so `while (!(await store.get("flag")))`
 * would never let the timer fire that sets the flag. It counts steps, not real time, so a replay does the same.
 */
export class Polling {
  /** When a step like each was last taken. */
  readonly #lastSeen = new Map<string, number>();
  #steps = 0;
  #lastNews = 0;
  #nextLook = 0;

  note(step: Step): void {
    // A loop over ever new keys is no polling, and must not fill memory.
    if (this.#lastSeen.size > MOST_FOR_OTHERS) this.#lastSeen.clear();
    const { size } = this.#lastSeen;
    if (this.#lastSeen.set(likenessOf(step), ++this.#steps).size > size) this.#lastNews = this.#steps;
  }

  /** Whether all that is ready has been repeating for as long as it takes to reach a waiting step. */
  outlasts(ready: readonly Step[], waiting: Step, milliseconds: number): boolean {
    const repeats = this.#steps - this.#lastNews;
    if (repeats < REPEATS || this.#steps < this.#nextLook) return false;
    this.#nextLook = this.#steps + REPEATS / 4;
    const isOwn = ready.some(({ task }) => task === waiting.task);
    // Only a `delay` fault makes a call wait, and with it any time may pass.
    const most = waiting.phase !== "timers" ? 0 : isOwn ? Infinity : MOST_FOR_OTHERS;
    if (repeats < Math.min(milliseconds * STEPS_PER_MS, most)) return false;
    if (!ready.every((step) => (this.#lastSeen.get(likenessOf(step)) ?? 0) > this.#steps - REPEATS)) return false;
    this.#lastNews = this.#steps;
    return true;
  }
}
