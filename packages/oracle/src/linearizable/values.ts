/** Compares and copies values by structure. Fingerprints are whole texts, not hashes, so they never collide. */
import { types } from "node:util";
import { bytesOf, isGap } from "#evidence";
import { doubt } from "../claim.js";
import { Undecidable } from "./model.js";

/**
 * A text that two values share only if they are equal. With `ordered`, the order of fields and entries counts, as does
 * which parts are one object: a model's `step` could tell such states apart, as an LRU cache in a `Map` does.
 */
export function fingerprint(value: unknown, ordered: boolean, seen?: Map<object, number>): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function" || typeof value === "symbol") throw new Error(`a ${typeof value} is not data`);
  if (typeof value !== "object" || value === null) return ordered && Object.is(value, -0) ? "-0" : String(value);
  if (isGap(value)) throw new Undecidable(doubt("gap", `the model read a gap (${value.reason})`));
  seen ??= new Map();
  if (seen.has(value)) return `@${seen.get(value)}`;
  seen.set(value, seen.size);
  const part = (inner: unknown): string => fingerprint(inner, ordered, seen);
  const list = (parts: string[]): string => (ordered ? parts : parts.sort()).join();
  let text: string;
  if (Array.isArray(value)) text = `[${value.map(part).join()}]${value.length}`;
  else if (types.isSet(value)) text = `Set(${list([...value].map(part))})`;
  else if (types.isMap(value)) text = `Map(${list([...value].map(([key, item]) => `${part(key)}:${part(item)}`))})`;
  else if (isOpaque(value)) text = `${value.constructor.name}(${JSON.stringify(contentOf(value))})`;
  else {
    const fields = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${part(item)}`);
    text = `${ordered ? (Object.getPrototypeOf(value)?.constructor?.name ?? "") : ""}{${list(fields)}}`;
  }
  if (!ordered) seen.delete(value);
  return text;
}

/** A built-in object whose content is not in its fields. */
function isOpaque(value: object): boolean {
  if (Object.getPrototypeOf(value) === Object.prototype) return false;
  return (
    isBinary(value) ||
    [types.isDate, types.isRegExp, types.isBoxedPrimitive, types.isNativeError].some((is) => is(value))
  );
}

const isBinary = (value: object): value is ArrayBuffer => ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value);

function contentOf(value: object): string {
  if (isBinary(value)) return bytesOf(value).toString("latin1");
  return String(types.isDate(value) ? value.getTime() : value);
}

/** A deep copy that keeps classes, so that a state's methods still work. */
export function copyOf<T>(value: T, seen?: Map<object, unknown>): T {
  if (typeof value !== "object" || value === null) return value;
  if (Buffer.isBuffer(value)) return Buffer.from(value) as T;
  if (isOpaque(value)) return structuredClone(value);
  seen ??= new Map();
  if (seen.has(value)) return seen.get(value) as T;
  const copy = Array.isArray(value) ? [] : types.isSet(value) ? new Set() : types.isMap(value) ? new Map() : {};
  seen.set(value, copy);
  if (Array.isArray(copy)) for (const item of value as unknown[]) copy.push(copyOf(item, seen));
  else if (copy instanceof Set) for (const item of value as Set<unknown> & T) copy.add(copyOf(item, seen));
  else if (copy instanceof Map) {
    for (const [key, item] of value as Map<unknown, unknown> & T) copy.set(copyOf(key, seen), copyOf(item, seen));
  } else {
    for (const [key, item] of Object.entries(value)) {
      if (key !== "__proto__") (copy as Record<string, unknown>)[key] = copyOf(item, seen);
      else Object.defineProperty(copy, key, { value: copyOf(item, seen), enumerable: true, writable: true });
    }
  }
  return Object.setPrototypeOf(copy, Object.getPrototypeOf(value)) as T;
}

/** Gives equal values one representative, so that `===` and `Map` compare them. `undefined` is `null`. */
export class Representatives {
  #byFingerprint: Map<string, unknown> | undefined;

  of(value: unknown): unknown {
    if (value === undefined || value === null) return null;
    if (typeof value !== "object" && !Number.isNaN(value)) return value;
    const text = fingerprint(value, false);
    this.#byFingerprint ??= new Map();
    if (!this.#byFingerprint.has(text)) this.#byFingerprint.set(text, Object(value));
    return this.#byFingerprint.get(text);
  }
}

/** The number of a key in a table that counts from 0, which gains it if it is new. */
export function numberIn<K>(table: Map<K, number>, key: K): number {
  let number = table.get(key);
  if (number === undefined) table.set(key, (number = table.size));
  return number;
}
