/** Runs a receipt's runs against today's code. Where one no longer fits, it searches the schedules near it. */
import type { Divergence, Run } from "#evidence";
import { type Explained, explainFailure, type Explanation, keepCauses } from "#oracle";
import { Rng } from "../rng.js";
import type { Scenario } from "../scenario.js";
import type { Session } from "../session.js";
import { Nearby } from "../strategies/nearby.js";
import { Sampler } from "../strategies/sampler.js";
import { Scripted } from "../strategies/scripted.js";
import type { Strategy } from "../kernel/strategy.js";
import { real } from "../node/real.js";
import { findCause } from "./cause.js";
import { addLoss, addTrial, type Findings, isFinal, lossIn, newFailureIn, newFindings } from "./findings.js";
import { type Input, type Inputs, inputsOf } from "./inputs.js";
import { refine } from "./refine.js";
import { isSameRun, rerun } from "./rerun.js";
import { sendsAtOnce } from "./server-order.js";
import type { Failure } from "./shrink.js";

export interface Replayed {
  findings: Findings;
  divergence?: Divergence;
}

export interface Recorded {
  runs: Run[];
  /** The claims that they failed. */
  failed: string[];
  /** The code is as it was, so a failure that stays away by luck is still there. */
  isUnchanged?: boolean;
  /** Whether the failure happened again when it was first run again. */
  repeats?: boolean | undefined;
  causes?: Explained[];
}

/** A known failure is looked for this often, however few runs its scenario asks for. */
const LEAST_NEAR_RUNS = 100;
/** With real time: the most runs, and the time after which no further one starts. */
const LIVE_TRIES = { runs: 10, milliseconds: 20_000 };

export async function replay(session: Session, scenario: Scenario, record: Recorded): Promise<Replayed> {
  const { runs, failed, causes = [] } = record;
  const inputs = await inputsOf(scenario);
  const findings = newFindings(Object.keys(scenario.claims), "real", scenario.expectFail);
  const isGone = (): boolean =>
    !findings.final && findings.tally.claims.some(({ name, failure }) => !failure && failed.includes(name));
  const replayed: Replayed = { findings };
  const strayed: { input: Input; recorded: Run }[] = [];
  const made: (Failure | undefined)[] = [];
  const started = real.now();
  session.whenAbandoned = (trial) => ({ ...replayed, findings: addTrial(findings, trial) });

  for (const [at, recorded] of runs.entries()) {
    if (session.interrupted)
      return { ...replayed, findings: addLoss(findings, recorded.origin, "interrupted", "the replay was interrupted") };
    const loss = lossIn(recorded);
    if (loss) {
      addLoss(findings, recorded.origin, loss.name, `the recorded search is incomplete: ${loss.message}`);
      continue;
    }
    const input = inputs.of(recorded);
    const trial = await rerun(session, scenario, input, recorded);
    addTrial(findings, trial);
    if (causes.length > 0) made[at] = { input, trial };
    if (trial.divergence) replayed.divergence ??= { run: at, ...trial.divergence };
    // The same steps may now do other things, so a failure that is gone may only have moved.
    const hasChanged = (): boolean => !isSameRun(session, trial.run, recorded);
    if (trial.divergence || input.isStandIn || (at === 0 && isGone() && hasChanged()))
      strayed.push({ input, recorded });
    if (isFinal(trial.run) && !isFinal(recorded)) break;
  }

  keepCauses(findings.tally, causes, (at) =>
    made[at] && isSameRun(session, made[at].trial.run, runs[at]!) ? made[at].trial : undefined,
  );
  if (made[0]) await explainAnew(session, scenario, made[0], findings);

  if (scenario.time === "real") {
    findings.notes.push("A live run repeats its operations and faults, not its timing.");
    if (isGone()) await persist(session, scenario, inputs, runs[0]!, findings, isGone);
  } else if (strayed.length > 0 && !findings.final) {
    await searchNear(
      session,
      scenario,
      inputs,
      strayed,
      findings,
      Math.max(scenario.runs, failed.length > 0 ? LEAST_NEAR_RUNS : 0),
    );
  }
  if (isGone() && record.isUnchanged && (scenario.time === "real" || record.repeats === false || sendsAtOnce(runs[0]!)))
    addLoss(findings, runs[0]!.origin, "gap", "the recorded failure did not return, but the code has not changed");
  findings.milliseconds = real.now() - started;
  return replayed;
}

