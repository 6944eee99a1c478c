/** Judges a run, and keeps only the start of one that was stopped in an endless loop. */
import type { Incident, Run } from "#evidence";
import { type Claims, judgeRun, type RunJudgement } from "#oracle";

/** Storing every step would take most of a gigabyte, and the first of them show the loop as well. */
const ENDLESS_STEPS = 20_000;
const KEPT = { events: 1000, choices: 2000 };

export function judged(claims: Claims, run: Run): { run: Run; judgements: RunJudgement[] } {
  const judgements = judgeRun(claims, run);
  const ending = run.complete || run.schedule.length < ENDLESS_STEPS ? undefined : run.events.find(isStop);
  if (!ending) return { run, judgements };
  const cited = judgements.flatMap(({ verdict, cites }) => (verdict === "FAIL" ? cites : []));
  const hasFailed = judgements.some(({ verdict }) => verdict === "FAIL");
  const schedule = hasFailed ? run.schedule : run.schedule.slice(0, KEPT.choices);
  // A verdict is a function of what is recorded, so the start must give the same ones.
  for (const count of [cited.reduce((most, id) => Math.max(most, id + 1), KEPT.events), 0]) {
    const start = { ...run, schedule, events: startOf(run, ending as Incident, count) };
    const again = judgeRun(claims, start);
    if (again.every(({ verdict }, at) => verdict === judgements[at]!.verdict)) return { run: start, judgements: again };
  }
  return { run, judgements };
}

const isStop = ({ kind, name }: Run["events"][number]): boolean =>
  kind === "incident" && (name === "step-limit" || name === "timeout");

function startOf({ events }: Run, ending: Incident, count: number): Run["events"] {
  if (count >= ending.id) return events;
  const message = `${ending.message}. Only the first ${count} of its ${events.length} events are kept`;
  return [
    ...events.slice(0, count),
    { ...ending, id: count, message, concerns: ending.concerns?.filter((id) => id < count) },
  ];
}
