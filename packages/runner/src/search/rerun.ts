import { type Choice, evidenceDigest, relocate, type Run } from "#evidence";
import type { Scenario } from "../scenario.js";
import type { Session, Trial } from "../session.js";
import { Scripted } from "../strategies/scripted.js";
import { hasFailed, isFinal } from "./findings.js";
import type { Input } from "./inputs.js";

export interface Rerun extends Trial {
  /** Where the schedule stopped fitting. */
  divergence: Scripted["divergence"];
}

const MOST_ATTEMPTS = 8;

/** Whether two runs did the same, though one may come from a receipt. */
export function isSameRun({ host: { root } }: Session, a: Run, b: Run): boolean {
  const [first, second] = [a, b].map((run) => evidenceDigest(relocate(run, root)));
  return first === second;
}

/**
 * Runs today's code under a recorded schedule, and by default takes source lines.
 *
 * A server may serve its waiters in any order: PostgreSQL lets those of a changed row race. The run is then made again
 * with the calls that should have waited postponed. A late call may see newer data, so that run counts only if it
 * matches the record. If it does not, the server gets further chances to choose as it did before.
 */
export async function rerun(
  session: Session,
  scenario: Scenario,
  input: Input,
  recorded: Run,
  sources = true,
): Promise<Rerun> {
  let best = await attempt(session, scenario, input, recorded, sources, []);
  let { rivals } = best;
  for (let made = 1; made < MOST_ATTEMPTS && best.rivals.length > 0; made++) {
    if (session.interrupted || isFinal(best.run)) break;
    const next = await attempt(session, scenario, input, recorded, sources, rivals);
    const counts = rivals.length === 0 || (!next.divergence && isSameRun(session, next.run, recorded));
    if (!counts) rivals = next.rivals.length > 0 ? [...rivals, ...next.rivals] : [];
    // Whatever the order was, a counterexample stands.
    else if (hasFailed(best) && !hasFailed(next)) break;
    else best = next;
  }
  return best;
}

async function attempt(
  session: Session,
  scenario: Scenario,
  input: Input,
  recorded: Run,
  sources: boolean,
  postponed: Choice[],
): Promise<Rerun & { rivals: Choice[] }> {
  const strategy = Object.assign(new Scripted(recorded.schedule), { postponed });
  const trial = await session.trial(scenario, { ...input.forRun(), strategy, sources });
  strategy.finish(trial.run.schedule);
  // A run that a clock cut short has no fixed last step, and a live run follows no schedule.
  const wasCutShort = !recorded.complete && (strategy.divergence?.step ?? 0) > recorded.schedule.length;
  const isExcused = wasCutShort || (!recorded.complete && !trial.run.complete) || scenario.time === "real";
  return {
    ...trial,
    divergence: isExcused ? undefined : strategy.divergence,
    rivals: isExcused ? [] : strategy.rivals,
  };
}
