import { evidenceDigest, relocate, type Run } from "#evidence";
import type { Scenario } from "../scenario.js";
import type { Session, Trial } from "../session.js";
import { Scripted } from "../strategies/scripted.js";
import type { Input } from "./inputs.js";

export interface Rerun extends Trial {
  /** Where the schedule stopped fitting. */
  divergence: Scripted["divergence"];
}

/** Whether two runs did the same, though one may come from a receipt. */
export function isSameRun({ host: { root } }: Session, a: Run, b: Run): boolean {
  const [first, second] = [a, b].map((run) => evidenceDigest(relocate(run, root)));
  return first === second;
}

/** Runs today's code under a recorded schedule, and by default takes source lines. */
export async function rerun(
  session: Session,
  scenario: Scenario,
  input: Input,
  recorded: Run,
  sources = true,
): Promise<Rerun> {
  const strategy = new Scripted(recorded.schedule);
  const trial = await session.trial(scenario, { ...input.forRun(), strategy, sources });
  strategy.finish(trial.run.schedule);
  // A run that a clock cut short has no fixed last step, and a live run follows no schedule.
  const wasCutShort = !recorded.complete && (strategy.divergence?.step ?? 0) > recorded.schedule.length;
  const isExcused = wasCutShort || (!recorded.complete && !trial.run.complete) || scenario.time === "real";
  return {
    ...trial,
    divergence: isExcused ? undefined : strategy.divergence,
  };
}
