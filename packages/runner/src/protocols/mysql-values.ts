/** The parameters, rows and errors in MySQL's packets. */
import { Fields } from "./framer.js";
import { type Result, textOrBytes } from "./protocol.js";
import { namedRow } from "./sql.js";

export interface Column {
  name: string;
  /** With `UNSIGNED` added, as a parameter's type has it. */
  type: number;
}

export interface ResultSet {
  columns: Column[];
  rows: Buffer[];
}

export interface Done {
  affectedRows: number;
  insertId: number;
}

export interface Failure {
  errno: number;
  sqlState: string;
  message: string;
}

const UNSIGNED = 0x80_00;
const UNSIGNED_COLUMN = 32;
const NULL = 0xfb;
/** The sizes of `TINY`, `SHORT`, `LONG`, `LONGLONG`, `INT24` and `YEAR`. */
const INTEGERS: Record<number, number> = { 1: 1, 2: 2, 3: 4, 8: 8, 9: 4, 13: 2 };
const [FLOAT, DOUBLE, NOTHING, TIME] = [4, 5, 6, 11];
/** `TIMESTAMP`, `DATE` and `DATETIME`. */
const DATES = [7, 10, 12];
/** The server shut down or ended the connection, or a commit failed: perhaps after it had its effect. */
const DOUBTFUL = [1053, 1180, 1927, 3169, 4031];

const exact = (value: bigint): number | bigint => (Number.isSafeInteger(Number(value)) ? Number(value) : value);

export function encodedNumber(fields: Fields): number {
  const first = fields.uintLE(1);
  if (first < 0xfc) return first;
  return first === 0xfe ? Number(fields.bytes(8).readBigUInt64LE()) : fields.uintLE(first - 0xfa);
}

const encodedBytes = (fields: Fields): Buffer => fields.bytes(encodedNumber(fields));

export function columnOf(body: Buffer): Column {
  const fields = new Fields(body);
  const name = fields.list(6, () => encodedBytes(fields))[4]!.toString();
  const facts = fields.bytes(10);
  return { name, type: facts[7]! + (facts[8]! & UNSIGNED_COLUMN ? UNSIGNED : 0) };
}

export function doneOf(body: Buffer): Done & { status: number } {
  const fields = new Fields(body.subarray(1));
  return { affectedRows: encodedNumber(fields), insertId: encodedNumber(fields), status: fields.uintLE(2) };
}

export function failureOf(body: Buffer): Failure {
  const [, sqlState = "", message = ""] = /^(?:#(.{5}))?([^]*)/.exec(body.subarray(3).toString())!;
  return { errno: body.readUInt16LE(1), sqlState, message };
}

/** As the text protocol writes it. The fields that are zero at its end are not sent. */
function timeOf(sent: Buffer, isDate: boolean): string {
  const bytes = Buffer.concat([sent], 12);
  const pad = (value: number | undefined, width = 2): string => String(value).padStart(width, "0");
  const fraction = bytes.readUInt32LE(isDate ? 7 : 8);
  const end = fraction ? `.${pad(fraction, 6)}` : "";
  if (!isDate) {
    return `${bytes[0] ? "-" : ""}${pad(bytes.readUInt32LE(1) * 24 + bytes[5]!)}:${pad(bytes[6])}:${pad(bytes[7])}${end}`;
  }
  const day = `${pad(bytes.readUInt16LE(), 4)}-${pad(bytes[2])}-${pad(bytes[3])}`;
  return `${day} ${pad(bytes[4])}:${pad(bytes[5])}:${pad(bytes[6])}${end}`;
}

function binaryValue(fields: Fields, fullType: number): unknown {
  const [type, isUnsigned] = [fullType & 0xff, fullType >= UNSIGNED];
  const size = INTEGERS[type];
  if (size === 8) return exact(isUnsigned ? fields.bytes(8).readBigUInt64LE() : fields.bytes(8).readBigInt64LE());
  if (size) return isUnsigned ? fields.uintLE(size) : fields.bytes(size).readIntLE(0, size);
  if (type === FLOAT) return fields.bytes(4).readFloatLE();
  if (type === DOUBLE) return fields.bytes(8).readDoubleLE();
  if (type === NOTHING) return null;
  const bytes = encodedBytes(fields);
  return type === TIME || DATES.includes(type) ? timeOf(bytes, type !== TIME) : textOrBytes(bytes);
}

const isSet = (bits: Buffer, at: number): boolean => (bits[at >> 3]! & (1 << (at & 7))) !== 0;

/** It keeps the types in `earlier`, which also has the values that were sent ahead in parts. */
export function parametersOf(
  fields: Fields,
  count: number,
  areNamed: boolean,
  earlier: { types: number[]; long: ReadonlyMap<number, Buffer[]> },
): unknown[] {
  if (count === 0) return [];
  const nulls = fields.bytes(Math.ceil(count / 8));
  if (fields.uintLE(1) === 1) {
    earlier.types = fields.list(count, () => {
      const type = fields.uintLE(2);
      if (areNamed) encodedBytes(fields);
      return type;
    });
  }
  return earlier.types.map((type, at) => {
    const parts = earlier.long.get(at);
    if (parts) return textOrBytes(Buffer.concat(parts));
    return isSet(nulls, at) ? null : binaryValue(fields, type);
  });
}

export function textRow(body: Buffer, columns: readonly Column[]): unknown[] {
  const fields = new Fields(body);
  return columns.map(({ type }) => {
    if (body[body.length - fields.left] === NULL) return fields.bytes(1) && null;
    const bytes = encodedBytes(fields);
    if (INTEGERS[type & 0xff]) return exact(BigInt(bytes.toString()));
    return [FLOAT, DOUBLE].includes(type & 0xff) ? Number(bytes) : textOrBytes(bytes);
  });
}

function binaryRow(body: Buffer, columns: readonly Column[]): unknown[] {
  const fields = new Fields(body.subarray(1));
  // The first two bits are not used.
  const nulls = fields.bytes(Math.ceil((columns.length + 2) / 8));
  return columns.map(({ type }, at) => (isSet(nulls, at + 2) ? null : binaryValue(fields, type)));
}

export function resultOf(results: (Done | ResultSet | Failure)[], isBinary: boolean, mayCommitPart: boolean): Result {
  const error = results.at(-1);
  if (error && "errno" in error) {
    if (DOUBTFUL.includes(error.errno) || error.sqlState.startsWith("08")) return { outcome: "unknown", error };
    return { outcome: results.length > 1 || mayCommitPart ? "error" : "refused", error };
  }
  const outputs = results.map((result) => {
    if (!("rows" in result)) return result;
    const names = result.columns.map(({ name }) => name);
    const rows = result.rows.map((row) => namedRow(names, (isBinary ? binaryRow : textRow)(row, result.columns)));
    return { rowCount: rows.length, rows };
  });
  return { outcome: "ok", output: outputs.length > 1 ? outputs : outputs[0] };
}
