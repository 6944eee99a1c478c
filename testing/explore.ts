/** For tests: searches a scenario in this process, with no worker and no receipt. */
import { failureOf, conclude, replaceFailure } from "../packages/oracle/src/index.js";
import { countsOf, type Host, refine, scenario, search, Session } from "../packages/runner/src/index.js";
import { ROOT } from "./project.js";

const host: Host = {
  root: ROOT,
  worker: 0,
  importFresh: () => Promise.reject(new Error("world.import needs a worker")),
  // vitest keeps the event loop alive, so only a silence can stand for an empty one.
  onIdle(callback) {
    const timer = setTimeout(callback, IDLE_MS);
    return () => clearTimeout(timer);
  },
};
const IDLE_MS = 1500;

/** Searches a definition, and shrinks its failure. `verdicts` has `VERDICT reason` for each claim. */
export async function explore(definition: Record<string, unknown>, { seed = 1, runs = 50 } = {}) {
  const made = scenario({ name: "test", setup: () => undefined, ...definition } as never);
  const session = new Session(host);
  try {
    const findings = await search(session, made, { seed, strategy: "mix", from: 0, to: runs });
    const failure = failureOf(findings.tally);
    const refinement = failure && (await refine(session, made, failure, true));
    const best = refinement?.shrunk ?? refinement?.confirmed;
    if (best) replaceFailure(findings.tally, failure!.run, best.run, best.judgements);
    const conclusion = conclude(findings.tally);
    const verdicts = Object.fromEntries(conclusion.claims.map((each) => [each.name, `${each.verdict} ${each.reason}`]));
    return { ...conclusion, verdicts, run: conclusion.runs[0]!, counts: countsOf(findings), refinement };
  } finally {
    await session.close();
  }
}
