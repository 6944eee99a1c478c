import type { Choice } from "#evidence";
import type { Task } from "./task.js";

/** What a step does, and what may go wrong with it. */
export interface Work {
  /** A crash of the step's task cancels it. */
  readonly mortal: boolean;
  /** The faults that may strike the step at this moment. */
  faultsAt(step: Step): readonly string[];
  /** Does the step, with the fault that its choice now names, if any. */
  fire(step: Step): void;
}

export const NO_FAULTS: readonly string[] = [];

/** Something that waits for the scheduler's word. */
export class Step {
  /** Its position in the ready list, or -1. */
  slot = -1;
  /** Its number among its task's steps. */
  readonly serial: number;
  readonly choice: Choice;

  constructor(
    readonly task: Task,
    point: Choice["point"],
    name: string,
    nth: number,
    readonly work: Work,
    /** A call's first argument: strategies may guess from it which calls conflict. */
    readonly subject?: unknown,
  ) {
    this.serial = task.steps++;
    this.choice = { actor: task.stepName, point, name, nth };
  }
}

/** The same for the same step in another run. */
export const keyOf = ({ actor, point, name, nth }: Choice): string => `${actor}\0${point}\0${name}\0${nth}`;

/** A step as messages name it. */
export function describeChoice({ actor, point, name, nth }: Choice): string {
  const what = `${name}${nth > 1 ? ` (#${nth})` : ""}`;
  if (point === "start") return `the start of ${actor}`;
  if (point === "timer") return `${actor}'s ${what}`;
  if (point === "reply") return `the reply to ${actor}'s call of ${what}`;
  return `${actor}'s call of ${what}${point === "call" ? "" : ` to be ${point}`}`;
}
