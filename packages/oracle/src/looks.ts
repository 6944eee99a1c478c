/** A run in which `inspect` looked twice: when the actors had ended, and again after the timers that they left. */
import type { Event, Run } from "#evidence";
import { doubt, type RunJudgement } from "./claim.js";

export const hasTwoLooks = ({ clock, events }: Run): boolean =>
  clock === "virtual" && events.some(({ look }) => look !== undefined);

/** Judges the run with each look alone. A claim keeps its verdict only if the two agree. */
export function judgeLooks(run: Run, judge: (view: Run) => RunJudgement[]): RunJudgement[] {
  const [first, second] = [1, 2].map((look) => {
    const kept = run.events.filter((event) => (event.look ?? look) === look);
    const ids = new Map(kept.map(({ id }, at) => [id, at]));
    const events = kept.map((event, id): Event => {
      if (event.kind === "fault") return { ...event, id, call: ids.get(event.call!) };
      if (event.kind === "incident")
        return { ...event, id, concerns: event.concerns?.flatMap((each) => ids.get(each) ?? []) };
      return { ...event, id };
    });
    return judge({ ...run, events }).map((each) => ({ ...each, cites: each.cites.map((id) => kept[id]!.id) }));
  });
  return first!.map((before, at) => {
    const after = second![at]!;
    if (before.verdict === after.verdict) return before;
    const message =
      `it is ${before.verdict} when the actors end, and ${after.verdict} once the timers that they left have fired ` +
      `(${(after.verdict === "PASS" ? before : after).message}): give the scenario a settle time that says when to look`;
    return doubt("unsettled", message, [...new Set([...before.cites, ...after.cites])]);
  });
}
