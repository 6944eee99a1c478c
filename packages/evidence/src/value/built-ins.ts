/** The built-in classes that a recorded value can hold, shared by the copier and the codec. */

/** Taken at load: virtual time replaces the global. */
export const RealDate = Date;

const ERRORS = { EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };

export function errorClassOf(error: Error): string {
  if (error instanceof AggregateError) return "AggregateError";
  return Object.entries(ERRORS).find(([, type]) => error instanceof type)?.[0] ?? "Error";
}

/** An error of a built-in class with no own fields, not even a stack. */
export function blankError(className: string): Error {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 0;
  const type = Object.hasOwn(ERRORS, className) ? ERRORS[className as keyof typeof ERRORS] : Error;
  const error = className === "AggregateError" ? new AggregateError([]) : new type();
  Error.stackTraceLimit = limit;
  for (const key of Object.getOwnPropertyNames(error)) Reflect.deleteProperty(error, key);
  return error;
}

const VIEWS: Record<string, new (buffer: ArrayBuffer) => ArrayBufferView> = {
  DataView,
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
};

export type Binary = ArrayBufferView | ArrayBufferLike;

export function binaryClassOf(binary: Binary): string {
  if (Buffer.isBuffer(binary)) return "Buffer";
  return ArrayBuffer.isView(binary) ? (binary as Uint8Array)[Symbol.toStringTag] : "ArrayBuffer";
}

export const isBinaryClass = (name: string): boolean =>
  name === "Buffer" || name === "ArrayBuffer" || Object.hasOwn(VIEWS, name);

/** The same memory, seen as bytes. */
export const bytesOf = (binary: Binary): Buffer =>
  ArrayBuffer.isView(binary) ? Buffer.from(binary.buffer, binary.byteOffset, binary.byteLength) : Buffer.from(binary);

/** A copy of the bytes, as the named class. */
export function binaryFrom(className: string, bytes: Uint8Array): Binary {
  const { buffer } = new Uint8Array(bytes);
  if (className === "ArrayBuffer") return buffer;
  return className === "Buffer" ? Buffer.from(buffer) : new VIEWS[className]!(buffer);
}

/** Sets an own field. Plain assignment to `__proto__` would change the prototype. */
export function setField(object: object, key: string, value: unknown, enumerable = true): void {
  if (enumerable && key !== "__proto__") (object as Record<string, unknown>)[key] = value;
  else Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });
}

/** How many items an array has before its first hole, counting no further than `limit`. */
export function unbrokenLength(array: unknown[], limit = Infinity): number {
  const end = Math.min(array.length, limit);
  let at = 0;
  while (at < end && (array[at] !== undefined || at in array)) at++;
  return at;
}

/** Whether an array has every index and no other field. `Object.keys` would make a string of each index. */
export const isDense = (array: unknown[]): boolean =>
  unbrokenLength(array) === array.length && Object.values(array).length === array.length;
