export interface Behaviour {
  /** What to give for a property whose real value is `value`. */
  read(key: string | symbol, value: unknown): unknown;
  call(self: unknown, args: unknown[]): unknown;
}

/** A proxy that is `target` in all but what its properties give. Getters and setters run on the target itself. */
export function standIn<T extends object>(target: T, behaviour: Behaviour): T {
  if (Array.isArray(target)) {
    const list = Object.isFrozen(target) ? ([...target] as T) : target;
    return new Proxy(list, {
      get(_list, key) {
        const value: unknown = Reflect.get(list, key);
        return typeof value === "function" ? value : behaviour.read(key, value);
      },
    });
  }
  // It stands over a blank, since a proxy of a frozen object may not return other functions than its own.
  // A bound function takes `new`, and has no `prototype` of its own.
  const blank = (typeof target === "function" ? Object.bind(undefined) : {}) as T;
  const proxy: T = new Proxy(blank, {
    get: (_blank, key) => behaviour.read(key, Reflect.get(target, key)),
    apply: (_blank, self: unknown, args: unknown[]) => behaviour.call(self, args),
    construct: (_blank, args: unknown[], newTarget) =>
      Reflect.construct(target as typeof Object, args, newTarget === proxy ? (target as typeof Object) : newTarget),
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
