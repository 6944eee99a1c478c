/** Functions that are handed to a controlled object. Whoever calls them, they are the code of the task that gave them. */
import { isThenable } from "../shapes.js";
import { noteError } from "../record/outcomes.js";
import { currentScope, isDead, type OpenCall, type Scope, within } from "../sources/scope.js";
import type { Task } from "../kernel/task.js";
import { type Callable, isDeclaredAsync } from "../shapes.js";

const listeners = new WeakMap<Task, WeakMap<Callable, Callable>>();

/** Calls `undo` once, when the task crashes or else when the run ends. Returns a function that takes that back. */
export function whenGone({ run, task }: Scope, undo: () => void): () => void {
  const undos = (task.atCrash ??= new Set());
  const once = (): void => void (undos.delete(once) && undo());
  undos.add(once);
  run.cleanUps.push(once);
  return () => {
    undos.delete(once);
    const at = run.cleanUps.lastIndexOf(once);
    if (at >= 0) run.cleanUps.splice(at, 1);
  };
}

/**
 * Makes a handler part of a task. After the task's crash it is silent, as a dead machine is. The same handler always
 * gives the same function, so `off(handler)` undoes `on(handler)`.
 */
export function listenerOf({ run, task }: Scope, handler: Callable): Callable {
  const known = listeners.get(task) ?? listeners.set(task, new WeakMap()).get(task)!;
  if (known.has(handler)) return known.get(handler)!;
  const own: Scope = { run, task, act: undefined, call: undefined };
  const listener = new Proxy(handler, {
    apply(_handler, self: unknown, args: unknown[]) {
      const visitor = currentScope();
      if (visitor?.task === task && !visitor.call) return handler.apply(self, args);
      // The run must not wait for a call whose answer died with the task.
      const giveUp = (): void => visitor?.call?.forsake();
      if (task.dead) return isDeclaredAsync(handler) ? new Promise(giveUp) : undefined;
      const result = within(own, () => handler.apply(self, args));
      if (!(result instanceof Promise) || !visitor?.call) return result;
      const undos = (task.atCrash ??= new Set()).add(giveUp);
      return within(own, () => result.finally(() => undos.delete(giveUp)));
    },
  });
  known.set(handler, listener);
  return listener;
}

function callerGone(): Error {
  const error = new Error("the caller is gone (an injected fault)");
  noteError(error, "unknown", true);
  return error;
}

/**
 * Runs a callback such as a transaction's as its caller's code, inside `call`. If the caller crashes meanwhile, the
 * callee sees the callback fail, and can roll back as a server does when a connection closes.
 */
export function runAsCaller(caller: Scope, call: OpenCall | undefined, body: () => unknown): unknown {
  if (caller.run.phase === "ended") return body();
  if (!call || call.arrived) return isDead(caller) ? undefined : within(caller, body);
  if (isDead(caller)) throw callerGone();
  return within(caller, () => {
    const result = body();
    if (!isThenable(result)) return result;
    return new Promise((resolve, reject) => {
      const spare = whenGone(caller, () => reject(callerGone()));
      void Promise.resolve(result).then(resolve, reject).finally(spare);
    });
  });
}

/** What a callback-style method answered. */
export class Answer {
  constructor(readonly args: unknown[]) {}
}

const isErrorFirst = (args: unknown[]): boolean =>
  args.length > 0 && (args[0] === null || args[0] === undefined || args[0] instanceof Error);

/**
 * A call whose last argument is a function. It may be where the answer goes, as in `get(key, done)`, or work to be
 * done inside the call, as in `withLock(work)`. Only what the method does with it tells them apart.
 */
export class CallbackCall {
  #style: "callback" | "promise" | undefined;
  #isAwaited = false;

  constructor(
    private readonly callback: Callable,
    private readonly onSecondAnswer: () => void,
  ) {}

  /** Calls the method with a function of ours. `asWork` runs the caller's one. */
  attempt(invoke: (callback: Callable) => unknown, asWork: Callable): Promise<unknown> {
    return new Promise((resolve, reject) => {
      let [expectsAnswer, wasWork, isAnswered] = [false, false, false];
      const result = invoke((...args) => {
        if (isAnswered) this.onSecondAnswer();
        if (isAnswered || wasWork || !(expectsAnswer || isErrorFirst(args))) {
          wasWork = true;
          return asWork(...args);
        }
        [isAnswered, this.#style] = [true, "callback"];
        return args[0] instanceof Error ? reject(args[0]) : resolve(new Answer(args));
      });
      if (!isThenable(result) && !wasWork) return void ([expectsAnswer, this.#style] = [true, "callback"]);
      this.#style ??= "promise";
      // A method that has both ways of answering gets a turn to call back first.
      Promise.resolve(result).then(
        (value) => process.nextTick(resolve, value),
        (error: unknown) => process.nextTick(reject, error),
      );
      return undefined;
    });
  }

  /** Hands the outcome to the caller. Of a call that a fault stopped, only the caller's `await` shows the style. */
  conclude(outcome: Promise<unknown>, follow: (value: unknown) => unknown): unknown {
    const { callback } = this;
    const result = outcome.then(
      (value) => {
        if (!(value instanceof Answer)) return follow(value);
        const args = value.args.map(follow);
        callback(...args);
        return args[1];
      },
      (error: unknown) => {
        if (this.#style === "promise" || (!this.#style && this.#isAwaited)) throw error;
        return void callback(error);
      },
    );
    const awaited = (): Promise<unknown> => ((this.#isAwaited = true), result);
    return {
      // oxlint-disable-next-line no-thenable -- a real promise would not tell us that it is awaited
      then: (...args: [never, never]) => awaited().then(...args),
      catch: (handler: never) => awaited().catch(handler),
      finally: (handler: never) => awaited().finally(handler),
    };
  }
}
