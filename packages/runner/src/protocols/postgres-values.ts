/** The parameters, rows and errors in PostgreSQL's messages. Error codes are from appendix A of its manual. */
import { Fields } from "./framer.js";
import { type Result, textOrBytes } from "./protocol.js";
import { namedRow } from "./sql.js";

export interface Frame {
  type: string;
  body: Buffer;
}

export interface Column {
  name: string;
  type: number;
  isBinary: boolean;
}

const BOOLEAN = 16;
/** `int2`, `int4`, `oid`, `float4` and `float8`: the types whose every value is a JavaScript number. */
const NUMBERS = [21, 23, 26, 700, 701];
const JSONS = [114, 3802];
/** The connection or the server failed, perhaps after a commit. */
const DOUBTFUL_STATE = /^(?:08|57P|58|XX|40003)/;
/** An error's detail and hint are left out: they may name process ids. */
const ERROR_FIELDS: Record<string, string> = { V: "severity", C: "code", M: "message", t: "table", n: "constraint" };

const count = (fields: Fields): number => fields.bytes(2).readUInt16BE();

function values(fields: Fields): (Buffer | null)[] {
  return fields.list(count(fields), () => {
    const length = fields.intBE(4);
    return length < 0 ? null : fields.bytes(length);
  });
}

export const rowOf = (body: Buffer): (Buffer | null)[] => values(new Fields(body));

/** From a `Bind`, after its names. */
export function parametersOf(bind: Buffer): unknown[] {
  const fields = new Fields(bind);
  const formats = fields.list(count(fields), () => count(fields));
  return values(fields).map(
    (value, at) => value && ((formats[at] ?? formats[0]) ? Buffer.from(value) : textOrBytes(value)),
  );
}

export function columnsOf(body: Buffer): Column[] {
  const fields = new Fields(body);
  return fields.list(count(fields), () => {
    const [name, facts] = [fields.text(), fields.bytes(18)];
    return { name, type: facts.readUInt32BE(6), isBinary: facts.readInt16BE(16) === 1 };
  });
}

function valueOf(bytes: Buffer | null, column: Column | undefined): unknown {
  if (!bytes || column?.isBinary) return bytes && Buffer.from(bytes);
  const [value, type = 0] = [textOrBytes(bytes), column?.type];
  if (type === BOOLEAN && (value === "t" || value === "f")) return value === "t";
  if (typeof value !== "string") return value;
  if (NUMBERS.includes(type)) return Number(value);
  // As an object, its fields can be told from the secrets beside them.
  return JSONS.includes(type) && /^[[{]/.test(value) && !/\d{16}/.test(value) ? JSON.parse(value) : value;
}

function errorOf(body: Buffer): Record<string, string> {
  const entries = body
    .toString()
    .split("\0")
    .map((field) => [ERROR_FIELDS[field[0] ?? ""], field.slice(1)]);
  return Object.fromEntries(entries.filter(([name]) => name));
}

/** `known` has the columns of each statement that was executed, for those that were described earlier. */
export function resultOf(frames: readonly Frame[], known: readonly Column[][], mayCommitPart: boolean): Result {
  const results: object[] = [];
  let columns = known[0] ?? [];
  let rows: unknown[] = [];
  for (const { type, body } of frames) {
    if (type === "T") columns = columnsOf(body);
    if (type === "d") rows.push(textOrBytes(body));
    if (type === "D") {
      const row = rowOf(body).map((value, at) => valueOf(value, columns[at]));
      rows.push(
        namedRow(
          columns.map(({ name }) => name),
          row,
        ),
      );
    }
    if (type === "C" || type === "s") {
      const tag = type === "C" ? new Fields(body).text() : `FETCH ${rows.length}`;
      const rowCount = /\d+$/.exec(tag);
      results.push({ command: tag.replace(/[ \d]+$/, ""), rowCount: rowCount && Number(rowCount[0]), rows });
      [columns, rows] = [known[results.length] ?? [], []];
    }
    if (type === "E") {
      const error = errorOf(body);
      if (DOUBTFUL_STATE.test(error["code"] ?? "") || error["severity"] === "FATAL")
        return { outcome: "unknown", error };
      return { outcome: results.length > 0 || mayCommitPart ? "error" : "refused", error };
    }
  }
  return { outcome: "ok", output: results.length > 1 ? results : results[0] };
}
