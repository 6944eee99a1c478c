/** `mutate`: the baseline, and then each mutant against the scenarios that reach it. */
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { BadInput, checkFolder, type ReceiptContent } from "#evidence";
import {
  type Described,
  describeFile,
  digestModules,
  keep,
  keepBusy,
  type Lanes,
  type Project,
  projectPath,
  randomSeed,
  WorkerLost,
} from "#project";
import { type Baseline, checksFor, loadSurvey, runBaseline } from "./baseline.js";
import { judgeMutant } from "./judge-mutant.js";
import { LastKills } from "./last-kills.js";
import { type Listing, type Planned, planMutants, type Survey } from "./plan.js";
import type { MutantResult, MutationResults } from "./results.js";
import type { MutantLane, MutantOutcome } from "./task.js";
import { catalogueJob } from "./worker/catalogue-job.js";

export interface MutateOptions {
  /** The folder for receipts. */
  out: string;
  seed?: number | undefined;
  /** Runs for each scenario, in place of its own number. */
  runs?: number | undefined;
  jobs?: number | undefined;
  shard?: [index: number, of: number] | undefined;
  /** Only the mutants whose names hold this text. */
  name?: string | undefined;
  /**
   * Find every claim that each mutant makes fail, in every scenario, rather than stop at a kill. That takes a whole
   * search for each, so `unless-named` spares the mutants that have a `killedBy`.
   */
  everyClaim?: boolean | "unless-named" | undefined;
  /** Where to judge mutants, in place of `jobs` workers. The baseline runs here. */
  lanes?: ((workload: Workload) => Promise<Lanes<MutantLane>>) | undefined;
  onProgress?: ((text: string) => void) | undefined;
}

/** The project files that judging a catalogue's mutants takes. */
export interface Workload {
  catalogue: string;
  scenarioFiles: string[];
  /** What the baseline loaded, and what the mutants change. */
  modules: string[];
}

/** Runs the catalogue in a file. It writes the receipts of the baseline and of each kill. */
export async function runCatalogue(project: Project, path: string, options: MutateOptions): Promise<MutationResults> {
  const started = performance.now();
  const { root } = project;
  const { out, seed = randomSeed(), jobs = 1, onProgress } = options;
  const file = projectPath(root, path);
  if (statSync(path).isDirectory()) throw new BadInput(`${path}: is a folder: give one catalogue's file`);
  const workers = Array.from({ length: jobs }, (_, at) => project.worker(at));
  // A worker takes longer to start than most mutants take to judge, so the others start while the first is busy.
  const warm = workers.slice(1, availableParallelism()).map((worker) =>
    worker.do(catalogueJob, file).then(
      () => worker,
      () => undefined,
    ),
  );
  const { listing, scenarios } = await openCatalogue(project, file);
  const { mutants: all, survey } = planMutants(root, file, listing);
  const chosen = choose(all, file, options);
  checkFolder(out);
  const opening = new Map(
    digestModules(root, [
      ...scenarios.flatMap(({ modules }) => modules),
      ...chosen.map(({ mutation }) => mutation.file),
    ]),
  );

  for (const idle of warm.slice(scenarios.length - 1))
    void idle.then((worker) => worker && loadSurvey(worker, scenarios[0]!, survey));
  const baselines = await inLanes(workers, scenarios, (worker, scenario) => {
    onProgress?.(`baseline: ${scenario.name}`);
    return runBaseline(project, worker, scenario, survey, { seed, runs: options.runs, out });
  });
  const isSound = baselines.every(({ result }) => result.receipt.verdict === "PASS");
  const cheapestFirst = baselines.toSorted((a, b) => a.result.searchMs - b.result.searchMs);
  const lastKills = new LastKills(out);

  async function judge(lane: MutantLane, mutant: Planned): Promise<MutantOutcome> {
    const { mutation, killedBy } = mutant;
    if (!isSound) return inDoubt("the baseline is not PASS");
    if (project.interrupted) return inDoubt("the run was interrupted");
    const checks = checksFor(mutant, cheapestFirst, lastKills.get(mutation), options.runs);
    if (checks.length === 0) return { status: "not-reached", failures: [] };
    const everyClaim = options.everyClaim === "unless-named" ? killedBy === undefined : options.everyClaim;
    return lane({ mutation, killedBy, seed, checks, survey, everyClaim }).catch((error: unknown) => {
      if (!(error instanceof WorkerLost)) throw error;
      return inDoubt(error.message);
    });
  }

  /** It lets the lane take its next mutant first, so that no worker waits for the disk. */
  function write(result: MutantResult, content: ReceiptContent): Promise<void> {
    const written = setImmediate().then(() => {
      result.receipt = keep(project, out, { content, searchMs: 0, sourceChanged: false }).path;
      lastKills.set(result.mutation, result.receipt);
    });
    written.catch(() => project.interrupt());
    return written;
  }

  let done = 0;
  const lanes =
    (isSound ? await options.lanes?.(workloadOf(file, baselines, survey)) : undefined) ??
    workers.map(
      (worker): MutantLane =>
        async (task) =>
          unlessEdited(root, opening, await judgeMutant(root, worker, task)),
    );
  const writes: Promise<void>[] = [];
  const mutants = await inLanes(lanes, chosen, async (lane, mutant) => {
    onProgress?.(`${done++} of ${chosen.length} mutants: ${mutant.mutation.name}`);
    const began = performance.now();
    const outcome = mutant.stale === undefined ? await judge(lane, mutant) : undefined;
    const result = { ...resultOf(mutant, outcome, baselines), elapsedMs: Math.round(performance.now() - began) };
    if (outcome?.kill) writes.push(write(result, outcome.kill));
    return result;
  });
  await Promise.all(writes);
  lastKills.save();
  const elapsedMs = Math.round(performance.now() - started);
  return { root, catalogue: file, seed, elapsedMs, baselines: baselines.map(({ result }) => result), mutants };
}

