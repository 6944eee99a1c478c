import { firstDifference, type Run } from "#evidence";
import type { Scenario } from "../scenario.js";
import type { Session, Trial } from "../session.js";
import { Scripted } from "../strategies/scripted.js";
import type { Input } from "./inputs.js";

export interface Rerun extends Trial {
  /** Where the schedule stopped fitting. */
  divergence: Scripted["divergence"];
}

/** Runs today's code under a recorded schedule, and takes source lines. */
export async function rerun(session: Session, scenario: Scenario, input: Input, recorded: Run): Promise<Rerun> {
  const strategy = new Scripted(recorded.schedule);
  const trial = await session.trial(scenario, { ...input.forRun(), strategy, sources: true });
  strategy.finish(trial.run.schedule);
  // A run that a clock cut short has no fixed last step, and a live run follows no schedule.
  const wasCutShort = !recorded.complete && (strategy.divergence?.step ?? 0) > recorded.schedule.length;
  const isExcused = wasCutShort || (!recorded.complete && !trial.run.complete) || scenario.time === "real";
  return { ...trial, divergence: isExcused ? undefined : strategy.divergence };
}

/** Says where a second run under the same schedule first did something else, if it did. */
export function describeDifference(first: Run, second: Rerun): string | undefined {
  const id = firstDifference(first, second.run);
  if (id === undefined) return second.divergence && `step ${second.divergence.step}: ${second.divergence.message}`;
  const { kind, name, actor, source } = second.run.events[id] ?? first.events[id]!;
  return `event ${id}, the ${kind} ${name} by ${actor}${source ? ` at ${source}` : ""}`;
}
