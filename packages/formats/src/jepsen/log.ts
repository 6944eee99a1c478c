/**
 * Jepsen's text: `jepsen.log`, the console, or `history.txt`. An operation is a process, a type, a function, a value
 * and perhaps an error, after whatever the logger puts before `jepsen.util`.
 */
import { isBadInput } from "#evidence";
import type { Format } from "../format.js";
import type { Line, Source } from "../source/source.js";
import { Cursor, CUT, Malformed } from "../syntax/cursor.js";
import { ednValue } from "../syntax/edn.js";
import { nanosecondsOf } from "../timing.js";
import { type Entry, entryOf } from "./entry.js";
import { Pairing } from "./pairing.js";

const LOGGER = /jepsen\.(?:util|print)(?::|\s+-)?(?:\s+|$)/;
/** Some forks put a time in brackets first. */
const OPERATION = /^(?:\[ *\d+ *\] +)?(\d+|:[\w-]+)\s+:(\w+)\s+:?([^\s:]\S*)\s+(?=\S)/;
/** What is left of an operation whose line is damaged. The maps that a checker prints have `:type` before it. */
const TRACE = /(?<!:type)(?:^|\s):(?:invoke|ok|fail|info)\s+:\w/;
/** The same for a line with no logger's name, where one changed character may have spoilt any part. */
const FRAGMENT = /^\d+\s+:\w|^\d.{0,16}?:(?:invoke|ok|fail|info)\b|^\d+\W+\S+\s+:\w+\s/;
const OTHER_LOGGER =
  /^(?:\d{4}-\d\d-\d\d|\[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)\b).{0,200}?\s[\w$-]+\.[\w.$-]+(?::|\s+\S)/;
const RUN_ENDED = /jepsen\.core\W+(?:Run complete|Analyzing)/;
const COMMENT = /^(?:;|#|\/\/)/;
const STAMP = /\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:[.,]\d+)?/;
// oxlint-disable-next-line no-control-regex -- a log that was taken from a terminal keeps its colours
const COLOURS = /\u001b\[[\d;]*m/g;
const BROKEN = "expected an operation: a process, a type, a function and a value";

export const jepsenLog: Format = {
  name: "Jepsen log",
  recognises: (head) =>
    /\sjepsen\.(?:util|print|core|cli)\b|^[ \t]*(?:\d+|:nemesis)[ \t]+:(?:invoke|info)[ \t]/im.test(head),
  read(source, options) {
    const log = new Log(source, new Pairing(source, options, false));
    let cutAt: number | undefined;
    for (const line of source.lines()) {
      try {
        log.add(line);
      } catch (error) {
        if (line.ended || !isBadInput(error) || !log.mayBeCut) throw error;
        cutAt = line.number;
      }
    }
    if (!log.begun && cutAt === undefined) throw source.bad(1, "this log has no operations");
    const contents = log.pairing.finish(cutAt);
    if (log.passedOver > 0) contents.notes.push(`Lines of the log that are not operations: ${log.passedOver}.`);
    return contents;
  },
};

class Log {
  begun = false;
  passedOver = 0;
  /** False once a line has shown that it is whole, so that what is wrong with it is no cut. */
  mayBeCut = true;

  /** Whether the last message may run on over more lines, as a stack trace does. */
  #runsOn = true;
  #ended = false;
  #firstOther: number | undefined;

  constructor(
    private readonly source: Source,
    readonly pairing: Pairing,
  ) {}

  add(line: Line): void {
    const text = line.text.replace(COLOURS, "").trim();
    this.mayBeCut = true;
    if (COMMENT.test(text)) return;
    const logger = LOGGER.exec(text);
    const message = logger ? text.slice(logger.index + logger[0].length) : text;
    // A checker's report repeats operations, with no logger before them.
    const operation = logger || !this.#ended ? OPERATION.exec(message) : null;
    if (!operation) return this.#passOver(line, text, logger ? message : undefined);

    const [start, process, type, f] = operation;
    const prefix = text.slice(0, logger?.index ?? 0);
    // A console has a preamble; `history.txt` has none.
    if (!logger && !this.begun && this.#firstOther) throw this.source.bad(this.#firstOther, BROKEN);
    if (TRACE.test(prefix)) throw this.source.bad(line.number, BROKEN);
    const { value, error } = this.#valueAndError(message.slice(start.length), line, process === ":nemesis");
    const entry = entryOf({ process, type, f, value, error }, line.number, this.source);
    const stamp = STAMP.exec(prefix);
    if (stamp) [entry.time, entry.isDate] = [nanosecondsOf(stamp[0]), true];
    // Only a failure gives a cause without a tab before it: `:ok :read 1 2` is damage.
    if (
      error !== undefined &&
      (entry.type === "ok" || entry.type === "invoke") &&
      !/\t:?$/.test(text.slice(0, -error.length))
    ) {
      throw this.source.bad(line.number, "more text follows the value");
    }
    if (!line.ended) this.#checkWhole(entry, text);
    this.pairing.add(entry);
    this.begun = true;
    this.#runsOn = error !== undefined || process === ":nemesis";
  }

  #passOver(line: Line, text: string, message: string | undefined): void {
    const isOtherMessage = message === undefined ? OTHER_LOGGER.test(text) : /^[A-Z][a-z]+ /.test(message);
    const isInnocent =
      (isOtherMessage || (this.#runsOn && message === undefined)) &&
      !TRACE.test(text) &&
      !FRAGMENT.test(text.slice(0, 80));
    if (!this.#ended && (!isInnocent || (!line.ended && !isOtherMessage))) throw this.source.bad(line.number, BROKEN);
    this.#ended ||= RUN_ENDED.test(text);
    this.#runsOn = true;
    this.#firstOther ??= line.number;
    this.passedOver++;
  }

  #valueAndError(text: string, { number }: Line, isNemesis: boolean): { value: unknown; error?: string } {
    const cursor = new Cursor(text);
    let cause = "the value does not end on its line";
    try {
      const value = cursor.attempt(ednValue);
      const rest = cursor.text.slice(cursor.at);
      if (value !== CUT && /^(?:$|\s)/.test(rest) && !LOGGER.test(rest) && !TRACE.test(rest)) {
        return {
          value,
          error:
            rest === ""
              ? undefined
              : cursor
                  .slice(cursor.at, text.length)
                  .trim()
                  .replace(/^:(?=\S+$)/, ""),
        };
      }
      if (value !== CUT) cause = BROKEN;
    } catch (error) {
      if (!(error instanceof Malformed)) throw error;
      cause = error.message;
    }
    if (isNemesis && !LOGGER.test(text)) return { value: text };
    throw this.source.bad(number, cause);
  }

  /**
   * Editors drop the last line ending, so its absence proves nothing. But `:ok :read 1` may be what a cut left of
   * `:ok :read 12`: it is doubted if the history has a value that it could be the start of.
   */
  #checkWhole({ value, error, line }: Entry, text: string): void {
    if (this.source.cutShort) throw this.source.bad(line, BROKEN);
    this.mayBeCut = error === undefined && !/[\]})"]$/.test(text) && value !== null;
    if (!this.mayBeCut) return;
    const start = String(value);
    const isLonger = (other: unknown): boolean =>
      Array.isArray(other)
        ? other.some(isLonger)
        : typeof other !== "object" &&
          other !== undefined &&
          String(other) !== start &&
          String(other).startsWith(start);
    const known = ({ input, output }: Pairing["operations"][number]): boolean => isLonger([input.value, output]);
    if (isLonger(["nil", "true", "false"]) || this.pairing.operations.some(known)) throw this.source.bad(line, BROKEN);
  }
}
