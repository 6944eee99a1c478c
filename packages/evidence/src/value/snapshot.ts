import { EventEmitter } from "node:events";
import { types } from "node:util";
import { messageOf } from "../bad-input.js";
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
  unbrokenLength,
} from "./built-ins.js";
import { Gap, isGap } from "./gap.js";
import { inheritedBy } from "./inherited.js";
import { LIMITS } from "./limits.js";

export interface SnapshotOptions {
  /** The size past which the whole value becomes a gap. */
  maxBytes?: number;
  /** Rewrites every string, keys included. */
  text?(text: string): string;
  /** Rewrites the names of fields, in place of `text`. */
  key?(key: string): string;
  /** Rewrites every run of bytes. */
  bytes?(bytes: Buffer): Buffer;
  /** Rewrites a field of an error, before `text` sees it. */
  errorField?(key: string, value: unknown): unknown;
  /** Called when the copy differs in kind from the original: it has a gap, or has lost a class. */
  inexact?(): void;
}

const NO_OPTIONS: SnapshotOptions = {};
const TOO_LARGE = Symbol("too large");
const PART_BYTES = 8;
/** Up to this many objects, searching a list is quicker than making a map. */
const FEW_OBJECTS = 16;

/** A deep copy that can be stored. Whatever cannot be stored becomes a `Gap` in its place. It never throws. */
export function snapshot(value: unknown, options: SnapshotOptions = NO_OPTIONS): unknown {
  if (value === undefined || value === null || typeof value === "number" || typeof value === "boolean") return value;
  const maxBytes = options.maxBytes ?? LIMITS.valueBytes;
  if (typeof value === "string" && value.length <= maxBytes && !options.text) return value;
  const copier = new Copier(options, maxBytes + PART_BYTES);
  try {
    return copier.copy(value, 0);
  } catch (error) {
    return copier.gap(error === TOO_LARGE ? `larger than ${maxBytes} bytes` : `unreadable: ${messageOf(error)}`);
  }
}

/** The first few objects and their copies, latest first. */
interface Copied {
  original: object;
  copy: unknown;
  count: number;
  earlier: Copied | undefined;
}

class Copier {
  #few: Copied | undefined;
  #rest: Map<object, unknown> | undefined;

  constructor(
    private readonly options: SnapshotOptions,
    private room: number,
  ) {}

  gap(reason: string): Gap {
    this.options.inexact?.();
    return new Gap(this.#text(reason));
  }

  copy(value: unknown, depth: number): unknown {
    this.#spend(PART_BYTES);
    if (typeof value === "string") {
      this.#spend(value.length);
      return this.#text(value);
    }
    if (typeof value === "function" || typeof value === "symbol") return this.gap(`a ${typeof value}`);
    if (typeof value !== "object" || value === null) return value;
    const seen = this.#copyOf(value);
    if (seen !== undefined) return seen;
    if (depth >= LIMITS.valueDepth) return this.gap(`nested more than ${LIMITS.valueDepth} deep`);

    if (Array.isArray(value)) return this.#array(value, depth);
    const prototype: unknown = Object.getPrototypeOf(value);
    if (prototype === Object.prototype) return this.#fields(value, this.#keep(value, {}), depth);
    if (prototype === null) return this.#fields(value, this.#keep(value, Object.create(null) as object), depth);
    return this.#instance(value, depth);
  }

  #spend(bytes: number): void {
    if ((this.room -= bytes) < 0) throw TOO_LARGE;
  }

