/** Looks for nondeterminism in a search that found no failure, by making some of its runs again. */
import type { Run } from "#evidence";
import type { Scenario } from "../scenario.js";
import type { Session } from "../session.js";
import { real } from "../node/real.js";
import { noteOfDifference } from "./difference.js";
import { addTrial, type Findings, isFinal, newFailureIn, newFindings } from "./findings.js";
import { inputsOf } from "./inputs.js";
import { rerun } from "./rerun.js";

/** The second sees what the first left behind, even in a new worker. */
const LEAST_REPEATS = 2;
/** Before a search may call itself exhaustive, it must be harder to fool with a coin. */
const THOROUGH = { repeats: 30, milliseconds: 1000 };

/**
 * Returns findings to merge after the search's: a note if a run differed, and that run if it failed or was cut short.
 * A difference alone changes no verdict, since correct code may record a `randomUUID()`.
 */
export async function repeat(session: Session, scenario: Scenario, runs: Run[], exhausted: boolean): Promise<Findings> {
  const inputs = await inputsOf(scenario);
  const findings = newFindings(Object.keys(scenario.claims), scenario.time, scenario.expectFail);
  const deadline = real.now() + THOROUGH.milliseconds;
  const goesOn = (made: number): boolean =>
    made < LEAST_REPEATS || (exhausted && made < THOROUGH.repeats && real.now() < deadline);
  session.whenAbandoned = (trial) => addTrial(findings, trial);

  for (let made = 0; goesOn(made); made++) {
    const run = runs[made % runs.length]!;
    const again = await rerun(session, scenario, inputs.of(run), run, false);
    if (session.interrupted) return findings;
    let note = noteOfDifference(run, again);
    if (isFinal(again.run) || newFailureIn(findings, again) !== undefined) addTrial(findings, again);
    else if (note) {
      // Source lines cost more than the rest of a run, so they are taken only once there is something to point at.
      const located = noteOfDifference(run, await rerun(session, scenario, inputs.of(run), run));
      if (located && !session.interrupted) note = located;
    }
    if (note) Object.assign(findings, { differs: true, notes: [note] });
    if (note || findings.final) return findings;
  }
  return Object.assign(findings, { exhausted });
}
