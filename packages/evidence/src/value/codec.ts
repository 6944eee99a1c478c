/**
 * Turns a snapshot into bytes and back. MessagePack alone loses `-0`, holes, lone surrogates, a leading BOM, a
 * `__proto__` key and an error's fields, so values are written as a tree of tagged lists: see docs/receipts.md.
 */
import { createRequire } from "node:module";
import { types } from "node:util";
import type * as Msgpackr from "msgpackr";
import {
  type Binary,
  binaryClassOf,
  binaryFrom,
  blankError,
  bytesOf,
  errorClassOf,
  isBinaryClass,
  isDense,
  RealDate,
  setField,
} from "./built-ins.js";
import { Gap, isGap } from "./gap.js";
import { LIMITS } from "./limits.js";
import { Packer } from "./packer.js";

const TAG = {
  undefined: 0,
  object: 1,
  array: 2,
  reference: 3,
  negativeZero: 4,
  utf16: 5,
  bigint: 6,
  bareObject: 7,
  sparseArray: 8,
  date: 9,
  regExp: 10,
  map: 11,
  set: 12,
  binary: 13,
  error: 14,
  boxed: 15,
  gap: 16,
} as const;

/** Room for the receipt's own structure around a value that is nested to the limit. */
const MAX_DEPTH = LIMITS.valueDepth + 32;
const TOO_DEEP = `a value is nested more than ${LIMITS.valueDepth} deep`;
// Every command and worker waits for it. This build is one small file, and has no addon, which would save only 5%.
const { Unpackr } = createRequire(import.meta.url)("msgpackr/unpack-no-eval") as typeof Msgpackr;
const packr = new Unpackr({ useRecords: false, int64AsType: "number", structuredClone: false });
/** Up to this many objects, searching a list is quicker than making a map. */
const FEW_OBJECTS = 16;

/** One that is in use is not here: it may throw, or be broken into by a worker that is giving up. */
let idle: Encoder | undefined;

/** The bytes of a snapshot, or of plain data that holds snapshots. They are valid until the next call. */
export function encode(value: unknown): Buffer {
  const encoder = idle ?? new Encoder();
  idle = undefined;
  return (idle = encoder.add(value)).take();
}

/** The value that `encode` was given. Throws on bytes that it did not write. */
export const decode = (bytes: Uint8Array): unknown =>
  fromTree(
    unpacking(() => packr.unpack(bytes)),
    [],
    0,
  );

/** The values of several encodings that lie end to end. */
export const decodeEach = (bytes: Uint8Array): unknown[] =>
  unpacking(() => packr.unpackMultiple(bytes) as unknown[]).map((tree) => fromTree(tree, [], 0));

/** msgpackr has no limit on nesting but the stack. */
function unpacking<T>(unpack: () => T): T {
  try {
    return unpack();
  } catch (error) {
    throw error instanceof RangeError && error.message.includes("call stack") ? new Error(TOO_DEEP) : error;
  }
}

/** Encodes values end to end, as `decodeEach` reads them. */
export class Encoder {
  readonly #out = new Packer();
  /** The objects met in the present value, by their numbers: the first few in a list, and the rest in a map. */
  #few: object[] = [];
  #rest: Map<object, number> | undefined;

  get size(): number {
    return this.#out.size;
  }

  /** If it throws, the encoder is of no more use. */
  add(value: unknown): this {
    this.#value(value);
    this.#few = [];
    this.#rest = undefined;
    return this;
  }

  /** The bytes of what has been added since the last call. They are valid until the next `add`. */
  take(): Buffer {
    return this.#out.take();
  }

  #value(value: unknown): void {
    if (typeof value === "string") this.#text(value);
    else if (Object.is(value, -0)) this.#open(TAG.negativeZero, 0);
    else if (typeof value === "number") this.#out.number(value);
    else if (value === undefined) this.#open(TAG.undefined, 0);
    else if (value === null || typeof value === "boolean") this.#out.constant(value);
    else if (typeof value === "object") this.#object(value);
    else if (typeof value === "bigint") this.#list(TAG.bigint, [value.toString()]);
    else this.#list(TAG.gap, [`a ${typeof value}`]);
  }

  #text(text: string): void {
    if (this.#out.ascii(text)) return;
    if (text.isWellFormed() && text.charCodeAt(0) !== 0xfeff) return this.#out.text(text);
    this.#open(TAG.utf16, 1);
    this.#out.binary(Buffer.from(text, "utf16le"));
  }

  #object(value: object): void {
    if (isGap(value)) return this.#list(TAG.gap, [value.reason]);
    const number = this.#numberIfMet(value);
    if (number !== undefined) return this.#list(TAG.reference, [number]);

    const prototype: unknown = Object.getPrototypeOf(value);
    if (prototype === Object.prototype) return this.#fields(TAG.object, value);
    if (prototype === null) return this.#fields(TAG.bareObject, value);
    if (Array.isArray(value))
      return isDense(value) ? this.#list(TAG.array, value) : this.#fields(TAG.sparseArray, value, value.length);
    if (types.isDate(value)) return this.#list(TAG.date, [value.getTime()]);
    if (types.isRegExp(value)) return this.#list(TAG.regExp, [value.source, value.flags]);
    if (types.isMap(value)) return this.#list(TAG.map, [...value].flat());
    if (types.isSet(value)) return this.#list(TAG.set, [...value]);
    if (types.isBoxedPrimitive(value)) return this.#list(TAG.boxed, [value.valueOf()]);
    if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) {
      this.#open(TAG.binary, 2);
      this.#text(binaryClassOf(value as Binary));
      return this.#out.binary(bytesOf(value as Binary));
    }
    if (!types.isNativeError(value)) return this.#fields(TAG.object, value);
    const fields = Object.entries(Object.getOwnPropertyDescriptors(value)).flatMap(([key, { enumerable }]) => [
      key,
      Reflect.get(value, key) as unknown,
      enumerable,
    ]);
    this.#list(TAG.error, [errorClassOf(value), ...fields]);
  }

  /** An object that has not been met gets the next number. */
  #numberIfMet(value: object): number | undefined {
    const few = this.#few;
    const at = few.indexOf(value);
    if (at >= 0) return at;
    if (few.length < FEW_OBJECTS) return void few.push(value);
    const rest = (this.#rest ??= new Map<object, number>());
    return rest.get(value) ?? void rest.set(value, FEW_OBJECTS + rest.size);
  }

  #open(tag: number, length: number): void {
    this.#out.list(1 + length);
    this.#out.number(tag);
  }

  #list(tag: number, items: unknown[]): void {
    this.#open(tag, items.length);
    for (let at = 0; at < items.length; at++) this.#value(items[at]);
  }

  /** A sparse array has its `length` before its fields. */
  #fields(tag: number, object: object, length?: number): void {
    const keys = Object.keys(object);
    const values = Object.values(object);
    this.#open(tag, 2 * keys.length + (length === undefined ? 0 : 1));
    if (length !== undefined) this.#out.number(length);
    for (let at = 0; at < keys.length; at++) {
      this.#text(keys[at]!);
      this.#value(values[at]);
    }
  }
}

