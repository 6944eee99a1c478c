/** Names a race by what its tasks read and wrote. Accesses may be guesses, so a name is advice and never evidence. */
import type { Event, Run } from "#evidence";
import { briefText } from "../value/text.js";
import { meet, onlyReads, touched, touchTheSame, written } from "./access.js";
import { isOperation } from "./label.js";
import { rowsOf, statementOf } from "./sql.js";
import { placeOf } from "./steps.js";

export const REPAIRS = {
  "lost update": "one atomic update, a write that checks the version it read, or a lock from the read to the write.",
  "check then act":
    "let the write make the check (a unique constraint, a conditional write), or lock from check to write.",
  "stale read": "check the value's version where it is used or stored, or keep the writer out until then.",
  "write skew": "retry a serializable transaction, or have both lock one row first (SELECT … FOR UPDATE).",
};

export interface Pattern {
  name: keyof typeof REPAIRS;
  /** The write that the reader went on to make. */
  act?: Event;
}

const COMPARED_LENGTH = 2000;

/** The pattern of a race in which `read` came before `write`, if the one reads what the other writes. */
export function patternOf({ events }: Run, read: Event, write: Event): Pattern | undefined {
  if (!onlyReads(read) || !meet(touched(read), written(write))) return undefined;
  const inOrder = events.filter((event) => event !== write).sort((a, b) => placeOf(a) - placeOf(b));
  const acts = inOrder.filter(
    (event) => event.actor === read.actor && placeOf(event) > placeOf(read) && written(event).length > 0,
  );
  const checks = inOrder.filter(
    (event) => event.actor === write.actor && event !== read && placeOf(event) < placeOf(write) && onlyReads(event),
  );

  const rewrite = acts.find((act) => meet(written(act), touched(read)));
  if (rewrite) {
    const bothChecked = checks.some((check) => touchTheSame(check, read));
    if (bothChecked && sumsRows(read) && addsOrRemoves(rewrite)) return { name: "write skew", act: rewrite };
    if (foundNothing(read) || addsOrRemoves(rewrite)) return { name: "check then act", act: rewrite };
    const bothRead = bothChecked && !addsOrRemoves(write);
    if (bothRead && changeDifferentRows(rewrite, write)) return { name: "write skew", act: rewrite };
    return { name: bothRead ? "lost update" : "check then act", act: rewrite };
  }
  const crossing = acts.find((act) => checks.some((check) => meet(written(act), touched(check))));
  if (crossing && !stores(crossing, read)) return { name: "write skew", act: crossing };
  const copy = acts.find((act) => stores(act, read));
  if (copy) return { name: "stale read", act: copy };
  // A controlled call with no key is guessed to touch its whole control, which says too little by itself.
  if (acts.length === 0) return touched(read).some((each) => /[:/\\]/.test(each)) ? { name: "stale read" } : undefined;
  return { name: "check then act", act: acts.find((act) => placeOf(act) > placeOf(write)) ?? acts[0] };
}

/** The plain values in what a read returned. */
function valuesOf(read: Event): unknown[] {
  const output = isOperation(read) ? read.output : undefined;
  const rows = rowsOf(output)?.rows ?? [output].flat();
  return rows.flatMap((row) => (typeof row === "object" && row !== null ? Object.values(row) : row));
}

/** A file's contents are not recorded, so only an error says that there was none. */
const foundNothing = (read: Event): boolean =>
  read.kind === "call" && read.io && read.name.startsWith("fs.")
    ? read.outcome !== "ok"
    : valuesOf(read).every((value) => value === undefined || value === null || value === false);

/** No constraint on one row can guard a sum over many. */
const sumsRows = (read: Event): boolean => /\bsum\s*\(/i.test(statementOf(read)?.text ?? "");

const addsOrRemoves = (write: Event): boolean =>
  /^\s*(?:insert|delete)\b/i.test(statementOf(write)?.text ?? "") ||
  /\.(?:insert|create|add|delete|del|remove|unlink|rm|mkdir)(?![a-z])/.test(write.name);

/** Whether a write passes on a value that the read returned, as when a cache is filled. */
function stores(write: Event, read: Event): boolean {
  const given = isOperation(write) ? briefText(write.input, COMPARED_LENGTH) : "";
  const words = new Set(given.match(/[\p{L}\d.-]+/gu));
  const values = valuesOf(read).filter((value) => typeof value === "string" || typeof value === "number");
  return values.some((value) => words.has(String(value)));
}

/** A statement's resource is its table, so only its condition tells one row from another. */
function changeDifferentRows(...writes: [Event, Event]): boolean {
  const [a, b] = writes.map((write) => {
    const { text = "", parameters } = statementOf(write) ?? {};
    const values = Array.isArray(parameters) ? parameters : [];
    const condition = /\bwhere\b.*/is.exec(text)?.[0];
    return condition?.replace(/\$(\d+)/g, (_, nth: string) => briefText(values[Number(nth) - 1], COMPARED_LENGTH));
  });
  return a !== undefined && b !== undefined && a !== b;
}
