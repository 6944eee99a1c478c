/** Names a race by what its tasks read and wrote. Accesses may be guesses, so a name is advice and never evidence. */
import type { Event, Run } from "#evidence";
import { briefText } from "../value/text.js";
import { meet, onlyReads, touched, touchTheSame, written } from "./access.js";
import { following, preceding } from "./branches.js";
import { systemCallOf } from "./files.js";
import { isOperation } from "./label.js";
import { rowsOf, statementOf } from "./sql.js";
import { placeOf } from "./steps.js";

export const REPAIRS = {
  "lost update": "one atomic update, a write that checks the version it read, or a lock from the read to the write.",
  "check then act":
    "let the write make the check (a unique constraint, a conditional write), or lock from check to write.",
  "stale read": "check the value's version where it is used or stored, or keep the writer out until then.",
  "torn read": "write to a temporary file, and rename it into place.",
  "write skew": "retry a serializable transaction, or have both lock one row first (SELECT … FOR UPDATE).",
};

export interface Pattern {
  name: keyof typeof REPAIRS;
  /** What the reader went on to do. */
  act?: Event;
}

const COMPARED_LENGTH = 2000;

/** The same read in the passing run. */
export interface Swapped {
  run: Run;
  read: Event;
}

/** The pattern of a race in which `read` came before `write`, if the one reads what the other writes. */
export function patternOf(run: Run, read: Event, write: Event, swapped?: Swapped): Pattern | undefined {
  if (!onlyReads(read) || !meet(touched(read), written(write))) return undefined;
  const isOneTask = read.actor === write.actor;
  const next = following(run, read, isOneTask).filter((event) => event !== write);
  const earlier = preceding(run, write, isOneTask ? read : undefined);
  if (earlier.some((event) => beginsWriting(event, write) && placeOf(event) < placeOf(read)))
    return { name: "torn read" };
  const acts = next.filter((event) => written(event).length > 0);
  const checks = earlier.filter(onlyReads);
  const bothChecked = checks.some((check) => touchTheSame(check, read));
  // What follows a branch may be the code that waited for both, such as a test's clean-up.
  if (isOneTask && !bothChecked) return undefined;

  const rewrite = acts.find((act) => meet(written(act), touched(read)));
  if (rewrite) {
    if (bothChecked && sumsRows(read) && addsOrRemoves(rewrite)) return { name: "write skew", act: rewrite };
    const bothReplace = bothChecked && !addsOrRemoves(rewrite) && !addsOrRemoves(write);
    if (bothReplace && !foundNothing(read) && changeDifferentRows(rewrite, write))
      return { name: "write skew", act: rewrite };
    // A write that the right order does away with rested on a check, unless its value was worked out from the read.
    const isMadeAnyway = swapped
      ? following(swapped.run, swapped.read, isOneTask).some((event) => isSameSite(event, rewrite))
      : !foundNothing(read);
    const isLost =
      bothReplace && !onlyLooks(read) && !adjusts(rewrite) && (isMadeAnyway || computesFrom(rewrite, read));
    return { name: isLost ? "lost update" : "check then act", act: rewrite };
  }
  const crossing = acts.find((act) => checks.some((check) => meet(written(act), touched(check))));
  if (crossing && !stores(crossing, read)) return { name: "write skew", act: crossing };
  const copy = acts.find((act) => stores(act, read));
  if (copy) return { name: "stale read", act: copy };
  const isLate = (event: Event): boolean => placeOf(event) > placeOf(write);
  if (acts.length > 0) return { name: "check then act", act: acts.find(isLate) ?? acts[0] };
  const use = next.find((event) => isLate(event) && touchTheSame(event, read));
  if (use) return onlyLooks(read) ? { name: "check then act", act: use } : undefined;
  // A controlled call with no key is guessed to touch its whole control, which says too little by itself.
  return touched(read).some((each) => /[:/\\]/.test(each)) ? { name: "stale read" } : undefined;
}

const isSameSite = (a: Event, b: Event): boolean => a.name === b.name && a.source === b.source && written(a).length > 0;

/** Whether `write` fills a file that `event` emptied. */
const beginsWriting = (event: Event, write: Event): boolean =>
  systemCallOf(event) === "open" && systemCallOf(write) === "write" && meet(written(event), written(write));

/** It asks whether a thing is there, or how many there are, and so gives nothing to write back. */
const onlyLooks = (read: Event): boolean =>
  /\.(?:l?stat|access|h?exists|has|sismember|[sz]card|[hlx]len|count\w*)$/.test(read.name) ||
  /^\s*select\s+(?:count|exists)\b/i.test(statementOf(read)?.text ?? "");

/** `n = n - 1` starts from what is there, and so loses nothing. */
const adjusts = (write: Event): boolean =>
  /\b(\w+)["`]?\s*=\s*(?:\S+\.)?["`]?\1["`]?\s*[-+|]/.test(statementOf(write)?.text ?? "") ||
  /\.(?:[hz]?(?:incr|decr)\w*|append\w*|[lr]?push|[lrs]?pop)$/.test(write.name);

const wordsIn = (event: Event): string[] =>
  (isOperation(event) ? briefText(event.input, COMPARED_LENGTH) : "").replace(/\$\d+/g, "").match(/[\p{L}\d.-]+/gu) ??
  [];

/** Whether the read gave a number, and the write has a new one. */
function computesFrom(write: Event, read: Event): boolean {
  const isNumber = (text: string): boolean => /^-?[\d.]+$/.test(text);
  const values = valuesOf(read).flatMap((value) => (typeof value === "object" ? [] : String(value)));
  const known = new Set([...values, ...wordsIn(read)]);
  return values.some(isNumber) && wordsIn(write).some((word) => isNumber(word) && !known.has(word));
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
  /\.(?:insert|create|[sz]?add|delete|h?del|remove|[sz]rem|unlink|rm|rmdir|mkdir)(?![a-z])/.test(write.name);

/** Whether a write passes on a value that the read returned, as when a cache is filled. */
function stores(write: Event, read: Event): boolean {
  const words = new Set(wordsIn(write));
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
