import { types } from "node:util";
import { bytesOf, isDense, isGap } from "#evidence";
import { printable } from "../printable.js";

/** A shared part with more values than this is written once: forty levels of `[a, a]` would never end. */
const REPEAT_SIZE = 1000;

/** JSON text that is safe on a terminal. A list of ids takes one line. */
export function jsonText(value: unknown): string {
  const text = JSON.stringify(value, undefined, 2)
    .replace(/(?<=\[)\n +(?=\d)|(?<=\d)\n +(?=\])/g, "")
    .replace(/(?<=\d,)\n +(?=\d)/g, " ");
  return `${printable(text)}\n`;
}

/** A recorded value as JSON data. What JSON has no form for is an object with a `$` key; docs/reports.md lists them. */
export function jsonValue(root: unknown): unknown {
  const met = new Map<object, { pointer: string; size: number }>();
  let values = 0;

  function convert(value: unknown, pointer: string): unknown {
    values++;
    if (value === undefined) return { $undefined: true };
    if (typeof value === "bigint") return { $bigint: String(value) };
    if (Object.is(value, -0)) return { $number: "-0" };
    if (typeof value === "number" && !Number.isFinite(value)) return { $number: String(value) };
    if (typeof value !== "object" || value === null) return value;

    const earlier = met.get(value);
    if (earlier && earlier.size > REPEAT_SIZE) return { $ref: earlier.pointer };
    const entry = { pointer, size: Infinity };
    const before = values;
    met.set(value, entry);
    const converted = convertObject(value, pointer);
    entry.size = values - before;
    return converted;
  }

  function convertObject(value: object, pointer: string): unknown {
    const items = (all: Iterable<unknown>, at: string): unknown[] =>
      Array.from(all, (item, index) => convert(item, `${at}/${index}`));
    const fields = (keys: string[], at: string): object =>
      Object.fromEntries(
        keys.map((key) => [
          key,
          convert((value as Record<string, unknown>)[key], `${at}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`),
        ]),
      );

    if (isGap(value)) return { $gap: value.reason };
    if (Array.isArray(value)) {
      // An order of a million ids needs no key and no pointer for each.
      if (isDense(value) && value.every((item) => Number.isInteger(item) && !Object.is(item, -0))) {
        values += value.length;
        return value;
      }
      const keys = Object.keys(value);
      if (keys.length === value.length) return items(value, pointer);
      return { $array: fields([...keys, "length"], `${pointer}/$array`) };
    }
    if (types.isDate(value)) return { $date: value.toJSON() };
    if (types.isRegExp(value)) return { $regexp: String(value) };
    if (types.isBoxedPrimitive(value)) return convert(value.valueOf(), pointer);
    if (types.isMap(value)) return { $map: items(value, `${pointer}/$map`) };
    if (types.isSet(value)) return { $set: items(value, `${pointer}/$set`) };
    if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) {
      return { $bytes: bytesOf(value).toString("base64"), type: value.constructor.name };
    }
    if (value instanceof Error) return { $error: fields(Object.getOwnPropertyNames(value), `${pointer}/$error`) };
    return fields(Object.keys(value), pointer);
  }

  return convert(root, "#");
}
