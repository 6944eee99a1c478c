import { evidenceDigest, relocate, type Run } from "#evidence";
import { real } from "../node/real.js";
import type { Scenario } from "../scenario.js";
import type { Session, Trial } from "../session.js";
import { Scripted } from "../strategies/scripted.js";
import { isFinal } from "./findings.js";
import type { Input } from "./inputs.js";
import { triesFor } from "./server-order.js";

/** No further try starts after this long. */
const RETRY_MS = 20_000;

export interface Rerun extends Trial {
  /** Where the schedule stopped fitting. */
  divergence: Scripted["divergence"];
}

/** Whether two runs did the same, though one may come from a receipt. */
export function isSameRun({ host: { root } }: Session, a: Run, b: Run): boolean {
  const [first, second] = [a, b].map((run) => evidenceDigest(relocate(run, root)));
  return first === second;
}

/**
 * Runs today's code under a recorded schedule, and by default takes source lines. Where a server had a say in the order,
 * it tries until the run is as recorded. Each try is a real order, so a failure in any of them stands.
 */
export async function rerun(
  session: Session,
  scenario: Scenario,
  input: Input,
  recorded: Run,
  sources = true,
): Promise<Rerun> {
  const tries = triesFor(recorded);
  const deadline = real.now() + RETRY_MS;
  let failing: Rerun | undefined;
  for (let at = 0; ; at++) {
    const again = await follow(session, scenario, input, recorded, sources, tries[at]!);
    if (tries.length === 1) return again;
    const isSame = !again.divergence && isSameRun(session, again.run, recorded);
    if (again.judgements.some(({ verdict }) => verdict === "FAIL") && (isSame || !failing)) failing = again;
    const isLast = at === tries.length - 1 || real.now() > deadline || isFinal(again.run) || session.interrupted;
    if (isSame || isLast) return failing ?? again;
  }
}

async function follow(
  session: Session,
  scenario: Scenario,
  input: Input,
  recorded: Run,
  sources: boolean,
  postponed: Scripted["postponed"],
): Promise<Rerun> {
  const strategy = Object.assign(new Scripted(recorded.schedule), { postponed });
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
