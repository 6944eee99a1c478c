import type { Step } from "./step.js";

/** Steps in a row that must bring nothing new. */
const REPEATS = 200;

const likenessOf = ({ task, choice, subject }: Step): string =>
  `${task.id} ${choice.point} ${choice.name} ${Object(subject) === subject ? "" : String(subject)}`;

/**
 * Tells when all that is ready is polling. A step that a `delay` holds waits for the clock, and the clock waits until no
 * step is ready, so `while (!(await store.get("flag")))` would otherwise turn the fault into a hang.
 */
export class Polling {
  /** When a step like each was last taken. */
  readonly #lastSeen = new Map<string, number>();
  #steps = 0;
  #lastNews = 0;

  /** `until` is the time at which the last delayed step is due. */
  constructor(public until: number) {}

  note(step: Step): void {
    const { size } = this.#lastSeen;
    if (this.#lastSeen.set(likenessOf(step), ++this.#steps).size > size) this.#lastNews = this.#steps;
  }

  /** Says true at most once in every `REPEATS` steps. */
  isAll(ready: readonly Step[]): boolean {
    if (this.#steps - this.#lastNews < REPEATS) return false;
    this.#lastNews = this.#steps;
    return ready.every((step) => (this.#lastSeen.get(likenessOf(step)) ?? 0) > this.#steps - REPEATS);
  }
}