const inDoubt = (message: string): MutantOutcome => ({ status: "inconclusive", message, failures: [] });

/**
 * Each mutant's copy is read from the disk, so after an edit it is no longer one change away from the baseline: the
 * edit could kill it. A queue's workers check their own checkouts.
 */
function unlessEdited(root: string, opening: Map<string, string>, outcome: MutantOutcome): MutantOutcome {
  const now = outcome.kill?.modules ?? digestModules(root, opening.keys());
  const [edited] = now.find(([path, digest]) => digest !== (opening.get(path) ?? digest)) ?? [];
  return edited === undefined ? outcome : inDoubt(`${edited} was edited after the baseline began: run it again`);
}

const workloadOf = (catalogue: string, baselines: Baseline[], { written, generate }: Survey): Workload => ({
  catalogue,
  scenarioFiles: [...new Set(baselines.map(({ scenario }) => scenario.file))],
  modules: [
    ...baselines.flatMap(({ result }) => result.receipt.modules.map(([path]) => path)),
    ...written.map(({ file }) => file),
    ...generate,
  ],
});

async function openCatalogue(project: Project, file: string): Promise<{ listing: Listing; scenarios: Described[] }> {
  const { scenarios: refs, ...listing } = await project
    .worker()
    .do(catalogueJob, file)
    .catch((error: unknown) => {
      throw error instanceof WorkerLost ? new BadInput(`${file}: ${error.message}`) : error;
    });
  const scenarios: Described[] = [];
  for (const ref of refs)
    scenarios.push((await describeFile(project, ref.file)).find(({ name }) => name === ref.name)!);

  const known = scenarios.find(({ expectFail }) => expectFail !== undefined);
  if (known) {
    const why = `expects "${known.expectFail}" to fail, and a baseline must PASS: leave it out of the catalogue`;
    throw new BadInput(`${file}: the scenario "${known.name}" ${why}`);
  }
  const claims = new Set(scenarios.flatMap((scenario) => scenario.claims.map(([name]) => name)));
  const stray = listing.mutants.find(({ killedBy }) => killedBy !== undefined && !claims.has(killedBy));
  if (stray) {
    const names = [...claims].map((name) => JSON.stringify(name)).join(", ");
    throw new BadInput(
      `${file}: mutant "${stray.name}": killedBy names no claim: "${stray.killedBy}". There are ${names}`,
    );
  }
  return { listing, scenarios };
}

function choose(all: Planned[], file: string, { name = "", shard: [index, of] = [1, 1] }: MutateOptions): Planned[] {
  const named = all.filter(({ mutation }) => mutation.name.toLowerCase().includes(name.toLowerCase()));
  if (named.length === 0) throw new BadInput(`${file}: no mutant's name holds "${name}"`);
  return named.filter((_, at) => at % of === index - 1);
}

function resultOf(
  mutant: Planned,
  outcome: MutantOutcome | undefined,
  baselines: Baseline[],
): Omit<MutantResult, "elapsedMs"> {
  const { mutation, operator, start, site, stale, equivalent } = mutant;
  const { status = "stale", message = stale, failures = [] } = outcome ?? {};
  const isExcused = equivalent !== undefined && (status === "survived" || status === "not-reached");
  const isMismarked = equivalent !== undefined && status === "killed";
  return {
    name: mutation.name,
    status: isExcused ? "equivalent" : status,
    killedBy: status === "killed" ? [...new Set(failures.map(({ claim }) => claim))] : [],
    message: isExcused ? equivalent : isMismarked ? "it is marked equivalent, and it is not" : message,
    mutation,
    operator,
    start,
    failures,
    reachedBy: baselines
      .filter(({ reached }) => reached.has(site!))
      .map(({ scenario: { file, name } }) => ({ file, name })),
  };
}

/** Gives each item to the next lane that is free. The results keep the items' order. */
async function inLanes<L, T, R>(lanes: Lanes<L>, items: T[], work: (lane: L, item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  let next = 0;
  const takeNext = async (lane: L): Promise<void> => {
    const at = next++;
    results[at] = await work(lane, items[at]!);
  };
  await keepBusy(lanes, () => next < items.length, takeNext);
  return results;
}
