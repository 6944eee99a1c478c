/** Puts an object's or a function's asynchronous calls under the scheduler. */
import { BadInput } from "#evidence";
import { isThenable } from "../run/act.js";
import type { Driver } from "./driver.js";
import type { ControlOptions } from "./types.js";

type Callable = (...args: unknown[]) => unknown;

/** The tag, unlike `util.types.isAsyncFunction`, also knows a bound function. */
const isDeclaredAsync = (fn: object): boolean => Reflect.get(fn, Symbol.toStringTag) === "AsyncFunction";

export function control<T extends object>(driver: Driver, name: string, target: T, options: ControlOptions = {}): T {
  if (Object(target) !== target) throw new BadInput(`control("${name}") needs an object or a function`);
  if (target instanceof Promise) throw new BadInput(`control("${name}") was given a promise: await it first`);
  const { methods = [], classify } = options;
  const missing = methods.find((key) => typeof Reflect.get(target, key) !== "function");
  if (missing !== undefined)
    throw new BadInput(`control("${name}"): methods names "${missing}", which it does not have`);
  const channel = driver.channel(name, options);
  const wrappers = new Map<PropertyKey, { method: unknown; wrapper: Callable }>();
  let escaped: Set<string> | undefined;

  function schedule(callName: string, method: Callable, self: unknown, args: unknown[]): unknown {
    if (!channel.schedules) return method.apply(self, args);
    return channel.call({ name: callName, input: args, classify, effect: () => method.apply(self, args) });
  }

  function watch(key: string, method: Callable, self: unknown, args: unknown[]): unknown {
    const result = method.apply(self, args);
    if (result === target) return proxy;
    if (isThenable(result) && channel.schedules && !escaped?.has(key)) {
      (escaped ??= new Set()).add(key);
      driver.uncontrolled(
        `${name}.${key} returned a promise but is not declared async, so it was not scheduled: ` +
          `add { methods: [${JSON.stringify(key)}] } to the options of "${name}"`,
      );
    }
    return result;
  }

  function wrap(key: string, method: Callable): Callable {
    const isScheduled = isDeclaredAsync(method) || methods.includes(key);
    const callName = `${name}.${key}`;
    return new Proxy(method, {
      apply(_method, receiver: unknown, args: unknown[]) {
        const self = receiver === proxy || receiver === undefined ? target : receiver;
        return isScheduled ? schedule(callName, method, self, args) : watch(key, method, self, args);
      },
    });
  }

  // The proxy stands over a blank, since a proxy of a frozen object may not return other functions than its own.
  const blank = (typeof target === "function" ? () => undefined : {}) as T;
  const proxy: T = new Proxy(blank, {
    get(_blank, key) {
      const value: unknown = Reflect.get(target, key);
      if (typeof value !== "function" || key === "constructor") return value;
      // `call`, `apply` and `bind` must go through the proxy.
      if (typeof target === "function" && value === Reflect.get(Function.prototype, key)) return value;
      if (wrappers.get(key)?.method !== value)
        wrappers.set(key, { method: value, wrapper: wrap(String(key), value as Callable) });
      return wrappers.get(key)!.wrapper;
    },
    apply: (_blank, self: unknown, args: unknown[]) => schedule(name, target as Callable, self, args),
    set: (_blank, key, value) => Reflect.set(target, key, value),
    has: (_blank, key) => Reflect.has(target, key),
    ownKeys: () => Reflect.ownKeys(target),
    getPrototypeOf: () => Reflect.getPrototypeOf(target),
    deleteProperty: (_blank, key) => Reflect.deleteProperty(target, key),
    defineProperty: (_blank, key, descriptor) => Reflect.defineProperty(target, key, descriptor),
    getOwnPropertyDescriptor(_blank, key) {
      const descriptor = Reflect.getOwnPropertyDescriptor(target, key);
      return descriptor && { ...descriptor, configurable: true };
    },
  });
  return proxy;
}

/** Controls a property in place. Returns a function that undoes it. */
export function patch(
  driver: Driver,
  name: string,
  object: object,
  key: PropertyKey,
  options?: ControlOptions,
): () => void {
  const own = Reflect.getOwnPropertyDescriptor(object, key);
  const value = control(driver, name, Reflect.get(object, key) as object, options);
  if (
    !Reflect.defineProperty(
      object,
      key,
      own && "value" in own ? { value } : { value, writable: true, configurable: true },
    )
  ) {
    throw new BadInput(
      `patch("${name}"): ${String(key)} cannot be replaced; a module's exports never can, so patch a method of the export`,
    );
  }
  return () => void (own ? Reflect.defineProperty(object, key, own) : Reflect.deleteProperty(object, key));
}
