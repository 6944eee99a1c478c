import { types } from "node:util";
import { isPlain } from "./arguments.js";

const TARGET = Symbol("inquest.target");

/** What a control's proxy stands for; `undefined` for any other value. */
export const targetBehind = (value: unknown): object | undefined =>
  types.isProxy(value) && Reflect.has(value as object, TARGET) ? Reflect.get(value as object, TARGET) : undefined;

/** A value with the real objects in place of the proxies in it. */
export function withoutProxies(value: unknown, copies = new Map<unknown, unknown>()): unknown {
  const target = targetBehind(value) ?? value;
  if (copies.has(target) || !isPlain(target)) return copies.get(target) ?? target;
  const copy = (Array.isArray(target) ? [] : {}) as Record<string, unknown>;
  copies.set(target, copy);
  for (const key of Object.keys(target)) copy[key] = withoutProxies(target[key], copies);
  return copy;
}

export interface Behaviour {
  /** What to give for a property whose real value is `value`. */
  read(key: string | symbol, value: unknown): unknown;
  call(self: unknown, args: unknown[]): unknown;
}

/** A proxy that is `target` in all but what its properties give. Getters and setters run on the target itself. */
export function proxyFor<T extends object>(target: T, behaviour: Behaviour): T {
  if (Array.isArray(target)) {
    const list = Object.isFrozen(target) ? ([...target] as T) : target;
    return new Proxy(list, {
      has: (_list, key) => key === TARGET || key in list,
      get(_list, key) {
        if (key === TARGET) return target;
        const value: unknown = Reflect.get(list, key);
        return typeof value === "function" ? value : behaviour.read(key, value);
      },
    });
  }
  // It stands over a blank, since a proxy of a frozen object may not return other functions than its own.
  // A bound function takes `new`, and has no `prototype` of its own.
  const blank = (typeof target === "function" ? Object.bind(undefined) : {}) as T;
  const proxy: T = new Proxy(blank, {
    get: (_blank, key) => (key === TARGET ? target : behaviour.read(key, Reflect.get(target, key))),
    apply: (_blank, self: unknown, args: unknown[]) => behaviour.call(self, args),
    construct: (_blank, args: unknown[], newTarget) =>
      Reflect.construct(target as typeof Object, args, newTarget === proxy ? (target as typeof Object) : newTarget),
    set: (_blank, key, value) => Reflect.set(target, key, value),
    has: (_blank, key) => key === TARGET || Reflect.has(target, key),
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
