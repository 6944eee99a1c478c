/** Replaces the sources of time and chance with ones that are virtual inside a run, and unchanged outside. */
// Node's own modules take their timers from `node:timers` as they load, and must take the real ones.
import "node:http";
import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers";
import promises from "node:timers/promises";
import { currentScope, type Scope } from "../run/scope.js";
import { noteRealTimer } from "./real-timers.js";
import { VirtualTimer } from "./timer.js";

/** Every virtual run starts at this date, so that recorded times repeat. */
const EPOCH = Date.UTC(2030, 0, 1);
/** Some code takes a `performance.now()` of 0 to mean "never". */
const UPTIME = 1000;

type Anything = (...args: never[]) => unknown;

function virtualScope(): Scope | undefined {
  const scope = currentScope();
  return scope?.run.scheduler.clock.isVirtual ? scope : undefined;
}

const elapsed = (scope: Scope): number => scope.run.scheduler.clock.now;

/** Replaces `owner[key]` with a function that is `virtual` inside a run. `notice` sees what it returns elsewhere. */
function replace<A extends unknown[]>(
  owner: object,
  key: string,
  virtual: (scope: Scope, ...args: A) => unknown,
  notice?: (result: unknown) => void,
): void {
  const original = Reflect.get(owner, key) as (...args: A) => unknown;
  const replacement = (...args: A): unknown => {
    const scope = virtualScope();
    if (scope) return virtual(scope, ...args);
    const result = original.apply(owner, args);
    notice?.(result);
    return result;
  };
  Object.defineProperties(replacement, Object.getOwnPropertyDescriptors(original as Anything));
  Object.defineProperty(owner, key, { value: replacement, writable: true, configurable: true });
}

export function installVirtualGlobals(): void {
  installTimers();
  installTimerPromises();
  installClocks();
  replace(Math, "random", ({ run, task }) => (task.random ??= run.scheduler.randomFor(task))());
  syncBuiltinESMExports();
}

function installTimers(): void {
  for (const [set, clear, repeats] of [
    ["setTimeout", "clearTimeout", false],
    ["setInterval", "clearInterval", true],
  ] as const) {
    const [realSet, realClear] = [timers[set], timers[clear]];
    const setVirtual = (
      scope: Scope,
      callback: (...args: unknown[]) => void,
      delay: unknown,
      ...args: unknown[]
    ): object => {
      // Node throws its usual error.
      if (typeof callback !== "function") return realSet(callback);
      const run = function (this: VirtualTimer): void {
        callback.apply(this, args);
      };
      return new VirtualTimer(scope, run, delay, repeats);
    };
    replace(timers, set, setVirtual, noteRealTimer);
    timers[clear] = (timer: unknown): void => {
      const virtual = typeof timer === "object" ? timer : currentScope()?.run.timersById.get(Number(timer));
      if (virtual instanceof VirtualTimer) virtual.close();
      else realClear(timer as NodeJS.Timeout);
    };
    Object.assign(globalThis, { [set]: timers[set], [clear]: timers[clear] });
  }

  replace(AbortSignal, "timeout", (scope, delay: number) => {
    const controller = new AbortController();
    const abort = (): void =>
      controller.abort(new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    new VirtualTimer(scope, abort, delay, false).unref();
    return controller.signal;
  });
}

interface Abortable {
  signal?: AbortSignal;
}

function sleep(scope: Scope, delay: unknown, value?: unknown, { signal }: Abortable = {}): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const wake = (): void => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    };
    const timer = new VirtualTimer(scope, wake, delay, false);
    const abort = (): void => {
      timer.close();
      const error = new Error("The operation was aborted", { cause: signal!.reason });
      reject(Object.assign(error, { name: "AbortError", code: "ABORT_ERR" }));
    };
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort, { once: true });
  });
}

function installTimerPromises(): void {
  replace(promises, "setTimeout", sleep);
  replace(promises.scheduler, "wait", (scope, delay: number, options?: Abortable) =>
    sleep(scope, delay, undefined, options),
  );
  replace(promises, "setInterval", async function* (scope, delay: number, value: unknown, options?: Abortable) {
    for (let due = elapsed(scope) + delay; ; due += delay) {
      const left = due - elapsed(scope);
      yield left > 0 || !(delay >= 1) || options?.signal?.aborted ? await sleep(scope, left, value, options) : value;
    }
  });
}

function installClocks(): void {
  const nanoseconds = (scope: Scope): bigint => BigInt(Math.round((UPTIME + elapsed(scope)) * 1e6));
  replace(Date, "now", (scope) => EPOCH + Math.floor(elapsed(scope)));
  replace(performance, "now", (scope) => UPTIME + elapsed(scope));
  replace(process.hrtime, "bigint", nanoseconds);
  replace(process, "hrtime", (scope, [seconds, nanos]: [number, number] = [0, 0]) => {
    const since = nanoseconds(scope) - BigInt(seconds) * 1_000_000_000n - BigInt(nanos);
    return [Number(since / 1_000_000_000n), Number(since % 1_000_000_000n)];
  });

  const RealDate = Date;
  const VirtualDate: DateConstructor = new Proxy(RealDate, {
    apply: () => new RealDate(RealDate.now()).toString(),
    construct: (_target, args, newTarget) =>
      Reflect.construct(
        RealDate,
        args.length > 0 ? args : [RealDate.now()],
        newTarget === VirtualDate ? RealDate : newTarget,
      ),
  });
  RealDate.prototype.constructor = globalThis.Date = VirtualDate;
}