/** For a failure that had a cause, if that no longer fits the code. */
async function explainAnew(session: Session, scenario: Scenario, failure: Failure, { tally }: Findings): Promise<void> {
  const { run, judgements } = failure.trial;
  const claim = judgements.findIndex(({ verdict }) => verdict === "FAIL");
  if (claim < 0 || isFinal(run) || tally.claims.some(({ explanation }) => explanation)) return;
  const explanation = await findCause(session, scenario, claim, failure);
  if (explanation) explainFailure(tally, explanation);
}

/** A live failure depends on timing, so one run without it shows little. */
async function persist(
  session: Session,
  scenario: Scenario,
  inputs: Inputs,
  failure: Run,
  findings: Findings,
  isGone: () => boolean,
): Promise<void> {
  const deadline = real.now() + LIVE_TRIES.milliseconds;
  let made = 1;
  for (; made < LIVE_TRIES.runs && real.now() < deadline && isGone() && !session.interrupted; made++)
    addTrial(findings, await rerun(session, scenario, inputs.of(failure), failure));
  if (!isGone()) return;
  const tries = made === 1 ? "one try" : `${made} tries`;
  findings.notes.push(`The recorded failure did not return in ${tries}. That alone does not show that it is gone.`);
}

/**
 * Each run keeps a recorded input. Half of them follow its schedule by a guess at what has changed. The others search
 * afresh, as `run` would, and some of those only after a first part of the schedule.
 */
async function searchNear(
  session: Session,
  scenario: Scenario,
  inputs: Inputs,
  strayed: { input: Input; recorded: Run }[],
  findings: Findings,
  runs: number,
): Promise<void> {
  findings.tally.keepAll = false;
  const { seed } = strayed[0]!.recorded.origin;
  const sampler = new Sampler("mix", seed);
  let [made, fresh] = [0, 0];
  function strategyFor({ schedule }: Run): Strategy {
    const rng = Rng.of(seed, made, "near");
    if (made % 2 === 0) return new Nearby(schedule, rng);
    if (made % 8 !== 7) return sampler.strategyOf(fresh++);
    const kept = schedule.slice(0, rng.below(schedule.length));
    return new Scripted(kept, new Sampler("pos", seed).strategyOf(made));
  }

  for (; made < runs && !findings.final; made++) {
    // The first run that strayed is the one that matters most. The others get a share.
    const { input, recorded } = strayed[made % 8 >= 6 ? (made >> 3) % strayed.length : 0]!;
    if (session.interrupted)
      return void addLoss(findings, recorded.origin, "interrupted", "the replay was interrupted");
    const strategy = strategyFor(recorded);
    // A stand-in may have nothing to do with the failure, so the fresh runs draw their own.
    const given = input.isStandIn && made % 2 === 1 ? inputs.draw(seed, made >> 1) : input;
    let trial = await session.trial(scenario, { ...given.forRun(), strategy, sources: false });
    const claim = newFailureIn(findings, trial);
    let explanation: Explanation | undefined;
    if (claim !== undefined) {
      const found = trial;
      const { whenAbandoned } = session;
      session.whenAbandoned = () => whenAbandoned?.(found);
      const refined = await refine(session, scenario, { claim, run: trial.run }, true);
      trial = refined.shrunk ?? refined.confirmed ?? trial;
      explanation = refined.explanation;
    }
    addTrial(findings, trial);
    if (explanation) explainFailure(findings.tally, explanation);
  }
  const tried = `${made} nearby ${made === 1 ? "schedule was" : "schedules were"} tried`;
  findings.notes.push(
    strayed[0]!.input.isStandIn
      ? `The recorded input has classes or functions and could not be drawn again, so ${tried} with new inputs.`
      : `The run differs from its record, so ${tried} with the same input.`,
  );
}
