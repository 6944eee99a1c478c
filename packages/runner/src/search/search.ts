import type { Scenario } from "../scenario.js";
import type { Session } from "../session.js";
import { seededStrategy, type StrategyName } from "../strategies/seeded.js";
import { real } from "../time/real.js";
import { addLoss, addTrial, type Findings, isFinal, newFindings } from "./findings.js";
import { inputsOf } from "./inputs.js";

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
}

/** Makes and judges a range of a search's runs, up to the first that fails. */
export async function search(session: Session, scenario: Scenario, range: Range): Promise<Findings> {
  const { seed, from, to, within = Infinity, until } = range;
  const inputs = await inputsOf(scenario);
  const findings = newFindings(Object.keys(scenario.claims), scenario.time);
  const started = real.now();
  const timed = (): Findings => Object.assign(findings, { milliseconds: real.now() - started });
  session.whenAbandoned = (trial) => addTrial(timed(), trial);

  for (let index = from; index < to && !findings.final; index++) {
    if (session.interrupted)
      return addLoss(timed(), { seed, index, shrinks: [] }, "interrupted", "the search was interrupted");
    const { origin, input, recordedInput } = inputs.draw(seed, index).forRun();
    const strategy = seededStrategy(range.strategy, seed, index);
    const trial = await session.trial(scenario, { origin, input, recordedInput, strategy, sources: false });
    addTrial(findings, trial);
    if (until && findings.final && !isFinal(trial.run))
      findings.final = findings.tally.claims.every(({ name, failure }) => failure || !until.includes(name));
    if (within < Infinity && real.now() - started >= within) break;
  }
  return timed();
}
