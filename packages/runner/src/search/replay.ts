/** Runs a receipt's runs against today's code. Where one no longer fits, it searches the schedules near it. */
import { type Divergence, evidenceDigest, relocate, type Run } from "#evidence";
import { pathToFileURL } from "node:url";
import { Rng } from "../rng.js";
import type { Scenario } from "../scenario.js";
import type { Session } from "../session.js";
import { Scripted } from "../strategies/scripted.js";
import { seededStrategy } from "../strategies/seeded.js";
import { real } from "../time/real.js";
import { addLoss, addTrial, type Findings, isFinal, lossIn, newFindings } from "./findings.js";
import { type Input, inputsOf } from "./inputs.js";
import { refine } from "./refine.js";
import { rerun } from "./rerun.js";

export interface Replayed {
  findings: Findings;
  divergence?: Divergence;
}

export interface Recorded {
  runs: Run[];
  /** Whether the first run failed a claim. */
  failed: boolean;
}

export async function replay(session: Session, scenario: Scenario, { runs, failed }: Recorded): Promise<Replayed> {
  const { root } = session.host;
  const inputs = await inputsOf(scenario);
  const findings = newFindings(Object.keys(scenario.claims), "real");
  const replayed: Replayed = { findings };
  const strayed: { input: Input; recorded: Run }[] = [];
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
    if (trial.divergence) replayed.divergence ??= { run: at, ...trial.divergence };
    // The same steps may now do other things, so a failure that is gone may only have moved.
    const hasChanged = (): boolean =>
      evidenceDigest(relocate(trial.run, root, pathToFileURL(root).href)) !== evidenceDigest(recorded);
    if (trial.divergence || (at === 0 && failed && !findings.final && hasChanged())) strayed.push({ input, recorded });
    if (isFinal(trial.run) && !isFinal(recorded)) break;
  }

  if (scenario.time === "real") findings.notes.push("A live run repeats its operations and faults, not its timing.");
  else if (strayed.length > 0 && !findings.final) await searchNear(session, scenario, strayed, findings);
  findings.milliseconds = real.now() - started;
  return replayed;
}

/** Each run keeps a recorded input and a first part of its schedule, often none, and goes its own way from there. */
async function searchNear(
  session: Session,
  scenario: Scenario,
  strayed: { input: Input; recorded: Run }[],
  findings: Findings,
): Promise<void> {
  findings.tally.keepAll = false;
  let made = 0;
  for (; made < scenario.runs && !findings.final; made++) {
    // The first run that strayed is the one that matters most, so it gets all of the search and the others a share.
    const { input, recorded } = strayed[made % 4 === 3 ? (made >> 2) % strayed.length : 0]!;
    const { seed } = recorded.origin;
    if (session.interrupted)
      return void addLoss(findings, recorded.origin, "interrupted", "the replay was interrupted");
    const kept = made % 2 === 0 ? 0 : Rng.of(seed, made, "near").below(recorded.schedule.length);
    const strategy = new Scripted(recorded.schedule.slice(0, kept), seededStrategy("mix", seed, made));
    let trial = await session.trial(scenario, { ...input.forRun(), strategy, sources: false });
    const claim = Object.keys(scenario.claims)[trial.judgements.findIndex(({ verdict }) => verdict === "FAIL")];
    if (claim !== undefined) {
      const found = trial;
      const { whenAbandoned } = session;
      session.whenAbandoned = () => whenAbandoned?.(found);
      const { shrunk, confirmed } = await refine(session, scenario, { claim, run: trial.run }, true);
      trial = shrunk ?? confirmed ?? trial;
    }
    addTrial(findings, trial);
  }
  findings.notes.push(
    `The code has changed, so ${made} nearby ${made === 1 ? "schedule was" : "schedules were"} tried with the same input.`,
  );
}
