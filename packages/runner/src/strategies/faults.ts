/** Which steps of a seeded run are struck by a fault. */
import type { Choice } from "#evidence";
import type { Rng } from "../rng.js";
import { isSameStep, type Step } from "../kernel/step.js";
import type { FaultChoice } from "../kernel/strategy.js";

export type FaultPlan = (step: Step, allowed: readonly string[]) => FaultChoice | undefined;

/** What a seeded strategy is given for its one run. */
export interface Draw {
  rng: Rng;
  faults: FaultPlan;
}

export const spareAll: FaultPlan = () => undefined;

/** The longest delay outlasts every timeout that any delay can; a short one lets the other timers matter. */
export function drawAmount(rng: Rng): number {
  const kind = rng.float();
  return kind < 0.25 ? 1 : kind < 0.5 ? rng.float() : 2 ** (-12 * rng.float());
}

/** Each run has a rate of its own, from 1 in 2 to 1 in 256, so that late calls are struck as well as early ones. */
export function strikeAtRandom(rng: Rng): FaultPlan {
  let rate: number | undefined;
  return (_step, allowed) => {
    if (rng.float() >= (rate ??= 2 ** (-1 - 7 * rng.float() ** 2))) return undefined;
    return { fault: rng.among(allowed), amount: drawAmount(rng) };
  };
}

/** Strikes one step. If the budget allows more faults, they come at random after it, as on the path of a retry. */
export function strikeAt(rng: Rng, target: Choice, fault: string): FaultPlan {
  let afterwards: FaultPlan | undefined;
  return (step, allowed) => {
    if (afterwards) return afterwards(step, allowed);
    if (!isSameStep(step.choice, target) || !allowed.includes(fault)) return undefined;
    afterwards = strikeAtRandom(rng);
    return { fault, amount: drawAmount(rng) };
  };
}