  #text(text: string): string {
    return this.options.text ? this.options.text(text) : text;
  }

  #key(key: string): string {
    return this.options.key ? this.options.key(key) : this.#text(key);
  }

  #keep<T>(original: object, copy: T): T {
    const count = (this.#few?.count ?? 0) + 1;
    if (count <= FEW_OBJECTS) this.#few = { original, copy, count, earlier: this.#few };
    else (this.#rest ??= new Map()).set(original, copy);
    return copy;
  }

  #copyOf(original: object): unknown {
    for (let at = this.#few; at; at = at.earlier) if (at.original === original) return at.copy;
    return this.#rest?.get(original);
  }

  #read(object: object, key: string): unknown {
    try {
      return (object as Record<string, unknown>)[key];
    } catch (error) {
      return this.gap(`a getter that threw: ${messageOf(error)}`);
    }
  }

  #fields(from: object, to: object, depth: number): object {
    for (const key of Object.keys(from)) {
      this.#spend(key.length);
      setField(to, this.#key(key), this.copy(this.#read(from, key), depth + 1));
    }
    return to;
  }

  #array(array: unknown[], depth: number): object {
    const { length } = array;
    // Listing the fields of a vast array would take far longer than refusing it.
    if (length * PART_BYTES > this.room && unbrokenLength(array, this.room) * PART_BYTES > this.room) throw TOO_LARGE;
    if (!isDense(array)) return this.#fields(array, this.#keep(array, Object.assign([], { length })), depth);
    // oxlint-disable-next-line no-new-array -- growing by `push` reserves 17 places for a list of one
    const copy = this.#keep(array, new Array<unknown>(length));
    for (let at = 0; at < length; at++) copy[at] = this.copy(array[at], depth + 1);
    return copy;
  }

  #instance(value: object, depth: number): unknown {
    if (isGap(value)) return this.gap(value.reason);
    if (types.isDate(value)) return this.#keep(value, new RealDate(value.getTime()));
    if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) return this.#binary(value);
    if (types.isNativeError(value) || value instanceof Error) return this.#error(value, depth);
    if (types.isRegExp(value)) return this.#keep(value, new RegExp(this.#text(value.source), value.flags));
    if (types.isBoxedPrimitive(value)) {
      const primitive = this.copy(value.valueOf(), depth);
      return isGap(primitive) ? primitive : this.#keep(value, Object(primitive));
    }
    if (types.isMap(value)) {
      const copy = this.#keep(value, new Map<unknown, unknown>());
      for (const [key, item] of value) copy.set(this.copy(key, depth + 1), this.copy(item, depth + 1));
      return copy;
    }
    if (types.isSet(value)) {
      const copy = this.#keep(value, new Set<unknown>());
      for (const item of value) copy.add(this.copy(item, depth + 1));
      return copy;
    }
    if (Symbol.toStringTag in value || value instanceof EventEmitter || value instanceof EventTarget) {
      return this.gap(`a ${value.constructor?.name || "host object"}`);
    }
    return this.#classInstance(value, depth);
  }

  /**
   * Keeps the fields, inherited defaults included. A getter becomes a gap: read as `undefined`,
   * `never(x => x.total < 0)` would pass. So does a private field: left out, it would make unequal values equal.
   */
  #classInstance(value: object, depth: number): object {
    const { getters, defaults, hidden } = inheritedBy(value);
    const showsNothing = Object.keys(value).length === 0 && defaults.length === 0;
    if (showsNothing && hidden.length + Reflect.ownKeys(value).length > 0)
      return this.gap(`a ${value.constructor?.name}, whose fields are private`);
    this.options.inexact?.();
    const copy = this.#fields(value, this.#keep(value, {}), depth);
    for (const key of hidden) setField(copy, key, this.gap(`a private field of ${value.constructor?.name}`));
    for (const key of getters) {
      if (!Object.hasOwn(copy, key)) setField(copy, key, this.gap(`a getter of ${value.constructor?.name}`));
    }
    for (const key of defaults) {
      if (!Object.hasOwn(copy, key)) setField(copy, key, this.copy(this.#read(value, key), depth + 1));
    }
    return copy;
  }

  #binary(binary: Binary): unknown {
    this.#spend(binary.byteLength);
    const className = binaryClassOf(binary);
    if (!isBinaryClass(className)) return this.gap(`a ${className}`);
    const bytes = bytesOf(binary);
    const rewritten = this.options.bytes?.(bytes) ?? bytes;
    const isWide = ((binary as Uint8Array).BYTES_PER_ELEMENT ?? 1) > 1;
    if (isWide && rewritten !== bytes) return this.gap(`a ${className} that held a secret`);
    return this.#keep(binary, binaryFrom(className, rewritten));
  }

  #error(error: Error, depth: number): Error {
    const copy = this.#keep(error, blankError(errorClassOf(error)));
    const keys = new Set(["name", "message", ...Object.getOwnPropertyNames(error), ...inheritedBy(error).getters]);
    for (const key of keys) {
      const read = this.#read(error, key);
      const field = this.options.errorField ? this.options.errorField(key, read) : read;
      const enumerable = Object.prototype.propertyIsEnumerable.call(error, key);
      setField(copy, this.#key(key), this.copy(field, depth + 1), enumerable);
    }
    return copy;
  }
}
