/** The jobs that load a user's scenarios. They run in a worker. */
import { BadInput, type Mutation, readReceipt, type ReceiptHeader, type Run } from "#evidence";
import { type Claims, checkClaims, COMPLETES, completes, type Conclusion, type Explained, judgeRuns } from "#oracle";
import * as runner from "#runner";
import type { Overlay } from "./modules/overlay.js";
import { scenariosIn } from "./exported.js";
import { keepHeapTight } from "./heap.js";
import { job, type Workplace } from "./worker/job.js";
import { tuneV8 } from "./worker/v8-flags.js";

/** How a scenario is named across processes. */
export interface ScenarioRef {
  /** Within the project. */
  file: string;
  name: string;
  mutation?: Mutation | undefined;
}

/** What a supervisor needs to know of a scenario. */
export interface Described extends ScenarioRef, Pick<runner.Scenario, "time" | "runs" | "timeout" | "expectFail"> {
  /** The export that holds it, alone or in a group. */
  exportName: string;
  claims: [name: string, predicate: string][];
  /** The project files that loading it loaded. */
  modules: string[];
}

/** A job's result, with the project files that its runs loaded too. */
export type WithModules<T> = T & { modules?: string[] };

const LOAD_MS = 30_000;

/** Taken at load, before a user's code can stub them. */
const { cpuUsage } = process;
const { rss } = process.memoryUsage;

/** What the shared resources were made for. Another file's key, or a mutant's code, must not find them. */
let resourceOwner: string | undefined;

/** Imports a project file under the time limit for loading. */
export async function loadFile(
  { loader, allow }: Workplace,
  file: string,
  change?: Mutation | Overlay,
): Promise<Record<string, unknown>> {
  allow(LOAD_MS, "loading it");
  // An idle process is no sign that it is stuck: a top-level await may be waiting for an unref'd timer or socket.
  const exports = await loader.import(file, change);
  allow(LOAD_MS, "its input");
  return exports;
}

/** Disposes of the shared resources, unless they were made for this file's scenarios. */
export async function keepResourcesFor({ loader, session }: Workplace, file: string): Promise<void> {
  const owner = JSON.stringify([file, loader.copy]);
  if (owner !== resourceOwner) await session.resources.dispose();
  resourceOwner = owner;
}

/** Loads a scenario and hands it to `use`. A misuse of the API that shows on the way is blamed on its file. */
export async function withScenario<T>(
  workplace: Workplace,
  { file, name, mutation }: ScenarioRef,
  use: (scenario: runner.Scenario) => Promise<T>,
  overlay?: Overlay,
): Promise<T> {
  const [, scenario] = scenariosIn(await loadFile(workplace, file, overlay ?? mutation), file).get(name) ?? [];
  if (!scenario) throw new BadInput(`${file} exports no scenario named "${name}"`);
  if (overlay) tuneV8("mutants");
  await keepResourcesFor(workplace, file);
  try {
    return await use(scenario);
  } catch (error) {
    throw error instanceof BadInput ? new BadInput(`${file}: ${error.message}`) : error;
  }
}

/** Adds the loaded modules to a result. One that had to be abandoned goes without. */
async function withModules<T extends object>(
  { loader }: Workplace,
  file: string,
  work: Promise<T>,
): Promise<WithModules<T>> {
  return { ...(await work), modules: loader.modulesOf(file) };
}

export const describeJob = job(import.meta.url, "describeJob", async (workplace, ref: Omit<ScenarioRef, "name">) => {
  const scenarios = scenariosIn(await loadFile(workplace, ref.file, ref.mutation), ref.file);
  if (scenarios.size === 0) throw new BadInput(`${ref.file} exports no scenario: export default scenario({ … })`);
  const modules = workplace.loader.modulesOf(ref.file);
  return [...scenarios.values()].map(([exportName, { name, time, runs, timeout, expectFail, claims }]): Described => {
    const predicates = Object.entries(claims).map(([claim, { predicate }]): [string, string] => [claim, predicate]);
    return { ...ref, name, exportName, time, runs, timeout, expectFail, claims: predicates, modules };
  });
});

/** Where a live run is written as it happens. */
export interface Journaled {
  journal?: { folder: string; header: ReceiptHeader } | undefined;
}

