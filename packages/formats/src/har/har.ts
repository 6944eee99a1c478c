/** HAR 1.2 (w3c.github.io/web-performance/specs/HAR/Overview.html), read one entry at a time. */
import { type Event, runOf } from "#evidence";
import { type Format, gapAt } from "../format.js";
import type { Source } from "../source/source.js";
import { Cursor, CUT } from "../syntax/cursor.js";
import { json, key, more, take } from "../syntax/json.js";
import { firstRecordOf, located } from "../syntax/records.js";
import { orderByTime } from "../timing.js";
import { BadEntry, type Exchange, exchangeOf } from "./exchange.js";

export const har: Format = {
  name: "HAR",
  recognises(head) {
    const text = firstRecordOf(head);
    return /^\{\s*"log"\s*:\s*\{/.test(text) || (text.startsWith("{") && /"log"\s*:\s*\{[^]*"entries"\s*:/.test(text));
  },
  read(source) {
    const events: Event[] = [];
    let origin: bigint | undefined;
    const cutAt = readEntries(source, ({ started, duration, ...exchange }, line) => {
      const nanoseconds = Number(started - (origin ??= started));
      // Summed in whole nanoseconds, so that an end and a start that are equal in the file stay equal.
      const endTime = duration === undefined ? undefined : (nanoseconds + Math.round(duration * 1e6)) / 1e6;
      const places = { id: 0, start: 0, end: undefined, time: nanoseconds / 1e6, endTime, source: source.place(line) };
      events.push({ kind: "action", via: "http", name: "http", actor: "client", ...places, ...exchange });
    });
    orderByTime(events);
    if (cutAt !== undefined) events.push(gapAt(events, source, cutAt, "the file is cut short"));
    return { run: runOf(events), notes: [] };
  },
};

/** Hands over each of `log.entries`. Returns the line at which the file is cut short, if it is. */
function readEntries(source: Source, add: (exchange: Exchange, line: number) => void): number | undefined {
  const cursor = new Cursor("", source);
  let found = false;

  function step<T>(parse: (cursor: Cursor) => T): T {
    const result = cursor.attempt(parse);
    if (result === CUT) throw CUT;
    return result;
  }

  function each(opener: "{" | "[", what: string, part: () => void): void {
    const code = opener.charCodeAt(0);
    if (!step(() => take(cursor, code))) cursor.fail(`expected ${what} to start with ${opener}`);
    // In ASCII a closing bracket is two after its opening one.
    for (let first = true; step(() => more(cursor, code + 2, first)); first = false) part();
  }

  const within = (what: string, name: string, read: () => void): void =>
    each("{", what, () => void (step(key) === name ? read() : step(json.record)));

  function entry(): void {
    const { line } = cursor;
    try {
      add(exchangeOf(step(json.record)), line);
    } catch (error) {
      throw error instanceof BadEntry ? source.bad(line, error.message) : error;
    }
  }

  try {
    within("a HAR", "log", () =>
      within("its log", "entries", () => {
        found = true;
        each("[", "its entries", entry);
      }),
    );
    step(json.skip);
    if (cursor.at < cursor.text.length) cursor.fail("more text follows the end of the HAR");
  } catch (error) {
    if (error === CUT) return cursor.line;
    throw located(source, cursor, error);
  }
  if (!found) throw source.bad(1, "the HAR has no log.entries");
  return undefined;
}
