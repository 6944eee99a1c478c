import type { Choice } from "#evidence";
import type { Rng } from "../rng.js";
import type { Step } from "../run/step.js";
import type { Strategy } from "./strategy.js";

/** Picks uniformly. The other seeded strategies extend it, for its faults and its random numbers. */
export class Chance implements Strategy {
  #faultRate: number | undefined;

  constructor(protected readonly rng: Rng) {}

  pick(ready: readonly Step[]): Step {
    return ready[this.rng.below(ready.length)]!;
  }

  /** Each run has a rate of its own, from 1 in 2 to 1 in 128, so that late calls are struck as well as early ones. */
  strike(_step: Step, allowed: readonly string[]): Pick<Choice, "fault" | "amount"> | undefined {
    const { rng } = this;
    if (rng.float() >= (this.#faultRate ??= 2 ** (-1 - 6 * rng.float() ** 2))) return undefined;
    const amount = rng.float() < 0.5 ? rng.float() : 2 ** (-12 * rng.float());
    return { fault: allowed[rng.below(allowed.length)]!, amount };
  }

  random(): number {
    return this.rng.float();
  }
}
