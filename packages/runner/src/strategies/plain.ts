import type { Step } from "../kernel/step.js";
import type { Overlap, Strategy } from "../kernel/strategy.js";

/** In plain Node a loop over an in-memory fake never yields. After this many steps at once, ours does. */
const MOST_INLINED = 1000;
/** Real I/O is faster than a timer, but must not starve one. */
const TIMER_HANDICAP = 16;

/**
 * The order that plain Node gives `Promise.all(actors)`: they start in one go, a controlled call runs as if it had no
 * control, and all else is first come, first served.
 */
export class Plain implements Strategy {
  /** Ready steps in the order of their coming, and how many had been taken by then. */
  readonly #queue = new Map<Step, number>();
  #taken = 0;
  #inlined = 0;

  constructor(private readonly seed = 0.5) {}

  added(step: Step): void {
    this.#queue.set(step, this.#taken);
  }

  inlines(): boolean {
    return this.#inlined++ < MOST_INLINED;
  }

  pick(): Step {
    const isDue = (step: Step, since: number): boolean =>
      step.phase !== "timers" || this.#taken - since > TIMER_HANDICAP;
    return this.#take(isDue) ?? this.#take(() => true)!;
  }

  overlap({ choice: { point } }: Step): Overlap | undefined {
    if (this.#inlined > MOST_INLINED && point !== "start") return undefined;
    const step = this.#take(({ canOverlap, choice }) => canOverlap && choice.point === point);
    return step && { step, gap: 0 };
  }

  strike(): undefined {}

  random(): number {
    return this.seed;
  }

  #take(fits: (step: Step, since: number) => boolean): Step | undefined {
    for (const [step, since] of this.#queue) {
      if (step.slot >= 0 && !fits(step, since)) continue;
      this.#queue.delete(step);
      if (step.slot < 0) continue;
      this.#taken++;
      return step;
    }
    return undefined;
  }
}
