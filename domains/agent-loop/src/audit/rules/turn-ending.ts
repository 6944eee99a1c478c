import { closeoutFlaw, closeoutTextFlaw, type FileState, isPaused } from "../../endings.js";
import { type Closeout, closeoutOf } from "../closeout.js";
import { broke, type Finding, kept, type Rule, unsure } from "../findings.js";
import { fieldsOf } from "../reading/work.js";
import { type Launched, stepsBefore, type Mark, type Step, textOf } from "../steps.js";

const REMEDY =
  'The root should have held the turn with wait_agent, written the closeout, or ended on a last line "PAUSED: <reason>"';

const isRoots = ({ kind }: Step): boolean => kind === "call" || kind === "assistant";
const isEnd = ({ kind }: Step): boolean => kind === "turn-end" || kind === "turn-aborted";

export const turnEnding: Rule = {
  holds: "each turn ended on a closeout or a pause",
  untriggered: "no turn ended after the launch",
  *check(timeline) {
    for (const launch of timeline.launches) {
      const closeout = closeoutOf(timeline, launch);
      for (const end of closeout.steps) {
        if (end.kind !== "turn-end") continue;
        const last = stepsBefore(timeline, end, isEnd).findLast(isRoots);
        const { last_agent_message, error } = fieldsOf(end.event.value.payload);
        // A turn in which Codex only compacted is not one that the root ended.
        if (!last && typeof last_agent_message !== "string") continue;
        const said = last?.kind === "assistant" ? last : undefined;
        if (isPaused(String(last_agent_message ?? (said ? textOf(said) : "")))) yield kept(end, said);
        else {
          const finding = byCloseout(launch, closeout, end, said);
          const isCrash = !!error && finding.verdict === "FAIL";
          yield isCrash ? unsure("unfinished", "the turn ended on an error, not by the root's choice", end) : finding;
        }
      }
    }
    const last = timeline.steps.findLast((step) => isRoots(step) || step.kind === "turn-end" || step.kind === "launch");
    if (last && last.kind !== "turn-end") yield unsure("unfinished", "the root has not ended its last turn", last);
  },
};

function byCloseout(
  launch: Launched,
  { name, steps, writes, file }: Closeout,
  end: Mark,
  said: Step | undefined,
): Finding {
  const write = writes.findLast(({ call }) => call.at < end.at);
  const ended = (state: string): Finding =>
    broke(`the turn ended with no pause, and ${name} ${state}`, REMEDY, end, said, write?.call);

  // The file shows how things stood at this end only if nothing wrote it later.
  if (file && write === writes.at(-1)) {
    const endedAt = launch.wallTime + end.event.time - launch.event.time;
    // A file's time changes when it is copied, so a write in the transcript outranks it.
    const isLater = file.value.modified! > endedAt;
    if (isLater && !write) return ended("was not yet written");
    if (isLater && write?.how === "maybe" && steps.findLast(({ kind }) => kind === "call")!.at > end.at) {
      return unsure("not-recorded", `${name} may have been written only after this turn`, end, write.call);
    }
    const flaw = closeoutFlaw(file.value as FileState, launch.loop, write?.how === "writes" ? 0 : launch.wallTime);
    const isEdited = isLater && write?.how === "writes" && write.exact && file.value.type === "file";
    if (isEdited && !flaw !== !closeoutTextFlaw(write.text!, launch.loop)) {
      return unsure("unclear", `${name} has changed since the root wrote it`, end, write.call, file);
    }
    return flaw ? ended(flaw) : kept(end, write?.call, file);
  }
  if (!write) return ended("was not yet written");
  if (write.how === "writes" && write.exact) {
    const flaw = closeoutTextFlaw(write.text!, launch.loop);
    return flaw ? ended(flaw) : kept(end, write.call);
  }
  const what = `the transcript does not hold the text of ${name}, and the file as it then was is not at hand`;
  return unsure("not-recorded", what, end, write.call);
}
