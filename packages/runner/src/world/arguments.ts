/**
 * In plain Node an `async` method runs up to its first `await` at once, and so sees its arguments as they were at the call.
 * Under control its effect comes later, after the caller may have cleared the batch that it handed over.
 */
import { types } from "node:util";
import { isObject } from "../shapes.js";

type Data = Record<string, unknown>;

/** The fields of each plain object or array that the arguments held, as they were. */
export type Contents = Map<object, Data>;

export function isPlain(value: unknown): value is Data {
  if (!isObject(value) || types.isProxy(value)) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === Array.prototype || prototype === null;
}

const hasAccessor = (data: Data): boolean =>
  !Array.isArray(data) && Object.keys(data).some((key) => Object.getOwnPropertyDescriptor(data, key)!.get);

/** `meet` hears of each object and function that it finds. */
export function contentsOf(args: readonly unknown[], meet: (found: object) => void): Contents {
  const contents: Contents = new Map();
  const queue = args.filter((arg) => Object(arg) === arg) as object[];
  for (const value of queue) {
    if (contents.has(value)) continue;
    meet(value);
    if (!isPlain(value) || hasAccessor(value)) continue;
    const copy = (Array.isArray(value) ? value.slice() : { ...value }) as Data;
    contents.set(value, copy);
    for (const part of Object.values(copy)) if (Object(part) === part) queue.push(part as object);
  }
  return contents;
}

function isSame(now: Data, then: Data): boolean {
  const [keys, before] = [Object.keys(now), Object.keys(then)];
  return keys.length === before.length && keys.every((key, at) => key === before[at] && Object.is(now[key], then[key]));
}

/** The caller's own objects, but for a copy in place of each that has changed, or that holds one that has. */
export function asTheyWere(args: readonly unknown[], contents: Contents): readonly unknown[] {
  const changed = new Set([...contents.keys()].filter((data) => !isSame(data as Data, contents.get(data)!)));
  if (changed.size === 0) return args;
  const holders = new Map<unknown, object[]>();
  for (const [data, copy] of contents)
    for (const part of Object.values(copy))
      if (contents.has(part as object) && !holders.get(part)?.push(data)) holders.set(part, [data]);
  for (const data of changed) for (const holder of holders.get(data) ?? []) changed.add(holder);

  const restored = (value: unknown): unknown => (changed.has(value as object) ? contents.get(value as object) : value);
  for (const data of changed) {
    const copy = Object.setPrototypeOf(contents.get(data), Object.getPrototypeOf(data) as object) as Data;
    for (const key of Object.keys(copy)) copy[key] = restored(copy[key]);
  }
  const result = args.map(restored);
  // A duplicate of the call gets the same.
  contents.clear();
  return result;
}
