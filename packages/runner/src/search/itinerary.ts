import type { RunPlan } from "../run/execution.js";
import type { Scenario } from "../scenario.js";
import type { Trial } from "../session.js";
import { Sampler } from "../strategies/sampler.js";
import type { Findings } from "./findings.js";
import type { Inputs } from "./inputs.js";

/** Says what each run of a search is. */
export interface Itinerary {
  /** An earlier run that must be made before run `index` can be, if any. */
  prerequisiteOf(index: number): number | undefined;
  planOf(index: number): RunPlan;
  /** Hears how the last plan went. */
  learn?(trial: Trial, findings: Findings): void;
  /** Runs to make after that one. Only one that fails is counted. */
  extras?(): Iterable<RunPlan>;
}

/** A worker is given a search a range at a time, and need not run a scout again for each. */
const samplers = new WeakMap<Scenario, Sampler>();

export function seededItinerary(scenario: Scenario, inputs: Inputs, name: Sampler["name"], seed: number): Itinerary {
  const known = samplers.get(scenario);
  const sampler = known?.name === name && known.seed === seed ? known : new Sampler(name, seed);
  samplers.set(scenario, sampler);
  const isLive = scenario.time === "real";
  return {
    prerequisiteOf: (index) => (isLive ? undefined : sampler.prerequisiteOf(index)),
    planOf(index) {
      const { origin, input, recordedInput } = inputs.draw(seed, index).forRun();
      // A live run asks its strategy nothing.
      return { origin, input, recordedInput, strategy: sampler.strategyOf(isLive ? 0 : index), sources: false };
    },
  };
}
