/** `run`: the search of a project's scenarios, in workers. */
import { randomInt } from "node:crypto";
import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { BadInput, isBadInput, type Parent, checkFolder, type ReceiptContent, type Result } from "#evidence";
import { type Account, ENDLESS, type SearchPlan, searchWhole, type Stages, type StrategyName } from "#runner";
import type { Draft } from "./draft.js";
import { GrowingLanes } from "./growing-lanes.js";
import { headerOf, withLoaded } from "./header.js";
import { type FailureListener, keep } from "./keep.js";
import type { Lanes } from "./keep-busy.js";
import { type Lane, noFindings, searchInLanes } from "./lanes.js";
import type { Project } from "./project.js";
import { type Described, refineJob, repeatJob, searchJob } from "./scenario-jobs.js";
import { findScenarios } from "./scenarios.js";
import { WorkerLost } from "./worker/worker.js";

export interface SearchOptions {
  seed?: number | undefined;
  runs?: number | undefined;
  /** A budget for each scenario, in milliseconds. With no `runs`, it is the only one. */
  time?: number | undefined;
  strategy?: StrategyName | undefined;
  shrink?: boolean | undefined;
  /** By default one, and more if the search proves long and can be split safely. */
  jobs?: number | undefined;
  shard?: [index: number, of: number] | undefined;
  /** Where to search, in place of `jobs` workers. */
  lanes?: ((scenario: Described) => Lane[] | Promise<Lanes<Lane>>) | undefined;
  /** The folder in which live runs are written as they happen. */
  out?: string | undefined;
  parents?: Parent[] | undefined;
  onProgress?: ((text: string) => void) | undefined;
}

export const randomSeed = (): number => randomInt(2 ** 31);

function planOf(scenario: Described, options: SearchOptions): SearchPlan {
  const { seed = randomSeed(), runs, time, shard, strategy = "mix", shrink } = options;
  const planned = runs ?? (time === undefined ? scenario.runs : ENDLESS);
  const [index, of] = shard ?? [1, 1];
  if (strategy === "systematic" && of > 1 && planned === ENDLESS) {
    throw new BadInput("--shard with --strategy systematic needs --runs, to say where each shard starts");
  }
  const [from, to] = [Math.ceil((planned * (index - 1)) / of), Math.ceil((planned * index) / of)];
  return { seed, strategy, planned, from, to, shard, shrink, within: time ?? Infinity };
}

function ownLanes(project: Project, { time }: Described, plan: SearchPlan, jobs: number | undefined): Lanes<Lane> {
  const maySplit = time === "virtual" && plan.strategy !== "systematic" && project.debugPort === undefined;
  if (jobs === undefined && maySplit) return new GrowingLanes(project, plan.to);
  return Array.from(
    { length: jobs ?? 1 },
    (_, at): Lane =>
      (given) =>
        project.worker(at).do(searchJob, given),
  );
}

/** A stage whose worker was lost, or whose file has been broken meanwhile, costs only a note: what the search found still stands. */
const noteOfLoss =
  (what: string) =>
  (error: unknown): { notes: string[] } => {
    if (!(error instanceof WorkerLost || isBadInput(error))) throw error;
    return { notes: [`${what}: ${error.message}.`] };
  };

/** Searches one scenario, and writes no receipt. `onFound` gets its failure before anything runs again. */
export async function searchScenario(
  project: Project,
  scenario: Described,
  options: SearchOptions,
  onFound?: (draft: Draft) => void,
): Promise<Draft> {
  const { parents = [], out, onProgress } = options;
  const plan = planOf(scenario, options);
  // Taken first: a file that is edited during a long search is not the code that ran.
  let header = headerOf(project.root, scenario, plan.seed, parents);
  const journal = scenario.time === "real" && out !== undefined ? { folder: resolve(out), header } : undefined;
  const total = plan.planned === ENDLESS ? "" : ` of ${plan.to - plan.from}`;

  const mayPassLoss = (): boolean => !project.interrupted;

  const stages: Stages = {
    async search(range) {
      const lanes = (await options.lanes?.(scenario)) ?? ownLanes(project, scenario, plan, options.jobs);
      const onRuns = (runs: number): void => onProgress?.(`${scenario.name}: ${runs}${total} runs`);
      const findings = await searchInLanes(scenario, range, { lanes, journal, onProgress: onRuns, mayPassLoss });
      header = withLoaded(project.root, header, findings.modules);
      return findings;
    },
    repeat: async (runs, exhausted) => ({
      ...noFindings(scenario),
      ...(await project
        .worker()
        .do(repeatJob, { scenario, runs, exhausted })
        .catch(noteOfLoss("The first runs could not be made again"))),
    }),
    refine(failure, shrink) {
      onProgress?.(`${scenario.name}: failed; running it again${shrink ? " and shrinking it" : ""}`);
      return project
        .worker()
        .do(refineJob, { scenario, failure, shrink })
        .catch(noteOfLoss("The failure could not be run again"));
    },
  };

  const contentOf = (each: Account): ReceiptContent => ({ ...header, ...each });
  const draftOf = (each: Account, searchMs: number): Draft => ({
    content: contentOf(each),
    searchMs,
    sourceChanged: false,
  });
  const onFailure = (found: Account): void => onFound?.(draftOf(found, 0));
  const { account, shrunkFrom, milliseconds } = await searchWhole(stages, scenario, { ...plan, onFailure });
  return { ...draftOf(account, milliseconds), shrunkFrom: shrunkFrom && contentOf(shrunkFrom) };
}

export type RunOptions = SearchOptions & FailureListener & { out: string };

/** Searches one scenario, and writes its receipt. A failure is stored as it is found, until a better account of it is. */
export async function runScenario(project: Project, scenario: Described, options: RunOptions): Promise<Result> {
  const { out, onFailure } = options;
  let found: Result | undefined;
  const store = (draft: Draft): void => {
    found = keep(project, out, draft);
    onFailure?.(found);
  };
  // A live failure is not run again, so its receipt follows at once.
  const draft = await searchScenario(project, scenario, options, scenario.time === "real" ? undefined : store);
  const result = keep(project, out, draft);
  if (found?.path && result.path === "") return found;
  if (found?.path && found.path !== result.path) rmSync(found.path, { force: true });
  if (result.receipt.verdict === "FAIL") onFailure?.(result, found);
  return result;
}

/** Searches the scenarios in files and folders, all with one seed, and writes a receipt for each. */
export async function runFiles(
  project: Project,
  paths: readonly string[],
  options: RunOptions & { name?: string | undefined },
): Promise<Result[]> {
  const seeded = { ...options, seed: options.seed ?? randomSeed() };
  const results: Result[] = [];
  const scenarios = await findScenarios(project, paths, options.name);
  checkFolder(options.out);
  for (const scenario of scenarios) results.push(await runScenario(project, scenario, seeded));
  return results;
}
