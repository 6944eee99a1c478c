/** What can be told of a value by looking at it. */
import { types } from "node:util";

export type Callable = (...args: unknown[]) => unknown;

/** How far to look into plain data, and at how many items of each part, for something that has methods. */
const SEARCH = { depth: 4, items: 64 };

export const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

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

/** Dates, bytes, errors, a `Response`: native code would not take a proxy in their place. */
function isBuiltIn(value: object): boolean {
  if (ArrayBuffer.isView(value) || value instanceof Error || types.isDate(value) || types.isPromise(value)) return true;
  const tag = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return tag !== "Object" && (tag in globalThis || /Iterator$|^Generator$/.test(tag));
}

/**
 * Whether a value can make calls, or holds something that can. Rows cannot, and stay as they are. Within plain data,
 * only a method that `counts` does, so that a row with a `Decimal` in it is still a row.
 */
export function hasBehaviour(value: object, counts: (key: string, method: object) => boolean, depth = 0): boolean {
  if (!Array.isArray(value)) {
    if (isBuiltIn(value)) return false;
    const methods = methodsOf(value);
    if (depth === 0 ? methods.length > 0 : methods.some((key) => counts(key, Object(Reflect.get(value, key))))) {
      return true;
    }
    if (methods.length > 0) return false;
  }
  if (depth === SEARCH.depth) return false;
  const parts: unknown[] = Array.isArray(value)
    ? value.slice(0, SEARCH.items)
    : Object.keys(value)
        .slice(0, SEARCH.items)
        .map((key) => Reflect.getOwnPropertyDescriptor(value, key)?.value);
  return parts.some((part) => isObject(part) && hasBehaviour(part, counts, depth + 1));
}
