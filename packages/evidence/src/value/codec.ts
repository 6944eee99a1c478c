/**
 * Turns a snapshot into bytes and back. MessagePack alone loses `-0`, holes, lone surrogates, a leading BOM, a
 * `__proto__` key and an error's fields, so values first become a tree of tagged lists: see docs/receipts.md.
 */
import { types } from "node:util";
import { Packr } from "msgpackr";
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
const packr = new Packr({ useRecords: false, int64AsType: "number", structuredClone: false });
const UNDEFINED = [TAG.undefined];

/** The bytes of a snapshot, or of plain data that holds snapshots. They are valid until the next call. */
export const encode = (value: unknown): Buffer => packr.pack(toTree(value, new Map()));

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

function toTree(value: unknown, seen: Map<object, number>): unknown {
  switch (typeof value) {
    case "string":
      return value.isWellFormed() && value.charCodeAt(0) !== 0xfeff
        ? value
        : [TAG.utf16, Buffer.from(value, "utf16le")];
    case "number":
      return Object.is(value, -0) ? [TAG.negativeZero] : value;
    case "boolean":
      return value;
    case "undefined":
      return UNDEFINED;
    case "bigint":
      return [TAG.bigint, value.toString()];
    case "object":
      return value === null ? null : objectToTree(value, seen);
    default:
      return [TAG.gap, `a ${typeof value}`];
  }
}

function objectToTree(value: object, seen: Map<object, number>): unknown[] {
  if (isGap(value)) return [TAG.gap, toTree(value.reason, seen)];
  const number = seen.get(value);
  if (number !== undefined) return [TAG.reference, number];
  seen.set(value, seen.size);

  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) return withFields([TAG.object], value, seen);
  if (prototype === null) return withFields([TAG.bareObject], value, seen);
  if (Array.isArray(value)) {
    return isDense(value)
      ? withItems([TAG.array], value, seen)
      : withFields([TAG.sparseArray, value.length], value, seen);
  }
  if (types.isDate(value)) return [TAG.date, value.getTime()];
  if (types.isRegExp(value)) return withItems([TAG.regExp], [value.source, value.flags], seen);
  if (types.isMap(value)) return withItems([TAG.map], [...value].flat(), seen);
  if (types.isSet(value)) return withItems([TAG.set], value, seen);
  if (types.isBoxedPrimitive(value)) return [TAG.boxed, toTree(value.valueOf(), seen)];
  if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) {
    return [TAG.binary, binaryClassOf(value as Binary), bytesOf(value as Binary)];
  }
  if (!types.isNativeError(value)) return withFields([TAG.object], value, seen);
  const fields = Object.entries(Object.getOwnPropertyDescriptors(value)).flatMap(([key, { enumerable }]) => [
    key,
    Reflect.get(value, key) as unknown,
    enumerable,
  ]);
  return withItems([TAG.error, errorClassOf(value)], fields, seen);
}

function withItems(tree: unknown[], items: Iterable<unknown>, seen: Map<object, number>): unknown[] {
  for (const item of items) tree.push(toTree(item, seen));
  return tree;
}

function withFields(tree: unknown[], object: object, seen: Map<object, number>): unknown[] {
  for (const key of Object.keys(object)) {
    tree.push(toTree(key, seen), toTree((object as Record<string, unknown>)[key], seen));
  }
  return tree;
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
