import { setField } from "#evidence";
import type { Source } from "../source/source.js";
import { nanosecondsOf } from "../timing.js";

/** One line of a Jepsen history: an invocation, a completion, or a move of the nemesis. */
export interface Entry {
  line: number;
  type: "invoke" | "ok" | "fail" | "info";
  process: string | undefined;
  f: string;
  key: unknown;
  value: unknown;
  error: unknown;
  /** As it was written, or in nanoseconds if that was as a date. */
  time: number | bigint | undefined;
  isDate: boolean;
  index: unknown;
  /** The fields that are not Jepsen's own, such as `node`. */
  rest: Record<string, unknown> | undefined;
}

/** The operations whose completion repeats the value that they were invoked with. */
export const UPDATES: ReadonlySet<string> = new Set(["write", "cas", "put", "append", "add", "enqueue"]);
/** The operations that are invoked with no value. */
export const QUERIES: ReadonlySet<string> = new Set(["read", "get", "dequeue", "drain", "acquire", "release"]);

const NUMBER = /^\d{1,30}$/;
const TYPES = new Set(["invoke", "ok", "fail", "info"]);
const FIELDS = new Set(["type", "process", "f", "key", "value", "error", "time", "index"]);

const withoutColon = (word: string): string => (word.startsWith(":") ? word.slice(1) : word);
const plain = (word: string): string => withoutColon(word.trim()).toLowerCase();
const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** Checks a record of any notation. Jepsen's own words may be in any case, and may keep their colons in JSON. */
export function entryOf(record: unknown, line: number, source: Source): Entry {
  if (!isRecord(record)) throw source.bad(line, "expected an operation: a map with a type, a process and an f");
  let rest: Entry["rest"];
  for (const name in record) {
    if (FIELDS.has(name)) continue;
    const field = plain(name);
    if (!FIELDS.has(field)) setField((rest ??= {}), name, record[name]);
    else if (field in record) throw source.bad(line, `the operation has its ${field} twice`);
    else record[field] = record[name];
  }
  const { key, value = null, error, index } = record;

  const written = record["type"];
  const type = typeof written === "string" && !TYPES.has(written) ? plain(written) : written;
  if (!TYPES.has(type as string)) {
    const found = typeof written === "string" ? `the type "${written}"` : "no type";
    throw source.bad(line, `the operation has ${found}: expected invoke, ok, fail or info`);
  }
  const process = processOf(record["process"] ?? undefined, line, source);
  const f = functionOf(record["f"], value) ?? (isNemesis(process) ? "nemesis" : undefined);
  if (f === undefined) throw source.bad(line, "the operation has no f to say what it does");
  const time = timeOf(record["time"] ?? undefined, line, source);
  const isDate = typeof record["time"] === "string" && !NUMBER.test(record["time"]);
  return {
    line,
    type: type as Entry["type"],
    process,
    f,
    key: key ?? undefined,
    value,
    error,
    time,
    isDate,
    index,
    rest,
  };
}

export const isNemesis = (process: string | undefined): boolean => process?.startsWith("nemesis") === true;

function processOf(process: unknown, line: number, source: Source): string | undefined {
  if (process === undefined) return undefined;
  if (typeof process === "number" || typeof process === "bigint") return String(process);
  if (typeof process !== "string") throw source.bad(line, "the process is neither a number nor a name");
  return isNemesis(plain(process)) ? plain(process) : process;
}

/** Elle's histories leave out the `f` of a transaction. */
function functionOf(f: unknown, value: unknown): string | undefined {
  if (typeof f !== "string")
    return (f ?? null) === null && Array.isArray(value) && value.every(Array.isArray) ? "txn" : undefined;
  if (UPDATES.has(f) || QUERIES.has(f)) return f;
  return UPDATES.has(plain(f)) || QUERIES.has(plain(f)) ? plain(f) : withoutColon(f);
}

function timeOf(time: unknown, line: number, source: Source): Entry["time"] {
  // Jepsen's own mark for an operation with no time is -1.
  if (time === undefined || time === -1) return undefined;
  if (typeof time === "bigint" || (typeof time === "number" && Number.isFinite(time))) return time;
  const parsed = typeof time !== "string" ? undefined : NUMBER.test(time) ? BigInt(time) : nanosecondsOf(time);
  if (parsed === undefined) throw source.bad(line, "the time is neither a number nor an ISO 8601 date and time");
  return parsed;
}
