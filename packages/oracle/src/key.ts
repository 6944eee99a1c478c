import { encode, snapshot } from "#evidence";

const EXACT = {
  maxBytes: Infinity,
  inexact(): never {
    throw new Error("its key is not plain data");
  },
};

/**
 * A text that is the same for keys of equal value, whatever the order of their fields. It throws for `undefined`
 * and for what cannot be compared: a misspelt field would pair everything with everything.
 */
export function keyText(key: unknown): string {
  if (key === undefined) throw new Error("its key is undefined");
  return textOf(key);
}

function textOf(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "number" || typeof value === "boolean" || value === null || value === undefined) {
    return String(value);
  }
  if (Array.isArray(value)) return `[${Array.from(value, textOf).join()}]`;
  if (value instanceof Set) return `Set(${Array.from(value, textOf).sort().join()})`;
  if (value instanceof Map) return `Map(${Array.from(value, textOf).sort().join()})`;
  if (value instanceof Uint8Array) return `Bytes(${Buffer.from(value).toString("base64")})`;
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype === Object.prototype || prototype === null)
    return `{${Object.entries(value).map(textOf).sort().join()}}`;
  return `<${encode(snapshot(value, EXACT)).toString("base64")}>`;
}
