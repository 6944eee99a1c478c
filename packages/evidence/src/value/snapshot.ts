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
  setField,
} from "./built-ins.js";
import { Gap, isGap } from "./gap.js";
import { LIMITS } from "./limits.js";

export interface SnapshotOptions {
  /** The size past which the whole value becomes a gap. */
  maxBytes?: number;
  /** Rewrites every string, keys included. */
  text?(text: string): string;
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

/** A deep copy that can be stored. Whatever cannot be stored becomes a `Gap` in its place. It never throws. */
export function snapshot(value: unknown, options: SnapshotOptions = NO_OPTIONS): unknown {
  if (value === undefined || typeof value === "number" || typeof value === "boolean") return value;
  const maxBytes = options.maxBytes ?? LIMITS.valueBytes;
  const copier = new Copier(options, maxBytes + PART_BYTES);
  try {
    return copier.copy(value, 0);
  } catch (error) {
    return copier.gap(error === TOO_LARGE ? `larger than ${maxBytes} bytes` : `unreadable: ${messageOf(error)}`);
  }
}

class Copier {
  #seen: Map<object, unknown> | undefined;
  /** Most values are one flat object, and need no map. */
  #first: object | undefined;
  #firstCopy: unknown;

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
    if (value === this.#first) return this.#firstCopy;
    const seen = this.#seen?.get(value);
    if (seen !== undefined) return seen;
    if (depth >= LIMITS.valueDepth) return this.gap(`nested more than ${LIMITS.valueDepth} deep`);

    const prototype: unknown = Object.getPrototypeOf(value);
    if (prototype === Object.prototype) return this.#fields(value, this.#keep(value, {}), depth);
    if (prototype === null) return this.#fields(value, this.#keep(value, Object.create(null) as object), depth);
    return Array.isArray(value) ? this.#array(value, depth) : this.#instance(value, depth);
  }

  #spend(bytes: number): void {
    if ((this.room -= bytes) < 0) throw TOO_LARGE;
  }

  #text(text: string): string {
    return this.options.text ? this.options.text(text) : text;
  }

  #keep<T>(original: object, copy: T): T {
    if (this.#first) (this.#seen ??= new Map()).set(original, copy);
    else [this.#first, this.#firstCopy] = [original, copy];
    return copy;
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
      setField(to, this.#text(key), this.copy(this.#read(from, key), depth + 1));
    }
    return to;
  }

  #array(array: unknown[], depth: number): object {
    const copy = this.#keep<unknown[]>(array, []);
    if (!isDense(array)) {
      copy.length = array.length;
      return this.#fields(array, copy, depth);
    }
    for (const item of array) copy.push(this.copy(item, depth + 1));
    return copy;
  }

  #instance(value: object, depth: number): unknown {
    if (isGap(value)) return this.gap(value.reason);
    if (types.isDate(value)) return this.#keep(value, new Date(value.getTime()));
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

  /** Keeps the own fields. A getter becomes a gap: read as `undefined`, `never(x => x.total < 0)` would pass. */
  #classInstance(value: object, depth: number): object {
    this.options.inexact?.();
    const copy = this.#fields(value, this.#keep(value, {}), depth);
    for (const key of inheritedGetters(value)) {
      if (!Object.hasOwn(copy, key)) setField(copy, key, this.gap(`a getter of ${value.constructor?.name}`));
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
    const keys = new Set(["name", "message", ...Object.getOwnPropertyNames(error), ...inheritedGetters(error)]);
    for (const key of keys) {
      const read = this.#read(error, key);
      const field = this.options.errorField ? this.options.errorField(key, read) : read;
      const enumerable = Object.prototype.propertyIsEnumerable.call(error, key);
      setField(copy, this.#text(key), this.copy(field, depth + 1), enumerable);
    }
    return copy;
  }
}

function inheritedGetters(value: object): string[] {
  const keys: string[] = [];
  for (let at = Object.getPrototypeOf(value); at && Object.getPrototypeOf(at); at = Object.getPrototypeOf(at)) {
    for (const [key, { get }] of Object.entries(Object.getOwnPropertyDescriptors(at))) if (get) keys.push(key);
  }
  return keys;
}
