import type { Source } from "../source/source.js";
import { Cursor, CUT, Malformed, type Notation } from "./cursor.js";

const CLOSERS: Record<string, string> = { "[": "]", "(": ")" };
/** A line that starts a record. In a record that does not close, it shows that the damage is not at the file's end. */
const NEXT_RECORD = /\n ?(?:#[\w.]+ ?)?\{/;
const LEADING = /^(?:\s+|(?:;|\/\/|#\s).*|\/\*[^]*?\*\/|[[(,])/;

/** The head of a file from its first record on: past white space, comments and the bracket of a list. */
export function firstRecordOf(head: string): string {
  let rest = head;
  for (let found = LEADING.exec(rest); found; found = LEADING.exec(rest)) rest = rest.slice(found[0].length);
  return rest;
}

/** Turns the cursor's own error into one that names the file and line. */
export function located(source: Source, cursor: Cursor, error: unknown): unknown {
  if (!(error instanceof Malformed)) return error;
  cursor.at = error.at;
  return source.bad(cursor.line, error.message);
}

/**
 * Hands over each record of a file that has them one after another, or in one list.
 * Returns the line at which the file is cut short, if it is.
 */
export function readRecords(
  source: Source,
  notation: Notation,
  take: (record: unknown, line: number) => void,
): number | undefined {
  const cursor = new Cursor("", source);
  let closer: string | undefined;
  let line = 1;
  try {
    while (cursor.attempt(notation.skip) !== CUT) {
      const next = cursor.text[cursor.at];
      if (next === undefined) return closer ? line : undefined;
      line = cursor.line;
      if (next === "," || next === closer || (!closer && next in CLOSERS)) {
        if (next !== ",") closer = closer ? undefined : CLOSERS[next];
        cursor.at++;
        continue;
      }
      const record = readRecord(cursor, notation);
      if (record === CUT) return line;
      take(record, line);
    }
    return cursor.line;
  } catch (error) {
    throw located(source, cursor, error);
  }
}

/** A record that runs on into the next is blamed on its own line, not on the one where the parser gave up. */
function readRecord(cursor: Cursor, notation: Notation): unknown {
  const checkEnded = (to: number): void => {
    if (NEXT_RECORD.test(cursor.text.slice(cursor.at, to))) cursor.fail("this record does not end before the next");
  };
  let record: unknown;
  try {
    record = cursor.attempt(notation.record);
  } catch (error) {
    if (error instanceof Malformed) checkEnded(lineEnd(cursor, error.at));
    throw error;
  }
  if (record === CUT) checkEnded(Infinity);
  return record;
}

function lineEnd({ text }: Cursor, at: number): number {
  const end = text.indexOf("\n", at);
  return end < 0 ? text.length : end;
}
