/** What happens between finding a failure and reporting it: it is run again, shrunk and explained. */
import type { Run } from "#evidence";
import type { Explanation } from "#oracle";
import type { Scenario } from "../scenario.js";
import type { Session, Trial } from "../session.js";
import { findCause } from "./cause.js";
import { noteOfDifference } from "./difference.js";
import { isFinal } from "./findings.js";
import { inputsOf } from "./inputs.js";
import { rerun } from "./rerun.js";
import { Shrinker } from "./shrink.js";

export interface Refinement {
  /** Whether the claim failed again; `undefined` if the run could not be made again. */
  repeats?: boolean;
  /** Under the same schedule, it did something else. */
  differs?: boolean;
  /** The same failure, with source lines. */
  confirmed?: Trial;
  /** The simplest failure found, which may be that one again. */
  shrunk?: Trial;
  /** Why that one failed. */
  explanation?: Explanation | undefined;
  notes: string[];
}

/** Fills in `refinement` as it goes, so a caller that must abandon it keeps what is known. */
export async function refine(
  session: Session,
  scenario: Scenario,
  failure: { claim: string; run: Run },
  shrink: boolean,
  refinement: Refinement = { notes: [] },
): Promise<Refinement> {
  if (scenario.time === "real" || isFinal(failure.run) || session.interrupted) return refinement;
  const claim = Object.keys(scenario.claims).indexOf(failure.claim);
  const fails = ({ judgements }: Trial): boolean => judgements[claim]!.verdict === "FAIL";
  const input = (await inputsOf(scenario)).of(failure.run);

  const again = await rerun(session, scenario, input, failure.run);
  if (session.interrupted) return refinement;
  const difference = noteOfDifference(failure.run, again);
  if (difference) refinement.notes.push(difference);
  refinement.differs = difference !== undefined;
  refinement.repeats = fails(again);
  if (!refinement.repeats) return refinement;
  refinement.confirmed = again;
  if (!shrink) return refinement;

  const shrinker = new Shrinker(session, scenario, claim, { input, trial: again });
  await shrinker.shrink();
  if (shrinker.isSpent) refinement.notes.push("Shrinking stopped early, so a smaller failure may exist.");
  const { best } = shrinker;
  if (session.interrupted) return refinement;
  const shrunk = await rerun(session, scenario, best.input, best.trial.run);
  if (fails(shrunk) && !shrunk.divergence) refinement.shrunk = shrunk;
  else refinement.notes.push("The shrunk failure did not repeat, so this is the failure as it was found.");
  const explained = refinement.shrunk ? { input: best.input, trial: shrunk } : { input, trial: again };
  refinement.explanation = await findCause(session, scenario, claim, explained, shrinker.cost);
  return refinement;
}