function check(condition: boolean, wanted: string): asserts condition {
  if (!condition) throw new Error(`expected ${wanted}`);
}

function textFrom(tree: unknown): string {
  if (typeof tree === "string") return tree;
  check(Array.isArray(tree) && tree[0] === TAG.utf16 && tree[1] instanceof Uint8Array, "text");
  return bytesOf(tree[1]).toString("utf16le");
}

function keep<T>(seen: unknown[], value: T): T {
  seen.push(value);
  return value;
}

function fillFields(object: object, tree: unknown[], from: number, seen: unknown[], depth: number): object {
  check((tree.length - from) % 2 === 0, "a value for each key");
  for (let at = from; at < tree.length; at += 2) {
    setField(object, textFrom(tree[at]), fromTree(tree[at + 1], seen, depth + 1));
  }
  return object;
}

function fromTree(tree: unknown, seen: unknown[], depth: number): unknown {
  if (tree === null || typeof tree === "string" || typeof tree === "number" || typeof tree === "boolean") return tree;
  check(Array.isArray(tree), "a tagged list");
  if (depth > MAX_DEPTH) throw new Error(TOO_DEEP);
  const first: unknown = tree[1];
  switch (tree[0]) {
    case TAG.undefined:
      return undefined;
    case TAG.object:
      return fillFields(keep(seen, {}), tree, 1, seen, depth);
    case TAG.bareObject:
      return fillFields(keep(seen, Object.create(null) as object), tree, 1, seen, depth);
    case TAG.array: {
      const array = keep<unknown[]>(seen, []);
      for (let at = 1; at < tree.length; at++) array.push(fromTree(tree[at], seen, depth + 1));
      return array;
    }
    case TAG.sparseArray:
      check(typeof first === "number", "a length");
      return fillFields(keep(seen, Object.assign([], { length: first })), tree, 2, seen, depth);
    case TAG.reference:
      check(typeof first === "number" && first in seen, "a reference to an earlier object");
      return seen[first];
    case TAG.negativeZero:
      return -0;
    case TAG.utf16:
      return textFrom(tree);
    case TAG.bigint:
      return BigInt(textFrom(first));
    case TAG.date:
      check(typeof first === "number", "a time");
      return keep(seen, new RealDate(first));
    case TAG.regExp:
      return keep(seen, new RegExp(textFrom(first), textFrom(tree[2])));
    case TAG.map: {
      check(tree.length % 2 === 1, "a value for each key");
      const map = keep(seen, new Map<unknown, unknown>());
      for (let at = 1; at < tree.length; at += 2) {
        map.set(fromTree(tree[at], seen, depth + 1), fromTree(tree[at + 1], seen, depth + 1));
      }
      return map;
    }
    case TAG.set: {
      const set = keep(seen, new Set<unknown>());
      for (let at = 1; at < tree.length; at++) set.add(fromTree(tree[at], seen, depth + 1));
      return set;
    }
    case TAG.binary:
      check(typeof first === "string" && isBinaryClass(first) && tree[2] instanceof Uint8Array, "a class and bytes");
      return keep(seen, binaryFrom(first, tree[2]));
    case TAG.error: {
      const error = keep(seen, blankError(textFrom(first)));
      for (let at = 2; at < tree.length; at += 3) {
        setField(error, textFrom(tree[at]), fromTree(tree[at + 1], seen, depth + 1), tree[at + 2] === true);
      }
      return error;
    }
    case TAG.boxed:
      return keep(seen, Object(fromTree(first, seen, depth + 1)));
    case TAG.gap:
      return new Gap(textFrom(first));
    default:
      throw new Error(`unknown tag ${String(tree[0])}`);
  }
}
