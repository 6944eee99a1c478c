/** `run`: a search, then the refinement of its failure. */
import { randomInt } from "node:crypto";
import { resolve } from "node:path";
import {
  BadInput,
  type Parent,
  prepareFolder,
  type ReceiptContent,
  type Result,
  type Run,
  type SearchRange,
} from "#evidence";
import { conclude, failureOf, replaceFailure, type Tally } from "#oracle";
import { countsOf, ESCAPES, type Findings, mergeFindings, type Refinement, type StrategyName } from "#runner";
import { type Draft, headerOf, keep, withLoaded } from "./draft.js";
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
  jobs?: number | undefined;
  shard?: [index: number, of: number] | undefined;
  /** Where to search, in place of `jobs` workers. */
  lanes?: ((scenario: Described) => Lane[] | Promise<Lanes<Lane>>) | undefined;
  /** The folder in which live runs are written as they happen. */
  out?: string | undefined;
  parents?: Parent[] | undefined;
  onProgress?: ((text: string) => void) | undefined;
}

/** The size of a search that only time will end. */
const ENDLESS = 2 ** 40;

export const randomSeed = (): number => randomInt(2 ** 31);

function rangeOf(scenario: Described, { runs, time, shard, strategy = "mix" }: SearchOptions): SearchRange {
  const planned = runs ?? (time === undefined ? scenario.runs : ENDLESS);
  const [index, of] = shard ?? [1, 1];
  if (strategy === "systematic" && of > 1 && planned === ENDLESS) {
    throw new BadInput("--shard with --strategy systematic needs --runs, to say where each shard starts");
  }
  return {
    strategy,
    planned,
    from: Math.ceil((planned * (index - 1)) / of),
    to: Math.ceil((planned * index) / of),
    shard,
  };
}

/** Makes some of a search's passing runs again. */
async function repeatRuns(project: Project, scenario: Described, runs: Run[], exhausted: boolean): Promise<Findings> {
  try {
    return await project.worker().do(repeatJob, { scenario, runs, exhausted });
  } catch (error) {
    if (!(error instanceof WorkerLost)) throw error;
    return { ...noFindings(scenario), notes: [`The first runs could not be made again: ${error.message}.`] };
  }
}

async function refineFailure(
  project: Project,
  scenario: Described,
  { sample }: Tally,
  failure: { claim: string; run: Run },
  shrink: boolean,
): Promise<Refinement> {
  const refinement = await project
    .worker()
    .do(refineJob, { scenario, failure, shrink })
    .catch((error: unknown): Refinement => {
      if (!(error instanceof WorkerLost)) throw error;
      return { notes: [`The failure could not be run again: ${error.message}.`] };
    });
  // A failure that an earlier run's leftovers cause may repeat exactly here, and yet not in a new process.
  const earlier = sample.filter((run) => run !== failure.run);
  if (refinement.repeats && earlier.length > 0 && !refinement.notes.some((note) => note.includes(ESCAPES))) {
    refinement.notes.push(...(await repeatRuns(project, scenario, earlier, false)).notes);
  }
  return refinement;
}

/** Checks a search that has ended, and returns the part of its range that it speaks for. */
async function settle(
  project: Project,
  scenario: Described,
  range: SearchRange,
  findings: Findings,
): Promise<SearchRange> {
  const { planned, from, to, shard } = range;
  const { tally, progress, exhausted, final, notes } = findings;
  if (planned !== ENDLESS && tally.runs < to - from && !exhausted && !final) {
    notes.push(
      `The time ran out after ${tally.runs} of ${to - from} runs${shard ? ` in shard ${shard.join("/")}` : ""}.`,
    );
  }
  if (!final && tally.runs > 0 && scenario.time === "virtual")
    mergeFindings(findings, await repeatRuns(project, scenario, tally.sample, exhausted));
  const end = findings.exhausted && !findings.final ? progress!.runs : undefined;
  if (end !== undefined && tally.runs === 0)
    findings.notes.push(`The search has only ${end} schedules, all in earlier shards.`);
  findings.exhausted &&= from === 0;
  return { ...range, to: planned === ENDLESS ? from + tally.runs : to, end };
}

/** Searches one scenario, and writes no receipt. */
export async function searchScenario(project: Project, scenario: Described, options: SearchOptions): Promise<Draft> {
  const { seed = randomSeed(), strategy = "mix", shrink = true, jobs = 1, parents = [], out, onProgress } = options;
  const range = rangeOf(scenario, options);
  const { from, to } = range;
  // Taken first: a file that is edited during a long search is not the code that ran.
  const opening = headerOf(project.root, scenario, seed, parents);
  const isLive = scenario.time === "real" && out !== undefined;
  const findings = await searchInLanes(
    scenario,
    { seed, strategy, from, to, within: options.time ?? Infinity },
    {
      lanes:
        (await options.lanes?.(scenario)) ??
        Array.from({ length: jobs }, (_, at) => (given) => project.worker(at).do(searchJob, given)),
      journal: isLive ? { folder: resolve(out), header: opening } : undefined,
      onProgress: (runs) =>
        onProgress?.(`${scenario.name}: ${runs}${range.planned === ENDLESS ? "" : ` of ${to - from}`} runs`),
    },
  );

  const { tally } = findings;
  const search = await settle(project, scenario, range, findings);
  const failure = failureOf(tally);
  let refinement: Refinement = { notes: [] };
  if (failure && scenario.time === "virtual") {
    onProgress?.(`${scenario.name}: failed; running it again${shrink ? " and shrinking it" : ""}`);
    refinement = await refineFailure(project, scenario, tally, failure, shrink);
  }

  const { repeats, confirmed, shrunk } = refinement;
  const header = withLoaded(project.root, opening, findings.modules);
  const summary = { counts: countsOf(findings), search, repeats, notes: [...findings.notes, ...refinement.notes] };
  const contentNow = (): ReceiptContent => ({ ...header, ...summary, ...conclude(tally) });
  if (confirmed) replaceFailure(tally, failure!.run, confirmed.run, confirmed.judgements);
  const draft: Draft = { content: contentNow(), searchMs: findings.milliseconds, sourceChanged: false };
  if (!shrunk) return draft;
  replaceFailure(tally, confirmed!.run, shrunk.run, shrunk.judgements);
  return { ...draft, content: contentNow(), shrunkFrom: draft.content };
}

/** Searches the scenarios in files and folders, all with one seed, and writes a receipt for each. */
export async function runFiles(
  project: Project,
  paths: readonly string[],
  options: SearchOptions & { out: string; name?: string | undefined },
): Promise<Result[]> {
  const seeded = { ...options, seed: options.seed ?? randomSeed() };
  const results: Result[] = [];
  const scenarios = await findScenarios(project, paths, options.name);
  prepareFolder(options.out);
  for (const scenario of scenarios) {
    results.push(keep(project, options.out, await searchScenario(project, scenario, seeded)));
  }
  return results;
}
