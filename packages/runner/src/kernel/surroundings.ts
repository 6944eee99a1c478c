import type { Origin } from "#evidence";
import type { Step } from "./step.js";

/** What the kernel needs of the process. */
export interface Platform {
  /** Real milliseconds. */
  now(): number;
  /** Real milliseconds, less the time in which the process stalled: a reply may have lain unread in those. */
  listened(): number;
  /** Calls back once every promise has come to rest and, with `afterIo`, real I/O has had a turn. */
  nextTurn(callback: () => void, afterIo: boolean): void;
  /** Calls back after this many microtasks. */
  afterMicrotasks(count: number, callback: () => void): void;
  /** Returns a function that cancels it. */
  setTimer(callback: () => void, milliseconds: number): () => void;
}

/** What the kernel needs of its run. */
export interface RunRules {
  readonly origin: Origin;
  readonly isVirtual: boolean;
  /** Whether choices name their events. */
  readonly locates: boolean;
  /** Rises whenever a task does something that is no step, such as recording an event. */
  readonly progress: number;
  /** `park` keeps a step until nothing else can go. `force` takes it with no choice. */
  fateOf(step: Step): "run" | "force" | "park" | "drop";
  /** Nothing is left that the kernel knows of. Returns a function that it calls if something comes after all. */
  stalled(): () => void;
  /** The run has made more steps than a run may. */
  overran(limit: number): void;
}
