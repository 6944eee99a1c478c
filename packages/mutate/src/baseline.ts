/** The baseline: each scenario against the unchanged code, with a probe where each mutant would be. */
import type { Receipt, Result } from "#evidence";
import { type Described, type Project, runScenario, type SearchOptions, type Worker } from "#project";
import type { Planned, Survey } from "./plan.js";
import type { Check } from "./task.js";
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

/** A loop spins once it has made this many times the baseline's laps, and at least the least. */
const LAPS = { times: 100, least: 1_000_000 };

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
  const result = await runScenario(project, scenario, { seed, runs, lanes, out });
  return { scenario, result, reached, fixed, laps };
}

/** Has a worker with no baseline to run load the survey meanwhile. If that goes wrong, so does the baseline. */
export function loadSurvey(worker: Worker, { file, name }: Described, survey: Survey): void {
  const runs = { seed: 0, strategy: "mix" as const, from: 0, to: 0 };
  worker
    .do(attemptJob, { scenario: { file, name }, variant: { kind: "survey", survey }, runs, lapLimit: Infinity })
    .catch(() => undefined);
}

/** The scenarios that reach a mutant. The one that killed it last time goes first, even if this baseline missed it. */
export function checksFor(
  { site, isSwitch, killedBy }: Planned,
  baselines: Baseline[],
  last: Receipt | undefined,
  runs?: number,
): Check[] {
  const killedLast = ({ scenario }: Baseline): boolean => scenario.file === last?.file && scenario.name === last.name;
  const others = baselines.filter((each) => !killedLast(each) && each.reached.has(site!));
  return [...baselines.filter(killedLast), ...others].map((each) => {
    const { scenario, result, laps, fixed } = each;
    const isVirtual = scenario.time === "virtual";
    return {
      scenario,
      runs: runs ?? scenario.runs,
      baseline: result.receipt.digest,
      lapLimit: Math.max(LAPS.least, LAPS.times * laps),
      switchAt: isSwitch && isVirtual && !fixed.has(site!) ? site : undefined,
      lastKill:
        isVirtual && killedLast(each)
          ? last!.runs[last!.claims.find(({ name }) => name === killedBy)?.run ?? 0]
          : undefined,
    };
  });
}
