import type { RunPlan } from "../run/execution.js";
import type { Scenario } from "../scenario.js";
import type { Session } from "../session.js";
import type { Progress } from "../strategies/frontier.js";
import type { StrategyName } from "../strategies/sampler.js";
import { real } from "../node/real.js";
import { addLoss, addTrial, type Findings, isFinal, newFindings } from "./findings.js";
import { inputsOf } from "./inputs.js";
import { type Itinerary, seededItinerary } from "./itinerary.js";
import { SystematicItinerary } from "./systematic.js";

export interface Range {
  seed: number;
  strategy: StrategyName;
  /** The first run's number, and the number after the last. */
  from: number;
  to: number;
  /** Stops early, after at least one run, once this many milliseconds have passed. */
  within?: number;
  /** Goes on past failures until each of these claims has failed. */
  until?: string[] | undefined;
  /** From the findings of the range before. Without it, a systematic search must first make all the earlier runs. */
  progress?: Progress | undefined;
}

/** Makes and judges a range of a search's runs, up to the first that fails a claim other than `expectFail`. */
export async function search(session: Session, scenario: Scenario, range: Range): Promise<Findings> {
  const { seed, strategy, from, to, within = Infinity, until } = range;
  const inputs = await inputsOf(scenario);
  const findings = newFindings(Object.keys(scenario.claims), scenario.time, scenario.expectFail);
  const { resources } = session;
  const [started, madeBefore] = [real.now(), resources.milliseconds];
  function timed(): Findings {
    findings.resourceMs = resources.milliseconds - madeBefore;
    findings.milliseconds = real.now() - started - findings.resourceMs;
    return findings;
  }
  session.whenAbandoned = (trial) => addTrial(timed(), trial);
  // A live run has no schedule to enumerate.
  const itinerary: Itinerary =
    strategy === "systematic" && scenario.time === "virtual"
      ? new SystematicItinerary(inputs, seed, range.progress)
      : seededItinerary(scenario, inputs, strategy === "systematic" ? "random" : strategy, seed);

  for (let index = from; index < to && !findings.final && !findings.exhausted;) {
    if (session.interrupted)
      return addLoss(timed(), { seed, index, shrinks: [] }, "interrupted", "the search was interrupted");
    const earlier = itinerary.prerequisiteOf(index);
    const trial = await session.trial(scenario, itinerary.planOf(earlier ?? index));
    itinerary.learn?.(trial, findings);
    // An earlier run is another range's to report, unless it leaves this one unable to go on.
    if (earlier === undefined || isFinal(trial.run)) {
      addTrial(findings, trial);
      if (itinerary.extras) await addFailingExtra(session, scenario, itinerary.extras(), findings);
      if (until && findings.final && !isFinal(trial.run))
        findings.final = findings.tally.claims.every(({ name, failure }) => failure || !until.includes(name));
      index++;
      if (within < Infinity && timed().milliseconds >= within) break;
    }
  }
  return timed();
}

async function addFailingExtra(
  session: Session,
  scenario: Scenario,
  plans: Iterable<RunPlan>,
  findings: Findings,
): Promise<void> {
  for (const plan of plans) {
    if (findings.final || session.interrupted) return;
    const trial = await session.trial(scenario, plan);
    const isNews = findings.tally.claims.some(
      ({ failure }, at) => !failure && trial.judgements[at]!.verdict === "FAIL",
    );
    if (isNews || isFinal(trial.run)) addTrial(findings, trial);
  }
}
