import { concealImport } from "#evidence";
import { type Contents, type Format, gapAt, type ReadOptions } from "./format.js";
import { har } from "./har/har.js";
import { jepsenLog } from "./jepsen/log.js";
import { jepsenEdn, jepsenJson } from "./jepsen/records.js";
import { rollout } from "./rollout/format.js";
import { countLines, Source } from "./source/source.js";
import { firstRecordOf } from "./syntax/records.js";

/** The first that recognises a file reads it. */
const FORMATS: Format[] = [rollout, har, jepsenEdn, jepsenJson, jepsenLog];

/** Another tool's record, read as one run. */
export interface History extends Contents {
  /** The name of its format. */
  format: string;
  /** The SHA-256 of the file. */
  digest: string;
}

/**
 * Reads a history, in the format that its content shows. Throws, naming the file and line, if it cannot.
 * `complete` may add events and notes, before the credentials are taken out of them all.
 */
export function readHistory(path: string, options: ReadOptions = {}, complete?: (history: History) => void): History {
  const source = new Source(path, options.label);
  try {
    const format = formatOf(source);
    if (!format) throw unrecognised(source);
    const { run, notes } = format.read(source, options);
    const digest = source.finish();
    if (source.cutShort && run.complete) {
      run.events.push(gapAt(run.events, source, source.lastLine, "the file is cut short"));
      run.complete = false;
    }
    const history = { format: format.name, digest, run, notes };
    complete?.(history);
    concealImport(history);
    return history;
  } finally {
    source.close();
  }
}

/** Whether a file starts as a history does. */
export function looksLikeHistory(path: string): boolean {
  const source = new Source(path);
  source.close();
  return formatOf(source) !== undefined;
}

const formatOf = ({ head }: Source): Format | undefined => FORMATS.find((format) => format.recognises(head));

function unrecognised(source: Source): Error {
  const { head } = source;
  const rest = firstRecordOf(head);
  if (rest === "") return source.bad(1, "the file has no operations");
  const known = FORMATS.map(({ name }) => name).join(", ");
  const cause = `not a receipt, nor a history in a known format (${known}). An operation has a process, a type and an f`;
  return source.bad(1 + countLines(head, 0, head.length - rest.length), cause);
}
