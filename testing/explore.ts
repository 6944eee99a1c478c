/** For tests: searches a scenario in this process, with no worker and no receipt. */
import { searchInProcess } from "../packages/explore/src/in-process.js";
import { scenario } from "../packages/runner/src/index.js";
import { ROOT } from "./project.js";

const host = { root: ROOT, worker: 0, importFresh: () => Promise.reject(new Error("world.import needs a worker")) };

/** Searches a definition, and shrinks its failure. `verdicts` has `VERDICT reason` for each claim. */
export async function explore(definition: Record<string, unknown>, { seed = 1, runs = 50, shrink = true } = {}) {
  const made = scenario({ name: "test", setup: () => undefined, ...definition } as never);
  const found = await searchInProcess(made, { seed, strategy: "mix", from: 0, to: runs }, { ...host, shrink });
  const verdicts = Object.fromEntries(found.claims.map((each) => [each.name, `${each.verdict} ${each.reason}`]));
  return { ...found, verdicts, run: found.runs[0]! };
}
