/**
 * JSON, with the comments and trailing commas that editors allow. `JSON.parse` cannot serve: it needs the whole text
 * at once, names no line, rounds large integers and hides a repeated key.
 */
import { setField } from "#evidence";
import { CUT, type Cursor, isSpace, type Notation, tokenEnds, wholeNumber } from "./cursor.js";

const ENDS = tokenEnds(',:"[]{}/');
const INTEGER = /^-?(?:0|[1-9]\d*)$/;
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
/** Python writes the last three. */
const CONSTANTS = new Map<string, unknown>(
  Object.entries({ null: null, true: true, false: false, NaN, Infinity, "-Infinity": -Infinity }),
);

export const json: Notation = { skip, record: (cursor) => value(cursor, 0) };

function skip(cursor: Cursor): void {
  const { text } = cursor;
  while (cursor.at < text.length) {
    const code = text.charCodeAt(cursor.at);
    const next = code === 0x2f ? cursor.code(cursor.at + 1) : 0;
    if (isSpace(code)) cursor.at++;
    else if (code === 0x23 || code === 0x3b || next === 0x2f) cursor.skipPast("\n");
    else if (next !== 0x2a) return;
    else if (!cursor.skipPast("*/")) throw CUT;
  }
  if (!cursor.final) throw CUT;
}

/** Moves past this character if it is next. */
export function take(cursor: Cursor, code: number): boolean {
  skip(cursor);
  if (cursor.code() !== code) return false;
  cursor.at++;
  return true;
}

/** Moves to the next part of an object or array, or past its `closer`. Returns whether there is such a part. */
export function more(cursor: Cursor, closer: number, first: boolean): boolean {
  const separated = first || take(cursor, 0x2c);
  if (take(cursor, closer)) return false;
  return separated || cursor.fail(`expected a comma or ${String.fromCharCode(closer)}`);
}

/** A key and its colon. */
export function key(cursor: Cursor): string {
  const name = cursor.code() === 0x22 ? string(cursor) : cursor.fail("expected a key in double quotes");
  return take(cursor, 0x3a) ? name : cursor.fail("expected a colon");
}

function value(cursor: Cursor, depth: number): unknown {
  cursor.checkDepth(depth);
  if (take(cursor, 0x7b)) return object(cursor, depth);
  if (cursor.code() === 0x22) return string(cursor);
  if (take(cursor, 0x5b)) {
    const items: unknown[] = [];
    while (more(cursor, 0x5d, items.length === 0)) items.push(value(cursor, depth + 1));
    return items.slice();
  }
  return cursor.digits(ENDS) ?? atom(cursor);
}

function atom(cursor: Cursor): unknown {
  const token = cursor.token(ENDS);
  if (INTEGER.test(token)) return wholeNumber(token, cursor);
  if (CONSTANTS.has(token)) return CONSTANTS.get(token);
  return NUMBER.test(token) ? Number(token) : cursor.failToken(token);
}

/** The first keys of the latest record, none twice, each as it was written from the value before it to its colon. */
const usualKeys: { name: string; written: string }[] = [];

/** Reads the fields with which a record starts as the one before it did, as nearly all do. Returns how many. */
function usualFields(cursor: Cursor, fields: object): number {
  let count = 0;
  for (; count < usualKeys.length; count++) {
    const { name, written } = usualKeys[count]!;
    if (!cursor.text.startsWith(written, cursor.at)) break;
    cursor.at += written.length;
    setField(fields, name, value(cursor, 1));
  }
  return count;
}

function object(cursor: Cursor, depth: number): object {
  const fields: Record<string, unknown> = {};
  let count = depth === 0 ? usualFields(cursor, fields) : 0;
  for (let before = cursor.at; more(cursor, 0x7d, count === 0); before = cursor.at, count++) {
    const from = cursor.at;
    const name = key(cursor);
    const isRepeat = Object.hasOwn(fields, name);
    if (depth === 0 && count <= usualKeys.length) {
      usualKeys.length = count;
      if (!isRepeat) usualKeys.push({ name, written: cursor.slice(before, cursor.at) });
    }
    const item = value(cursor, depth + 1);
    if (isRepeat && fields[name] !== item) cursor.fail(`the key "${name}" is there twice`, from);
    setField(fields, name, item);
  }
  return fields;
}

function string(cursor: Cursor): string {
  const from = cursor.at;
  const { text } = cursor;
  for (let at = from + 1; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code < 0x20 || code === 0x5c) break;
    if (code !== 0x22) continue;
    cursor.at = at + 1;
    return cursor.slice(from + 1, at);
  }
  const raw = cursor.quoted();
  try {
    return JSON.parse(cursor.text.slice(from, cursor.at)) as string;
  } catch {
    const cause = raw.includes("\n") ? "is not closed on its line" : "has a bad escape or a control character";
    return cursor.fail(`a string ${cause}`, from);
  }
}
