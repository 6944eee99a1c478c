/** Compares and copies values by structure. Fingerprints are whole texts, not hashes, so they never collide. */
import { types } from "node:util";
import { bytesOf, type Gap, holdsSecret, isGap } from "#evidence";
import { doubt, type RunJudgement } from "../claim.js";
import { Undecidable } from "./model.js";

export const gapIn = ({ reason }: Gap): RunJudgement => doubt("gap", `the model read a gap (${reason})`);

const symbols = new Map<symbol, number>();

/**
 * A text that two values share only if they are equal. With `ordered`, the order of fields and entries counts, as does
 * which parts are one object: a model's `step` could tell such states apart, as an LRU cache in a `Map` does.
 */
export function fingerprint(value: unknown, ordered: boolean, seen?: Map<object, number>): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "symbol") return `Symbol(${numberIn(symbols, value)})`;
  if (typeof value === "function") throw new Error("a state must be data, and this one holds a function");
  if (typeof value !== "object" || value === null) return ordered && Object.is(value, -0) ? "-0" : String(value);
  if (isGap(value)) throw new Undecidable(gapIn(value));
  if (isOpaque(value)) return `${value.constructor.name}(${JSON.stringify(contentOf(value))})`;
  seen ??= new Map();
  if (seen.has(value)) return `@${seen.get(value)}`;
  seen.set(value, seen.size);
  const part = (inner: unknown): string => fingerprint(inner, ordered, seen);
  const list = (parts: string[]): string => (ordered ? parts : parts.sort()).join();
  let text = ordered ? String(Object.getPrototypeOf(value)?.constructor?.name) : "";
  if (Array.isArray(value)) text += `[${Array.from(value, (item, at) => (at in value ? part(item) : "hole")).join()}]`;
  else if (types.isSet(value)) text += `Set(${list([...value].map(part))})`;
  else if (types.isMap(value)) text += `Map(${list([...value].map(([key, item]) => `${part(key)}:${part(item)}`))})`;

  text += `{${list(fieldsOf(value).map((key) => `${part(key)}:${part(Reflect.get(value, key))}`))}}`;
  if (!ordered) seen.delete(value);
  return text;
}

/** The fields of an object, or those that a class has added to an array. */
function fieldsOf(value: object): PropertyKey[] {
  if (Array.isArray(value))
    return value.constructor === Array ? [] : Object.keys(value).filter((key) => !/^\d+$/.test(key));
  return Reflect.ownKeys(value).filter((key) => key !== "stack" || !(value instanceof Error));
}

/** A built-in object whose content is not in its fields. */
function isOpaque(value: object): boolean {
  if (Object.getPrototypeOf(value) === Object.prototype) return false;
  return isBinary(value) || [types.isDate, types.isRegExp, types.isBoxedPrimitive].some((is) => is(value));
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
  if (Array.isArray(copy)) {
    copy.length = (value as unknown[]).length;
    (value as unknown[]).forEach((item, at) => (copy[at] = copyOf(item, seen)));
  } else if (copy instanceof Set) for (const item of value as Set<unknown> & T) copy.add(copyOf(item, seen));
  else if (copy instanceof Map) {
    for (const [key, item] of value as Map<unknown, unknown> & T) copy.set(copyOf(key, seen), copyOf(item, seen));
  }
  for (const key of fieldsOf(value)) {
    const item = copyOf(Reflect.get(value, key), seen);
    // Assigning `__proto__` would change the copy's class, and assigning a hidden field would show it.
    const enumerable = Object.prototype.propertyIsEnumerable.call(value, key);
    if (enumerable && key !== "__proto__") (copy as Record<PropertyKey, unknown>)[key] = item;
    else Object.defineProperty(copy, key, { value: item, enumerable, writable: true, configurable: true });
  }
  return Object.setPrototypeOf(copy, Object.getPrototypeOf(value)) as T;
}

const redacted = (): Error =>
  new Undecidable(
    doubt("redacted", "the model read a redacted secret (if it is none, pass its field's name to world.reveal)"),
  );

/** Gives equal values one representative, so that `===` and `Map` compare them. `undefined` is `null`. */
export class Representatives {
  #byFingerprint: Map<string, unknown> | undefined;

  /** With `secrets`, a placeholder is no more evidence than a gap is. */
  constructor(private readonly secrets = false) {}

  of(value: unknown): unknown {
    if (value === undefined || value === null) return null;
    if (this.secrets && typeof value === "string" && holdsSecret(value)) throw redacted();
    if (typeof value !== "object" && !Number.isNaN(value)) return value;
    const text = fingerprint(value, false);
    if (this.secrets && (holdsSecret(text) || holdsSecret(Buffer.from(text, "latin1")))) throw redacted();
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
