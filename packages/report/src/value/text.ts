/** Recorded values as text that reads like JavaScript. `util.inspect` has no bound on its cost, and hides bytes. */
import { isUtf8 } from "node:buffer";
import { types } from "node:util";
import { bytesOf, isGap } from "#evidence";
import { clip, oneLine } from "../printable.js";

const WIDTH = 72;
/** A part that is shared and longer than this is written once: forty levels of `[a, a]` would never end. */
const REPEAT_LENGTH = 400;

/** A value on one line. Past `length` it ends in "…", and the rest is never written. */
export const briefText = (value: unknown, length: number): string =>
  clip(new Writer(length, false).write(value, ""), length);

/** All of a value, over as many lines as it needs. */
export const wholeText = (value: unknown): string => new Writer(Infinity, true).write(value, "");

/** The text that bytes spell, unless they are binary. */
export function textOfBytes(bytes: Buffer): string | undefined {
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined;
}

const quoted = (text: string): string => oneLine(JSON.stringify(text));

class Writer {
  /** An object that is still being written has no text yet. */
  #written: Map<object, string | undefined> | undefined;

  constructor(
    private room: number,
    private readonly whole: boolean,
  ) {}

  write(value: unknown, indent: string): string {
    if (typeof value === "string") return this.#spend(quoted(value.slice(0, Math.max(this.room, 0) + 1)));
    if (typeof value === "bigint") return this.#spend(`${value}n`);
    if (typeof value !== "object" || value === null) return this.#spend(Object.is(value, -0) ? "-0" : String(value));

    const written = (this.#written ??= new Map());
    const before = written.get(value);
    if (before !== undefined) return this.#spend(before.length > REPEAT_LENGTH ? "⟨the same as above⟩" : before);
    if (written.has(value)) return this.#spend("⟨circular⟩");
    written.set(value, undefined);
    const text = this.#object(value, indent);
    if (text.includes("\n") && text.length <= REPEAT_LENGTH) written.delete(value);
    else written.set(value, text);
    return text;
  }

  #spend(text: string): string {
    this.room -= text.length;
    return text;
  }

  #object(value: object, indent: string): string {
    const inner = `${indent}  `;
    const item = (each: unknown): string => this.write(each, inner);
    const field = (key: string): string => {
      const name = this.#spend(/^[\w$]+$/.test(key) ? key : quoted(key));
      return `${name}: ${item((value as Record<string, unknown>)[key])}`;
    };

    if (isGap(value)) return this.#spend(`⟨not recorded: ${oneLine(value.reason)}⟩`);
    if (Array.isArray(value)) {
      const keys = Object.keys(value);
      const dense = keys.length === value.length && keys.every((key, at) => key === String(at));
      if (dense) return this.#list("[", value, item, "]", indent);
      return this.#list(`Array(${value.length}) { `, keys, field, " }", indent);
    }
    if (types.isDate(value)) return this.#spend(`Date(${value.toJSON() ?? "invalid"})`);
    if (types.isRegExp(value)) return this.#spend(oneLine(String(value)));
    if (types.isBoxedPrimitive(value)) return `Object(${item(value.valueOf())})`;
    if (types.isSet(value)) return this.#list("Set { ", value, item, " }", indent);
    if (types.isMap(value)) {
      return this.#list("Map { ", value, ([key, each]) => `${item(key)} => ${item(each)}`, " }", indent);
    }
    if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) {
      const { name } = value.constructor;
      const numbers = types.isTypedArray(value) && !types.isUint8Array(value);
      if (numbers) return this.#list<unknown>(`${name} [`, value, item, "]", indent);
      return `${name}(${value.byteLength}) ${this.#bytes(bytesOf(value))}`;
    }
    if (!(value instanceof Error)) return this.#list("{ ", Object.keys(value), field, " }", indent);

    const title = [value.name, value.message].map((part) => (typeof part === "string" ? part : item(part)));
    const head = this.#spend(oneLine(title.filter(Boolean).join(": ")));
    const keys = this.whole ? Object.getOwnPropertyNames(value) : [];
    const own = keys.filter((key) => key !== "name" && key !== "message" && key !== "stack");
    const frames = keys.includes("stack") && typeof value.stack === "string" ? value.stack.match(/^ +at .*/gm) : null;
    const fields = own.length > 0 ? this.#list(" { ", own, field, " }", indent) : "";
    return head + fields + (frames ?? []).map((frame) => `\n${inner}${oneLine(frame.trim())}`).join("");
  }

  #bytes(bytes: Buffer): string {
    const text = textOfBytes(bytes);
    if (text !== undefined) return this.write(text, "");
    const hex = bytes.subarray(0, Math.max(this.room, 0) + 1).toString("hex");
    return this.#spend(`<${hex.replace(/..(?!$)/g, "$& ")}>`);
  }

  #list<T>(open: string, items: Iterable<T>, write: (item: T) => string, close: string, indent: string): string {
    const parts: string[] = [];
    this.#spend(open);
    for (const item of items) {
      if (this.room < 0) break;
      parts.push(write(item));
      if (parts.length > 1) this.room -= 2;
    }
    if (parts.length === 0) return this.room < 0 ? open : open.trimEnd() + close.trimStart();
    const line = parts.join(", ");
    if (!this.whole || (line.length <= WIDTH && !line.includes("\n"))) return open + line + close;
    return `${open.trimEnd()}\n${parts.map((part) => `${indent}  ${part},\n`).join("")}${indent}${close.trimStart()}`;
  }
}
