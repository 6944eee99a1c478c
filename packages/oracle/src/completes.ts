import type { Incident, IncidentName, Run } from "#evidence";
import { type Claim, doubt, fail, pass, type RunJudgement } from "./claim.js";

export const COMPLETES = "completes";

const FAILURES = new Set<IncidentName>(["uncaught-error", "unhandled-rejection", "deadlock"]);
const ENDINGS = new Set<IncidentName>([
  "deadlock",
  "timeout",
  "step-limit",
  "exited",
  "interrupted",
  "setup-error",
  "inspect-error",
  "gap",
]);

const incidentsOf = (run: Run): Incident[] => run.events.filter((event) => event.kind === "incident");
const citing = ({ id, concerns = [] }: Incident): number[] => [...concerns, id];
const doubtFrom = (incident: Incident): RunJudgement => doubt(incident.name, incident.message, citing(incident));

/** The doubt that hangs over a run that did not reach its end, or lost events on the way. */
export function cutShort(run: Run): RunJudgement | undefined {
  if (run.complete) return undefined;
  const ending = incidentsOf(run).find(({ name }) => ENDINGS.has(name));
  return ending ? doubtFrom(ending) : doubt("cut-short", "the run's record has no end");
}

/** The doubt that hangs over a run with a hole in its record. */
export function missingEvents(run: Run): RunJudgement | undefined {
  const gap = run.complete ? undefined : incidentsOf(run).find(({ name }) => name === "gap");
  return gap && doubtFrom(gap);
}

/** The claim that every scenario has: nothing went wrong with the run itself. */
export const completes: Claim = {
  predicate: COMPLETES,
  judge(run) {
    const incidents = incidentsOf(run);
    const failure = incidents.find(({ name }) => FAILURES.has(name));
    if (failure) return fail(failure.name, failure.message, citing(failure));
    return incidents[0] ? doubtFrom(incidents[0]) : (cutShort(run) ?? pass("every actor ran to its end", []));
  },
};
