/** Which run and task the running code belongs to, and what a source of steps may ask of that run. */
import type { AsyncResource } from "node:async_hooks";
import type { Epoch } from "#evidence";
import type { Kernel } from "../kernel/kernel.js";
import type { Task } from "../kernel/task.js";
import { contextOf, currentContext, isOutside, OUTSIDE } from "../node/context.js";
import { isTurning } from "../node/turns.js";
import type { Recorder } from "../record/recorder.js";
import type { ActFrame } from "./act-frame.js";
import type { FaultBudget, FaultOptions } from "./faults.js";

export { capture, outside, within } from "../node/context.js";

export interface RunContext {
  readonly kernel: Kernel;
  readonly recorder: Recorder;
  readonly phase: "setup" | "actors" | "inspect" | "cleanup" | "ended";
  readonly isVirtual: boolean;
  readonly wasCutShort: boolean;
  /** What the clocks read as it began. */
  readonly epoch: Epoch;
  /** `real.now()` as it began. */
  readonly realStart: number;
  /** The scope of code that belongs to no task, such as a module's own loop. There is none while a resource is made. */
  readonly moduleScope: Scope | undefined;
  readonly cleanUps: (() => unknown)[];
  /** One for each control, and for each kind of I/O that has faults. */
  readonly budgets: readonly FaultBudget[];
  /** A call or I/O has begun since this was last cleared. */
  didIo: boolean;
  /** What answers global `fetch`, if a driver has taken it over. */
  fetch: typeof fetch | undefined;
  /** The scope of the running code if it is this run's, and else a plain one for `task`. */
  scopeFor(task?: Task): Scope;
  newTask(name: string, role: Task["role"]): Task;
  /** Stops a task where it stands. */
  crash(task: Task): void;
  /** This run's instance of a `StepSource`, or of other state, which is made on first use. */
  source<S extends object>(Source: new (run: RunContext) => S): S;
  /** What the scenario's `faults` allow on one kind of I/O, such as `fs`. */
  faultsOn(kind: string): FaultBudget;
  /** The run waits for what living actors have begun and, if it `isBrief`, for what any but a background task has. */
  countUnfinished(task: Task, change: number, isBrief?: boolean): void;
  /** Runs users' code. What it throws is an uncaught error. */
  runIn(context: AsyncResource, fn: () => void, what?: string): void;
}

/** A controlled call, as the code inside its effect sees it. */
export interface OpenCall extends Pick<FaultOptions, "patience" | "waiters"> {
  readonly eventId: number;
  /** Its effect has ended. */
  readonly arrived: boolean;
  /** What it waits for inside is no step. */
  readonly isAtomic: boolean;
  /** The callee has died: no answer will come, and the run does not wait for one. */
  forsake(): void;
}

export interface Scope {
  readonly run: RunContext;
  readonly task: Task;
  /** The innermost `act` around the code. */
  readonly act: ActFrame | undefined;
  /** The controlled call whose effect the code is. Such code is the callee's: its caller's crash does not stop it. */
  readonly call: OpenCall | undefined;
  /** The user's line that led here, for a callback with no frame of theirs on its stack. */
  readonly source?: string | undefined;
  /** The code is a module's that `world.import` is loading, or was set off by that. */
  readonly isLoading?: boolean;
}

let active: RunContext | undefined;

/** The run on virtual time that is under way, for callbacks that have no scope. */
export const activeRun = (): RunContext | undefined => active;

export const setActiveRun = (run: RunContext | undefined): void => void (active = run);

/** The scope in which a promise or another async resource was made, even if its run has ended. */
export function scopeOf(resource?: object): Scope | undefined {
  const context = resource ? contextOf(resource) : currentContext();
  return isOutside(context) ? undefined : (context as Scope | undefined);
}

/** The scope of the running code. What is older than the run, such as a module's loop, is in it once a step wakes it. */
export function currentScope(): Scope | undefined {
  const scope = currentContext() as Scope | undefined;
  if (isOutside(scope)) return undefined;
  if (scope !== undefined && scope.run.phase !== "ended") return scope;
  return isTurning() ? active?.moduleScope : undefined;
}

/** The scope of the running code, if its time is virtual. */
export function virtualScope(): Scope | undefined {
  const scope = currentScope();
  return scope?.run.isVirtual ? scope : undefined;
}

/** Whose requests the code writes, though it runs in real time. Unless it `staysReal`, the replies come in that scope. */
export interface Owner {
  scope: Scope;
  staysReal: boolean;
}

/** A context like that of `outside`, but for its sockets. */
export const onBehalfOf = (scope: Scope, staysReal: boolean): object => ({ ...OUTSIDE, owner: { scope, staysReal } });

export const ownerOf = (context: object | undefined): Owner | undefined =>
  (context as { owner?: Owner } | undefined)?.owner;

/** Whether the code is the inside of an `atomic` call that has not ended. */
export const isAtomic = ({ call }: Scope): boolean => call !== undefined && call.isAtomic && !call.arrived;

/** Whether I/O that begins in a scope is a step. If not, it is only waited for. */
export const isScheduled = (scope: Scope): boolean =>
  scope.run.phase === "actors" && scope.run.isVirtual && !isAtomic(scope);

/** Whether the code belongs to a task that has crashed. */
export const isDead = (scope: Scope): boolean => scope.task.dead && scope.call === undefined;
