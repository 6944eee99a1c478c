import { BadInput } from "#evidence";
import { type Contents, type Format, gapAt, type ReadOptions } from "./format.js";
import { Source } from "./source/source.js";

/** The first that recognises a file reads it. */
const FORMATS: Format[] = [];

/** Another tool's record, read as one run. */
export interface History extends Contents {
  /** The name of its format. */
  format: string;
  /** The SHA-256 of the file. */
  digest: string;
}

/** Reads a history, in the format that its content shows. Throws, naming the file and line, if it cannot. */
export function readHistory(path: string, options: ReadOptions = {}): History {
  const source = new Source(path, options.label);
  try {
    const format = FORMATS.find((each) => each.recognises(source.head));
    if (!format) throw new BadInput(`${path}: not a history in a known format`);
    const { run, notes } = format.read(source, options);
    const digest = source.finish();
    if (source.cutShort && run.complete) {
      run.events.push(gapAt(run.events, source, source.lastLine, "the file is cut short"));
      run.complete = false;
    }
    if (source.encoding === "windows-1252") notes.push("The file is not UTF-8, and was read as Windows-1252.");
    return { format: format.name, digest, run, notes };
  } finally {
    source.close();
  }
}