export interface SearchArgument extends Journaled {
  scenario: ScenarioRef;
  range: runner.Range;
}

/** A range's findings. Unless it was abandoned, they say what it took, and whether the worker could disturb another. */
export type Searched = WithModules<runner.Findings> & { usage?: { cpuMs: number; bytes: number; isShared: boolean } };

export const searchJob = job(
  import.meta.url,
  "searchJob",
  (workplace, { scenario: ref, range, journal }: SearchArgument) =>
    withScenario(workplace, ref, async (scenario): Promise<Searched> => {
      if (journal) workplace.journalTo(journal.folder, journal.header);
      // The first run may fail, and then nothing would be worth optimising.
      if (range.to > 1) tuneV8("search");
      const before = cpuUsage();
      const found = await withModules(workplace, ref.file, runner.search(workplace.session, scenario, range));
      const { user, system } = cpuUsage(before);
      return { ...found, usage: { cpuMs: (user + system) / 1000, bytes: rss(), isShared: runner.hasSharedUse() } };
    }),
);

export const refineJob = job(
  import.meta.url,
  "refineJob",
  (workplace, given: { scenario: ScenarioRef; failure: { claim: string; run: Run }; shrink: boolean }) =>
    withScenario(workplace, given.scenario, (scenario) => {
      const refinement: runner.Refinement = { notes: [] };
      workplace.session.whenAbandoned = () => refinement;
      return runner.refine(workplace.session, scenario, given.failure, given.shrink, refinement);
    }),
);

export const repeatJob = job(
  import.meta.url,
  "repeatJob",
  (workplace, given: { scenario: ScenarioRef; runs: Run[]; exhausted: boolean }) =>
    withScenario(workplace, given.scenario, (scenario) =>
      runner.repeat(workplace.session, scenario, given.runs, given.exhausted),
    ),
);

export const replayJob = job(
  import.meta.url,
  "replayJob",
  (workplace, { scenario: ref, recorded, journal }: Journaled & { scenario: ScenarioRef; recorded: runner.Recorded }) =>
    withScenario(workplace, ref, (scenario) => {
      if (journal) workplace.journalTo(journal.folder, journal.header);
      return withModules(workplace, ref.file, runner.replay(workplace.session, scenario, recorded));
    }),
);

/** Where claims come from: a scenario, or a module whose default export is `{ name: claim }`. */
export type ClaimsSource = { scenario: ScenarioRef } | { file: string; withCompletes: boolean; timeout?: number };

export interface Judged extends Omit<Conclusion, "runs"> {
  /** The positions, among the given runs, of those that the verdicts cite, in the order in which to keep them. */
  order: number[];
  milliseconds: number;
  modules: string[];
}

const CLAIMS_FILE_MS = 60_000;

export const judgeJob = job(
  import.meta.url,
  "judgeJob",
  async (workplace, given: { source: ClaimsSource; runs: Run[] | { receipt: string }; causes?: Explained[] }) => {
    const { source } = given;
    if (!Array.isArray(given.runs)) keepHeapTight();
    const runs = Array.isArray(given.runs) ? given.runs : readReceipt(given.runs.receipt).runs;
    const judge = (file: string, claims: Claims, timeout: number): Judged => {
      const events = runs.reduce((sum, run) => sum + run.events.length, 0);
      const limit = "file" in source ? source.timeout : undefined;
      workplace.allow(limit ?? runner.judgingTime({ claims, timeout }, events), "a claim");
      const started = performance.now();
      const { runs: kept, ...verdicts } = judgeRuns(claims, runs, given.causes);
      const positions = new Map(runs.map((run, at) => [run, at]));
      const order = kept.map((run) => positions.get(run)!);
      return {
        ...verdicts,
        order,
        milliseconds: performance.now() - started,
        modules: workplace.loader.modulesOf(file),
      };
    };
    if ("scenario" in source) {
      return withScenario(workplace, source.scenario, async ({ claims, timeout }) =>
        judge(source.scenario.file, claims, timeout),
      );
    }
    const claims = checkClaims((await loadFile(workplace, source.file))["default"], `${source.file}'s default export`);
    return judge(source.file, source.withCompletes ? { ...claims, [COMPLETES]: completes } : claims, CLAIMS_FILE_MS);
  },
);
