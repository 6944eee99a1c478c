/** SQL statements and their results, in few words. */
import type { Event } from "#evidence";
import { counted } from "../html/page/numbers.js";
import { clip, oneLine } from "../printable.js";
import { briefText } from "../value/text.js";

export interface Statement {
  text: string;
  parameters: unknown;
}

const QUERY_NAME = /(?:query|execute|exec)$/i;
const KEYWORD =
  /^\(?(?:select|insert|update|delete|merge|with|begin|start|commit|rollback|savepoint|release|set|lock|create|alter|drop|truncate|call)\b/i;
/** What no ordinary sentence looks like, so that it is SQL whatever the call is named. */
const CLAUSES = /^(?:select .* from |insert into |update \S+ set |delete from )/i;
/** Of a longer statement, a label reads only this much at each end. */
const READ_LENGTH = 20_000;

/** The statement that a call sends. */
export function statementOf(event: Event): Statement | undefined {
  if (event.kind !== "call" || !Array.isArray(event.input)) return undefined;
  const [first, second] = event.input;
  const { text, sql, values } = (first ?? {}) as Record<string, unknown>;
  const given = typeof first === "string" ? first : (text ?? sql);
  if (typeof given !== "string") return undefined;
  const start = flattened(given.slice(0, READ_LENGTH));
  const isSql = QUERY_NAME.test(event.name) ? KEYWORD.test(start) : CLAUSES.test(start);
  return isSql ? { text: given, parameters: second ?? (typeof first === "string" ? undefined : values) } : undefined;
}

/** On one line, with no comments: one that ran to the end of its line would seem to hide the rest. */
const flattened = (text: string): string =>
  text.replace(/('[^']*')|(?:\s|--.*|\/\*[^*]*\*\/)+/g, (_, literal?: string) => literal ?? " ").trim();

/** What a statement can lose, in turn, and still be told from its neighbours. An ORM's all begin alike. */
const ABRIDGEMENTS: ((text: string) => string)[] = [
  (text) => text.replace(/('[^']*')|["`](\w+)["`]/g, "$1$2").replace(/\b(\w+) as \1\b/gi, "$1"),
  (text) =>
    text.replace(/^(select (?:distinct )?)[^,]*,.*?( from )/i, "$1…$2").replace(/( returning )[^,]*,.*/i, "$1…"),
  (text) => (/\bjoin\b/i.test(text) ? text : text.replace(/('[^']*')|\b[a-z_]\w*\.(?=[a-z_])/gi, "$1")),
];

/** `SELECT … FROM users WHERE id = $1 [7]`. One that is still too long keeps both its ends. */
export function statementLabel(name: string, { text, parameters }: Statement, room: number): string {
  const ends = text.length > 2 * READ_LENGTH ? `${text.slice(0, READ_LENGTH)}…${text.slice(-READ_LENGTH)}` : text;
  let brief = flattened(ends).replace(/ ?;$/, "");
  for (const abridge of ABRIDGEMENTS) if (brief.length > room) brief = abridge(brief);
  if (brief.length > room) brief = clip(brief, Math.ceil(room / 2)) + brief.slice(-Math.floor(room / 2));
  const hasValues = parameters !== undefined && !(Array.isArray(parameters) && parameters.length === 0);
  const values = hasValues ? ` ${briefText(parameters, room / 2)}` : "";
  return `${QUERY_NAME.test(name) ? "" : `${name}: `}${oneLine(brief)}${values}`;
}

/** The rows of a statement's result, if it has the shape that drivers give it. */
export function rowsOf(output: unknown): { rows: unknown[]; count: number | undefined } | undefined {
  const { rows, rowCount } = (output ?? {}) as Record<string, unknown>;
  if (!Array.isArray(rows)) return undefined;
  return { rows, count: typeof rowCount === "number" ? rowCount : rows.length || undefined };
}

/** `{ stock: 5 }`, `2 rows: […]`, or how many rows changed. */
export function resultLabel(output: unknown, room: number): string | undefined {
  const result = rowsOf(output);
  if (!result) return undefined;
  const { rows, count } = result;
  if (rows.length === 0) return count === undefined ? "ok" : counted(count, "row");
  return rows.length === 1 ? briefText(rows[0], room) : `${counted(rows.length, "row")}: ${briefText(rows, room)}`;
}
