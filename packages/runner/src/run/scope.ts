/**
 * Which run and task the running code belongs to. It follows code across `await` as `AsyncLocalStorage` does, through
 * one hook that also sees real I/O begin.
 */
import { AsyncResource, createHook, executionAsyncResource } from "node:async_hooks";
import type { ActFrame } from "./act.js";
import type { Execution } from "./execution.js";
import type { ScheduledCall } from "./scheduled-call.js";
import type { Task } from "./task.js";

export interface Scope {
  readonly run: Execution;
  readonly task: Task;
  /** The innermost `act` around the code. */
  readonly act: ActFrame | undefined;
  /** The controlled call whose effect the code is. Such code is the callee's: its caller's crash does not stop it. */
  readonly call: ScheduledCall | undefined;
}

const SCOPE = Symbol("inquest.scope");
const OURS = "INQUEST";

interface Scoped {
  [SCOPE]?: Scope | undefined;
}

export const scopeHook = createHook({
  init(id, type, _trigger, resource: Scoped) {
    const scope = (resource[SCOPE] = (executionAsyncResource() as Scoped)[SCOPE]);
    if (type === "PROMISE" || type === OURS || scope === undefined || scope.run.phase === "ended") return;
    scope.run.scheduler.traffic.noteResource(id, type, resource, scope);
  },
});

/** The scope of the running code. Whatever outlives its run, such as a pool's socket, has none. */
export function currentScope(): Scope | undefined {
  const scope = (executionAsyncResource() as Scoped)[SCOPE];
  return scope !== undefined && scope.run.phase !== "ended" ? scope : undefined;
}

/** The scope in which a promise or another async resource was made, even if its run has ended. */
export const scopeOf = (resource: object): Scope | undefined => (resource as Scoped)[SCOPE];

/** Runs a function, and all that follows from it, in a scope. */
export function within<T>(scope: Scope | undefined, fn: () => T): T {
  const resource = executionAsyncResource() as Scoped;
  const before = resource[SCOPE];
  resource[SCOPE] = scope;
  try {
    return fn();
  } finally {
    resource[SCOPE] = before;
  }
}

/** Runs a function in real time, unseen by the scheduler. */
export const outside = <T>(fn: () => T): T => within(undefined, fn);

/** Remembers the present context, users' `AsyncLocalStorage` included, to run code in it later under `scope`. */
export function capture(scope: Scope | undefined): AsyncResource {
  const resource: AsyncResource & Scoped = new AsyncResource(OURS, { requireManualDestroy: true });
  resource[SCOPE] = scope;
  return resource;
}

/** Whether the code belongs to a task that has crashed. */
export const isDead = (scope: Scope): boolean => scope.task.dead && scope.call === undefined;
