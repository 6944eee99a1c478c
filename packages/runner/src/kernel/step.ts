import type { Access, Choice } from "#evidence";
import type { Task } from "./task.js";

/** What a step does, and what may go wrong with it. */
export interface Work {
  /** A crash of the step's task cancels it. */
  readonly mortal: boolean;
  /** What it touches. Strategies take this as a hint only. */
  readonly access?: readonly Access[] | undefined;
  /** The id of the event that records it. */
  readonly eventId?: number | undefined;
  /** For a timer: false if it would not keep a process alive. */
  hasRef?(): boolean;
  /** The faults that may strike the step at this moment. */
  faultsAt?(step: Step): readonly string[];
  /** Hears that a crash or the end of the run has cancelled the step. */
  dropped?(): void;
  /** Does the step, with the fault that its choice now names, if any. */
  fire(step: Step): void;
}

export const NO_FAULTS: readonly string[] = [];

/** Something that waits for the kernel's word. Set its fields, then offer it. */
export class Step {
  /** Its position in the ready list, or -1. */
  slot = -1;
  /** It has been released or withdrawn. */
  isOver = false;
  /** Its number among its task's steps. */
  readonly serial: number;
  readonly choice: Choice;
  /** Where Node's event loop would run it: a timer, a callback of real I/O, or an immediate. */
  phase: "timers" | "poll" | "check" | undefined;
  /** For a callback of real I/O: `kernel.stamp` as it was when the request was made. */
  askedIn = 0;
  /** Milliseconds that must pass before it is ready, and the time at which they will have. */
  delay: number | undefined;
  at = 0;
  /** A step that must go first. */
  after: Step | undefined;
  /** The steps that wait for this one. */
  followers: Step[] | undefined;
  /** It may be released together with another such step, or a few microtasks from it. */
  canOverlap = false;
  /** It may also be released as it is offered, inside the code that offers it. */
  canInline = false;
  /** It is real I/O, which a timer of 1 ms may beat. */
  isIo = false;
  /** It came when the world chose, so a replay may have to wait for it, or to let a timer pass it. */
  isArrival = false;
  /** It is no choice: it goes ahead of the ready steps, and is not in the schedule. */
  isForced = false;

  constructor(
    readonly task: Task,
    point: Choice["point"],
    name: string,
    nth: number,
    readonly work: Work,
    /** A call's first argument, or a statement: it tells like calls apart. */
    readonly subject?: unknown,
  ) {
    this.serial = task.steps++;
    this.choice = { actor: task.stepName, point, name, nth };
  }
}

/** Whether a step is known to touch something, and to change nothing. */
export const onlyReads = ({ work: { access } }: Step): boolean =>
  access !== undefined && access.length > 0 && !access.some(({ writes }) => writes);

export const isSameStep = (a: Choice, b: Choice): boolean =>
  a.nth === b.nth && a.point === b.point && a.name === b.name && a.actor === b.actor;

/** Whether the kernel picked it. A schedule's other entries are marks and random numbers. */
export const isStep = ({ point }: Choice): boolean =>
  point !== "random" && point !== "blocked" && point !== "unblocked";

/** Whether it was released before the step ahead of it had come to rest. */
export const isOverlapped = ({ overlap, inline }: Choice): boolean => overlap !== undefined || inline === true;

/** The same for the same step in another run. */
export const keyOf = ({ actor, point, name, nth }: Choice): string => `${actor}\0${point}\0${name}\0${nth}`;

/** A step as messages name it. */
export function describeChoice({ actor, point, name, nth }: Choice): string {
  const what = `${name}${nth > 1 ? ` (#${nth})` : ""}`;
  if (point === "start") return `the start of ${actor}`;
  if (point === "timer") return `${actor}'s ${what}`;
  return `${point === "reply" ? "the reply to " : ""}${actor}'s call of ${what}`;
}
