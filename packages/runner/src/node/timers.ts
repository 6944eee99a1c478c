/** Replaces every way of setting a timer or an immediate. */
import timers from "node:timers";
import promises from "node:timers/promises";
import type { Callable } from "../shapes.js";
import { replace } from "./replace.js";

// Node's own modules take their timers from `node:timers` as they load, and must take the real ones. To import `http`
// would also load all of undici.
for (const name of ["child_process", "http"]) process.getBuiltinModule(name);

export interface Cancellable {
  [Symbol.dispose](): void;
  unref(): unknown;
}

export type SetTimer = (callback: Callable, delay: unknown, repeats: boolean) => Cancellable;

export interface TimerGate {
  /** What sets the timer that the running code asks of `replacement`; `undefined` leaves it to Node. */
  timers(replacement: Callable): SetTimer | undefined;
  immediates(): ((callback: Callable) => Cancellable) | undefined;
  /** Says whether the timer, its number or the immediate was the gate's to clear. */
  clear(handle: unknown): boolean;
}

interface Options {
  signal?: AbortSignal;
  ref?: boolean;
}

const withArguments = (callback: Callable, args: unknown[]): Callable =>
  args.length === 0
    ? callback
    : function (this: unknown) {
        return callback.apply(this, args);
      };

export function patchTimers(gate: TimerGate): void {
  // For what is no function, Node throws its usual error.
  for (const key of ["setTimeout", "setInterval"]) {
    replace(timers, key, (original) => {
      const set: Callable = (callback, delay, ...args) =>
        (typeof callback === "function" &&
          gate.timers(set)?.(withArguments(callback as Callable, args), delay, key === "setInterval")) ||
        original(callback, delay, ...args);
      return set;
    });
  }
  replace(
    timers,
    "setImmediate",
    (original) =>
      (callback, ...args) =>
        (typeof callback === "function" && gate.immediates()?.(withArguments(callback as Callable, args))) ||
        original(callback, ...args),
  );
  const clears = ["clearTimeout", "clearInterval", "clearImmediate"] as const;
  for (const key of clears)
    replace(timers, key, (original) => (handle) => void (gate.clear(handle) || original(handle)));
  for (const key of [...clears, "setTimeout", "setInterval", "setImmediate"] as const)
    Reflect.set(globalThis, key, timers[key]);
  patchPromises(gate);
}

function waitOn(set: (wake: Callable) => Cancellable, value: unknown, options: unknown): Promise<unknown> {
  const { signal, ref = true } = (options ?? {}) as Options;
  return new Promise((resolve, reject) => {
    const timer = set(() => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    });
    const abort = (): void => {
      timer[Symbol.dispose]();
      const error = new Error("The operation was aborted", { cause: signal!.reason });
      reject(Object.assign(error, { name: "AbortError", code: "ABORT_ERR" }));
    };
    if (!ref) timer.unref();
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort, { once: true });
  });
}

const sleep = (set: SetTimer, delay: unknown, value: unknown, options: unknown): Promise<unknown> =>
  waitOn((wake) => set(wake, delay, false), value, options);

function patchPromises(gate: TimerGate): void {
  function timed(owner: object, key: string, virtual: (set: SetTimer, ...args: unknown[]) => unknown): void {
    replace(owner, key, (original) => {
      const replacement: Callable = (...args) => {
        const set = gate.timers(replacement);
        return set ? virtual(set, ...args) : original.apply(owner, args);
      };
      return replacement;
    });
  }
  function immediate(owner: object, key: string): void {
    replace(owner, key, (original) => (value, options) => {
      const set = gate.immediates();
      return set ? waitOn(set, value, options) : original.call(owner, value, options);
    });
  }

  timed(promises, "setTimeout", sleep);
  timed(promises.scheduler, "wait", (set, delay, options) => sleep(set, delay, undefined, options));
  timed(promises, "setInterval", async function* (set, delay, value, options) {
    const { signal, ref = true } = (options ?? {}) as Options;
    let [ticks, wake]: [number, Callable?] = [0];
    const interval = set(() => (ticks++, wake?.()), delay, true);
    if (!ref) interval.unref();
    try {
      for (; ; ticks--) {
        if (ticks === 0 || signal?.aborted) await waitOn((given) => ((wake = given), interval), undefined, { signal });
        yield value;
      }
    } finally {
      interval[Symbol.dispose]();
    }
  });
  timed(AbortSignal, "timeout", (set, delay) => {
    const controller = new AbortController();
    const reason = (): Error => new DOMException("The operation was aborted due to timeout", "TimeoutError");
    set(() => controller.abort(reason()), delay, false).unref();
    return controller.signal;
  });
  immediate(promises, "setImmediate");
  immediate(promises.scheduler, "yield");
}
