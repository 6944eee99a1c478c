import { BadInput, type Run, runOf } from "#evidence";
import { type Format, gapAt } from "../format.js";
import { Source } from "../source/source.js";
import { rolloutEntry, type RolloutSession } from "./entry.js";
import { type RolloutBase, rolloutBases } from "./files.js";
import { Recorder } from "./recorder.js";

const NOT_A_LINE = 'not a line of a rollout, which is a JSON object with a "type"';
const KNOWN_TYPE = /^\s*\{.*?"type"\s*:\s*"(session_meta|turn_context|response_item|event_msg|compacted)"/m;

/** The transcript of a Codex thread: one `{ timestamp, type, payload }` a line, after those that it inherits. */
export const rollout: Format = {
  name: "Codex rollout",

  recognises: (head) => /^\s*\{\s*"/.test(head) && KNOWN_TYPE.test(head),

  read(source) {
    const recorder = new Recorder();
    const notes: string[] = [];
    let inherited: number | undefined;
    let cutAt: number | undefined;
    for (const { text, number, ended } of source.lines()) {
      if (cutAt !== undefined) throw source.bad(cutAt, NOT_A_LINE);
      const entry = rolloutEntry(text);
      inherited ??= entry?.kind === "session" && !entry.value.child ? inherit(source, entry.value, recorder, notes) : 0;
      if (entry) recorder.add(entry, text, inherited + number, source.place(number));
      // An editor may have put a line ending after the cut.
      else if (ended && !text.trimStart().startsWith("{")) throw source.bad(number, NOT_A_LINE);
      else cutAt = number;
    }
    const events = recorder.finish();
    if (cutAt !== undefined) events.push(gapAt(events, source, cutAt, "the last line is cut short"));
    return { run: runOf(events), notes };
  },
};

/** Records the lines of the rollouts that a session continues, and says how many there are. */
function inherit({ path }: Source, session: RolloutSession, recorder: Recorder, notes: string[]): number {
  const { bases, missing } = rolloutBases(path, session);
  if (missing !== undefined)
    notes.push(`It continues the rollout ${missing}, which is not beside it and was not read.`);
  let lines = 0;
  for (const base of bases) {
    const count = recordBase(base, lines, recorder);
    if (count > 0) notes.push(`Lines ${lines + 1} to ${lines + count} are inherited from ${base.path}.`);
    lines += count;
  }
  return lines;
}

function recordBase({ path, end }: RolloutBase, before: number, recorder: Recorder): number {
  const source = new Source(path);
  let count = 0;
  try {
    for (const { text, number } of source.lines()) {
      const entry = rolloutEntry(text);
      if (!entry) throw source.bad(number, NOT_A_LINE);
      const { ordinal = number - 1 } = entry.line;
      if (ordinal < end) recorder.add(entry, text, before + (count = number), source.place(number));
      if (ordinal >= end - 1) return count;
    }
    throw source.bad(count, `a later rollout inherits its lines up to the ordinal ${end - 1}, but it ends here`);
  } finally {
    source.close();
  }
}

/** Reads a rollout that is in memory, such as one that a simulation wrote. */
export function rolloutRun(lines: readonly string[], label = "rollout"): Run {
  const recorder = new Recorder();
  lines.forEach((text, at) => {
    const [entry, place] = [rolloutEntry(text), [label, at + 1].join(":")];
    if (!entry) throw new BadInput(`${place}: ${NOT_A_LINE}`);
    recorder.add(entry, text, at + 1, place);
  });
  return runOf(recorder.finish());
}
