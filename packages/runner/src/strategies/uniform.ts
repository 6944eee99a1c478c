import type { Step } from "../kernel/step.js";
import type { Draw, FaultPlan } from "./faults.js";
import type { Strategy } from "../kernel/strategy.js";

/** Picks uniformly, as fast-check does. */
export class Uniform implements Strategy {
  readonly strike: FaultPlan;

  constructor(private readonly draw: Draw) {
    this.strike = draw.faults;
  }

  pick(ready: readonly Step[]): Step {
    return this.draw.rng.among(ready);
  }

  random(): number {
    return this.draw.rng.float();
  }
}
