import type { Choice } from "#evidence";
import type { Step } from "../run/step.js";

export const STRATEGY_NAMES = ["mix", "pos", "pct", "random", "systematic"] as const;
export type StrategyName = (typeof STRATEGY_NAMES)[number];

/** A fault, and its share of its greatest size. */
export type Blow = Pick<Choice, "fault" | "amount">;

/** The one source of a run's choices: order, faults and random numbers. An instance serves one run. */
export interface Strategy {
  /** Hears of each step that becomes ready. A step that was since taken or cancelled has a `slot` of -1. */
  added?(step: Step): void;
  /** Chooses among the ready steps, of which there is at least one. */
  pick(ready: readonly Step[]): Step;
  /** Chooses whether one of the allowed faults strikes the step that was just picked. */
  strike(step: Step, allowed: readonly string[]): Blow | undefined;
  /** The seed of a task's `Math.random`: at least 0 and less than 1. */
  random(choice: Choice): number;
  /** The recorded schedule that it follows, if any, however loosely. */
  readonly followed?: readonly Choice[];
  /** Its place in that schedule, if it follows it exactly. */
  readonly script?: Script;
}

/** A place in a recorded schedule. */
export interface Script {
  /** The choice that should come next; `undefined` at the end, and once the run has left the script. */
  readonly next: Choice | undefined;
  /** Hears of a `blocked` or an `unblocked` mark. */
  marked(choice: Choice): void;
  /** Whether a call that was blocked is to be sent only at its turn to return, so that it overtakes no other waiter. */
  postpones(blocked: Choice): boolean;
  /** Rewrites what it has said of the run, once the run's secrets are known. */
  conceal(mask: (text: string) => string): void;
  /** Gives up, because `next` cannot happen. `rivals` are the other blocked calls, if their server served one first. */
  leave(why: string, rivals?: Choice[]): void;
}
