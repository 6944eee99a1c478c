/**
 * EDN (github.com/edn-format/edn), and what Clojure's printer adds to it. Values come out as their JSON would:
 * keywords and symbols as strings, `nil` as `null`, a tagged value as itself.
 *
 * The `edn-data` package cannot serve: it reads `{:a}` and `[1 2}` without complaint, and rounds large integers.
 */
import { setField } from "#evidence";
import { CUT, type Cursor, isSpace, type Notation, tokenEnds, wholeNumber } from "./cursor.js";

const ENDS = tokenEnds(',;"()[]{}');
const INTEGER = /^[+-]?\d+$/;
const OTHER_INTEGER = /^(?:([+-]?\d+)N|(0x[\da-f]+))$/i;
const DECIMAL = /^[+-]?\d+(?:\.\d*)?(?:e[+-]?\d+)?M?$/i;
const RATIO = /^([+-]?\d+)\/(\d+)$/;
const SYMBOL = /^(?![+.-]?\d)[\p{L}.*+!\-_?$%&=<>/'@][^\\]*$/u;
const ESCAPES: Record<string, string> = { t: "\t", r: "\r", n: "\n", b: "\b", f: "\f", '"': '"', "\\": "\\" };
const CHARACTERS = new Map(
  Object.entries({ newline: "\n", return: "\r", space: " ", tab: "\t", formfeed: "\f", backspace: "\b" }),
);
const CONSTANTS = new Map<string, unknown>(Object.entries({ nil: null, true: true, false: false }));
const SYMBOLIC = new Map(Object.entries({ "#Inf": Infinity, "#-Inf": -Infinity, "#NaN": NaN }));

export const edn: Notation = { skip: (cursor) => skip(cursor, 0), record: (cursor) => value(cursor, 0) };

/** A value that is not a whole record, so that its keys may be of any kind. */
export const ednValue = (cursor: Cursor): unknown => value(cursor, 1);

function skip(cursor: Cursor, depth: number): void {
  const { text } = cursor;
  while (cursor.at < text.length) {
    const code = text.charCodeAt(cursor.at);
    if (code === 0x2c || isSpace(code)) cursor.at++;
    else if (code === 0x3b || (code === 0x23 && isSpace(cursor.code(cursor.at + 1)))) cursor.skipPast("\n");
    else if (code === 0x23 && cursor.code(cursor.at + 1) === 0x5f) {
      cursor.at += 2;
      value(cursor, depth + 1);
    } else return;
  }
  if (!cursor.final) throw CUT;
}

function value(cursor: Cursor, depth: number): unknown {
  cursor.checkDepth(depth);
  skip(cursor, depth);
  switch (cursor.code()) {
    case 0x3a: // :
      cursor.at++;
      return cursor.token(ENDS) || cursor.failToken(":");
    case 0x22: // "
      return string(cursor);
    case 0x5b: // [
      return items(cursor, 0x5d, depth);
    case 0x28: // (
      return items(cursor, 0x29, depth);
    case 0x7b: // {
      return depth === 0 ? record(cursor) : map(cursor, depth, "");
    case 0x23: // #
      return dispatch(cursor, depth);
    case 0x5c: // \
      return character(cursor);
    case 0x5e: // ^ and metadata, which is no part of the value
      cursor.at++;
      value(cursor, depth + 1);
      return value(cursor, depth + 1);
    default:
      return cursor.digits(ENDS) ?? atom(cursor);
  }
}

function atom(cursor: Cursor): unknown {
  const token = cursor.token(ENDS);
  if (INTEGER.test(token)) return wholeNumber(token, cursor);
  if (CONSTANTS.has(token)) return CONSTANTS.get(token);
  const integer = OTHER_INTEGER.exec(token);
  if (integer) return wholeNumber(integer[1] ?? integer[2]!, cursor);
  if (DECIMAL.test(token)) return Number.parseFloat(token);
  const ratio = RATIO.exec(token);
  if (ratio) return Number(ratio[1]) / Number(ratio[2]);
  return SYMBOL.test(token) ? token : cursor.failToken(token);
}

function string(cursor: Cursor): string {
  const from = cursor.at;
  const raw = cursor.quoted();
  if (!raw.includes("\\")) return raw;
  return raw.replace(/\\(u[\da-fA-F]{4}|[^])/g, (whole, name: string, at: number) =>
    name.length > 1 ? codeUnit(name) : (ESCAPES[name] ?? cursor.fail(`unknown escape ${whole}`, from + at)),
  );
}

const codeUnit = (name: string): string => String.fromCharCode(Number.parseInt(name.slice(1), 16));

function character(cursor: Cursor): string {
  const first = String.fromCharCode(cursor.code(cursor.at + 1));
  cursor.at += 2;
  const name = first + cursor.token(ENDS);
  if (name.length === 1) return name;
  return CHARACTERS.get(name) ?? (/^u[\da-fA-F]{4}$/.test(name) ? codeUnit(name) : cursor.failToken(`\\${name}`));
}

/** Moves past `closer` if it is next. */
function closes(cursor: Cursor, closer: number, depth: number): boolean {
  skip(cursor, depth);
  if (cursor.code() !== closer) return false;
  cursor.at++;
  return true;
}

function items(cursor: Cursor, closer: number, depth: number): unknown[] {
  const all: unknown[] = [];
  for (cursor.at++; !closes(cursor, closer, depth);) all.push(value(cursor, depth + 1));
  // A list that has grown keeps spare room, and a history holds millions of them.
  return all.slice();
}

/** A map at the top of a file, whose keys name an operation's fields. */
function record(cursor: Cursor): object {
  const fields: Record<string, unknown> = {};
  for (cursor.at++; !closes(cursor, 0x7d, 0);) {
    const from = cursor.at;
    const key = value(cursor, 1);
    if (typeof key !== "string") cursor.fail("expected a key, such as :type", from);
    if (Object.hasOwn(fields, key)) cursor.fail(`the key :${key} is there twice`, from);
    if (closes(cursor, 0x7d, 0)) cursor.fail(`the key :${key} has no value`, from);
    setField(fields, key, value(cursor, 1));
  }
  return fields;
}

/** An object, or a `Map` where an object would lose a key: one that is a collection, or both `1` and `"1"`. */
function map(cursor: Cursor, depth: number, namespace: string): object {
  const object: Record<string, unknown> = {};
  const pairs: unknown[] = [];
  let plain = true;
  for (cursor.at++; !closes(cursor, 0x7d, depth);) {
    const from = cursor.at;
    const qualify = namespace !== "" && cursor.code() === 0x3a;
    let key = value(cursor, depth + 1);
    if (qualify && !String(key).includes("/")) key = `${namespace}/${String(key)}`;
    if (closes(cursor, 0x7d, depth)) cursor.fail("a key in a map has no value", from);
    const item = value(cursor, depth + 1);
    pairs.push(key, item);
    const name = typeof key === "object" ? undefined : String(key);
    if (name !== undefined && !Object.hasOwn(object, name)) setField(object, name, item);
    else plain = false;
  }
  if (plain) return object;
  const entries = new Map<unknown, unknown>();
  for (let at = 0; at < pairs.length; at += 2) entries.set(pairs[at], pairs[at + 1]);
  return entries.size * 2 === pairs.length ? entries : cursor.fail("a map has one key twice", cursor.at - 1);
}

function dispatch(cursor: Cursor, depth: number): unknown {
  const next = cursor.code(++cursor.at);
  if (next === 0x7b) return new Set(items(cursor, 0x7d, depth + 1));
  if (next === 0x22) return cursor.quoted();
  if (next === 0x3c) return unreadable(cursor);
  const tag = cursor.token(ENDS);
  if (SYMBOLIC.has(tag)) return SYMBOLIC.get(tag);
  if (tag.startsWith("'")) return tag.slice(1);
  if (!/^:?\p{L}/u.test(tag)) cursor.failToken(`#${tag}`);
  skip(cursor, depth + 1);
  const isMap = cursor.code() === 0x7b;
  if (!isMap && (depth === 0 || tag.startsWith(":"))) cursor.fail(`expected a map after #${tag}`);
  if (tag.startsWith(":")) return map(cursor, depth, tag.slice(1));
  return depth === 0 ? record(cursor) : value(cursor, depth + 1);
}

/** `#<SocketException java.net.SocketException: reset>`, as Clojure printed objects before 1.7. */
function unreadable(cursor: Cursor): string {
  const from = cursor.at + 1;
  for (let open = 0; ;) {
    const code = cursor.code(cursor.at++);
    if (code === 0x0a) cursor.fail("#< is not closed on its line", from);
    if (code === 0x3c) open++;
    if (code === 0x3e && --open === 0) return cursor.slice(from, cursor.at - 1);
  }
}
