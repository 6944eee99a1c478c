/** What can be told of a value by looking at it. */

export type Callable = (...args: unknown[]) => unknown;

export const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

export const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === "function";

/** The tag, unlike `util.types.isAsyncFunction`, also knows a bound function. */
export const isDeclaredAsync = (fn: object): boolean => Reflect.get(fn, Symbol.toStringTag) === "AsyncFunction";

export const isAsyncGenerator = (fn: object): boolean =>
  Reflect.get(fn, Symbol.toStringTag) === "AsyncGeneratorFunction";

export const isClass = (fn: object): boolean => Function.prototype.toString.call(fn).startsWith("class");

export const isCallback = (value: unknown): value is Callable => typeof value === "function" && !isClass(value);

const ERROR_FIRST = /^async\s*(?:function\b[^(]*)?\(?\s*_?(?:err\w*|e\s*,)/;

/** An `async` function is work to be done, as in `withLock(async () => …)`, unless it reads `async (error, row) => …`. */
export const mayTakeAnswer = (value: unknown): boolean =>
  isCallback(value) && (!isDeclaredAsync(value) || ERROR_FIRST.test(Function.prototype.toString.call(value)));

const methodsByPrototype = new WeakMap<object, string[]>();

const ownMethods = (object: object): string[] =>
  Object.getOwnPropertyNames(object).filter(
    (key) => key !== "constructor" && typeof Reflect.getOwnPropertyDescriptor(object, key)?.value === "function",
  );

function inheritedMethods(prototype: object | null): string[] {
  if (prototype === null || prototype === Object.prototype || prototype === Function.prototype) return [];
  if (!methodsByPrototype.has(prototype)) methodsByPrototype.set(prototype, methodsOf(prototype));
  return methodsByPrototype.get(prototype)!;
}

/** The names of an object's methods, inherited ones included. No getter runs. */
export const methodsOf = (object: object): string[] => [
  ...new Set([...ownMethods(object), ...inheritedMethods(Reflect.getPrototypeOf(object))]),
];
