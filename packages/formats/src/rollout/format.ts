import { BadInput, type Run, runOf } from "#evidence";
import { type Format, gapAt } from "../format.js";
import { Recorder } from "./recorder.js";

const NOT_A_LINE = 'not a line of a rollout, which is a JSON object with a "type"';
const KNOWN_TYPE = /^\s*\{.*?"type"\s*:\s*"(session_meta|turn_context|response_item|event_msg|compacted)"/m;

/** The transcript of a Codex thread: one `{ timestamp, type, payload }` a line. */
export const rollout: Format = {
  name: "Codex rollout",

  recognises: (head) => /^\s*\{\s*"/.test(head) && KNOWN_TYPE.test(head),

  read(source) {
    const recorder = new Recorder((line) => source.place(line));
    let cutAt: number | undefined;
    for (const { text, number, ended } of source.lines()) {
      if (cutAt !== undefined) throw source.bad(cutAt, NOT_A_LINE);
      if (recorder.add(text, number)) continue;
      // An editor may have put a line ending after the cut.
      if (ended && !text.trimStart().startsWith("{")) throw source.bad(number, NOT_A_LINE);
      cutAt = number;
    }
    const events = recorder.finish();
    if (cutAt !== undefined) events.push(gapAt(events, source, cutAt, "the last line is cut short"));
    return { run: runOf(events), notes: [] };
  },
};

/** Reads a rollout that is in memory, such as one that a simulation wrote. */
export function rolloutRun(lines: readonly string[], label = "rollout"): Run {
  const recorder = new Recorder((line) => `${label}:${line}`);
  const bad = lines.findIndex((text, at) => !recorder.add(text, at + 1));
  if (bad >= 0) throw new BadInput(`${label}:${bad + 1}: ${NOT_A_LINE}`);
  return runOf(recorder.finish());
}
