/** The baseline: each scenario against the unchanged code, with a probe where each mutant would be. */
import type { Result } from "#evidence";
import { type Described, keep, type Project, searchScenario, type SearchOptions, type Worker } from "#project";
import type { Survey } from "./plan.js";
import { attemptJob } from "./worker/attempt-job.js";

export interface Baseline {
  scenario: Described;
  result: Result;
  reached: Set<number>;
  /** The sites that a switch in this process cannot stand in for: they ran as the code loaded, or somewhere else. */
  fixed: Set<number>;
  /** The most laps that the instrumented loops made in one run. */
  laps: number;
}

export async function runBaseline(
  project: Project,
  worker: Worker,
  scenario: Described,
  survey: Survey,
  { seed, runs, out }: Pick<SearchOptions, "seed" | "runs"> & { out: string },
): Promise<Baseline> {
  const [reached, fixed] = [new Set<number>(), new Set<number>()];
  let laps = 0;
  const lanes: SearchOptions["lanes"] = () => [
    async ({ scenario: { file, name }, range }) => {
      const variant = { kind: "survey" as const, survey };
      const found = await worker.do(attemptJob, { scenario: { file, name }, variant, runs: range, lapLimit: Infinity });
      const { atLoad, inRuns, elsewhere } = found.seen;
      for (const site of [...atLoad, ...elsewhere]) fixed.add(site);
      for (const site of [...fixed, ...inRuns]) reached.add(site);
      laps = Math.max(laps, found.seen.laps);
      return found;
    },
  ];
  const result = keep(project, out, await searchScenario(project, scenario, { seed, runs, lanes }));
  return { scenario, result, reached, fixed, laps };
}
