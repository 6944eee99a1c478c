import type { Choice } from "#evidence";
import type { Step } from "./step.js";

/** A fault, and its share of its greatest size. */
export type FaultChoice = Pick<Choice, "fault" | "amount">;

/** The most microtasks between two steps that overlap. */
export const WIDEST_GAP = 32;

/** A step to release this many microtasks after the last, with no wait for that one to come to rest. */
export interface Overlap {
  step: Step;
  gap: number;
}

/** The one source of a run's choices: order, overlap, faults and random numbers. An instance serves one run. */
export interface Strategy {
  /** Hears of each step that becomes ready. A step that was since taken or withdrawn has a `slot` of -1. */
  added?(step: Step): void;
  /** Chooses among the ready steps, of which there is at least one. */
  pick(ready: readonly Step[]): Step;
  /** Is asked as `last` has just been released: it may take a ready step that `canOverlap`. */
  overlap?(last: Step, ready: readonly Step[]): Overlap | undefined;
  /** Is asked of a step that `canInline`, before it is added: true takes it at once. */
  inlines?(step: Step): boolean;
  /** Chooses whether one of the allowed faults strikes the step that was just taken. */
  strike(step: Step, allowed: readonly string[]): FaultChoice | undefined;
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
  /** That choice, if its step is not ready. */
  readonly awaited: Choice | undefined;
  /** Requests that are sent only once this many choices have been made, by their steps' keys. */
  readonly postponed: ReadonlyMap<string, number>;
  /** Rewrites what it has said of the run, once the run's secrets are known. */
  conceal(mask: (text: string) => string): void;
}
