import { notesOf } from "../../endings.js";
import { type Closeout, closeoutOf } from "../closeout.js";
import { broke, type Finding, kept, type Rule, unsure } from "../findings.js";
import { mentions, WORDS } from "../reading/wording.js";
import { INTERRUPT } from "../reading/work.js";
import { type Call, callsOf, isCall, isWait, stepsBefore, type Step, type Timeline } from "../steps.js";

interface Swept {
  call: Call;
  what: string;
  names: string[];
}

export const sweep: Rule = {
  holds: "no lane or watcher outlived the closeout, and those that were stopped are under ## Notes",
  untriggered: "the root wrote no closeout after starting a lane or a watcher",
  *check(timeline) {
    for (const launch of timeline.launches) {
      const closeout = closeoutOf(timeline, launch);
      const { steps, writes, file } = closeout;
      const end = steps.findLast(({ kind }) => kind === "turn-end");
      const write = writes.findLast(({ how }) => how === "writes") ?? (file && writes.at(-1));
      const endedAt = end ? launch.wallTime + end.event.time - launch.event.time : -Infinity;
      const isOfThisRun = !!file && file.value.modified! >= launch.wallTime && file.value.modified! <= endedAt;
      const written = write?.call ?? (isOfThisRun ? end : undefined);
      const hadAny = steps.some(({ before }) => before.lanes.length + before.watchers.length > 0);
      if (!written || !hadAny) continue;

      const finding = judge(timeline, closeout, written);
      // Until the turn ends, this may be a draft.
      const isFinal = finding.verdict !== "FAIL" || !!end || !!file;
      yield isFinal ? finding : unsure("unfinished", "the closeout may be a draft", written);
    }
  },
};

function judge(timeline: Timeline, { name, writes, file }: Closeout, written: Step): Finding {
  const { lanes, watchers } = written.before;
  if (lanes[0]) {
    const what = `the closeout is written with ${lanes.map((lane) => lane.name).join(", ")} still live`;
    return broke(what, "The root should have called interrupt_agent on each live lane first", written, lanes[0].spawn);
  }
  const stoppedHere = written.kind === "call" ? sweptBy(written).flatMap(({ names }) => names) : [];
  const running = watchers.filter(({ session }) => !stoppedHere.includes(session));
  const watcher = running.find(({ mayBeStopped }) => !mayBeStopped);
  if (watcher) {
    const what = `the closeout is written with \`${watcher.label}\` still running as session ${watcher.session}`;
    return broke(what, String.raw`The root should have sent it write_stdin of "\u0003" first`, written, watcher.start);
  }
  if (running[0])
    return unsure("unclear", "a Ctrl-C went to a session whose id is computed", written, running[0].start);

  const worksOn = (step: Step): boolean =>
    isCall(step, "spawn_agent", "followup_task") || (isWait(step) && step.before.lanes.length > 0);
  const steps = stepsBefore(timeline, written, worksOn);
  const swept = callsOf({ steps: [...steps, written] }).flatMap(sweptBy);
  if (swept.length === 0) return kept(written);
  const last = writes.at(-1);
  const text = file?.value.text ?? (last?.exact ? last.text : undefined);
  if (text === undefined) return unsure("not-recorded", `the text of ${name} is not at hand`, written);
  const notes = notesOf(text);
  const unnamed = swept.filter(({ names }) => !mentions(notes, names));
  const [unlisted] = unnamed;
  if (!unlisted) return kept(written, ...swept.map(({ call }) => call), file);
  const isWatcher = ({ call }: Swept): boolean => call.tool !== "interrupt_agent";
  if (unnamed.every(isWatcher) && unnamed.length === swept.filter(isWatcher).length && WORDS.watcher.test(notes)) {
    return unsure("unclear", "## Notes tells of a watcher, but by neither its id nor its command", written, file);
  }
  const remedy = "The root should have listed each lane and watcher that it stopped";
  return broke(`${unlisted.what} was stopped, but is not under ## Notes`, remedy, written, unlisted.call, file);
}

function sweptBy(call: Call): Swept[] {
  const { tool, lane, before, work } = call;
  if (tool === "interrupt_agent" && lane && before.lanes.includes(lane)) {
    return [{ call, what: `the lane ${lane.name}`, names: lane.names }];
  }
  const sessions = work.keystrokes.filter(({ chars }) => chars.includes(INTERRUPT)).map(({ session }) => session);
  return before.watchers
    .filter(({ session }) => sessions.includes(session))
    .map(({ session, label }) => {
      const names = [session, `session ${session}`, `watcher ${session}`, label];
      return { call, what: `the watcher in session ${session}`, names };
    });
}
