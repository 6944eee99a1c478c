/** The job that runs a scenario against a variant of the code, and says what the probes saw. */
import { join } from "node:path";
import type { Run } from "#evidence";
import { failureOf, replaceFailure } from "#oracle";
import { job, type ScenarioRef, type WithModules, withScenario, type Workplace } from "#project";
import { type Findings, type Range, refine, replay, type Scenario, search } from "#runner";
import { discardCopies, overlayFor, type Variant } from "./overlays.js";

export interface Attempt {
  scenario: ScenarioRef;
  variant: Variant;
  /** A part of a search, or one recorded input and schedule. */
  runs: Range | Run;
  /** The laps that the instrumented loops may make in one run. */
  lapLimit: number;
}

export interface Seen {
  /** The sites reached as the scenario's file loaded, in its runs, and in other threads and processes. */
  atLoad: number[];
  inRuns: number[];
  elsewhere: number[];
  /** The most laps in one run. */
  laps: number;
  spun: boolean;
  loadFailed: boolean;
}

export type Attempted = WithModules<Findings> & { seen: Seen; repeats?: boolean | undefined };

export const attemptJob = job(import.meta.url, "attemptJob", (workplace, attempt: Attempt): Promise<Attempted> => {
  const { scenario: ref, variant, lapLimit } = attempt;
  const { root, loader, session } = workplace;
  const { probes } = loader;
  const overlay = overlayFor(root, variant, JSON.stringify(ref));
  Object.assign(probes, { active: -1, laps: 0, lapLimit, spun: false, loading: 0 }).take();

  async function watch(scenario: Scenario): Promise<Attempted> {
    const atLoad = probes.take();
    let laps = 0;
    const withSeen = (findings: Findings): Attempted => {
      const { sites: elsewhere, loadFailed } = loader.reports;
      const modules = loader.modulesOf(ref.file);
      // Imported data, such as JSON, is read by the thread of the hooks, which has no probes.
      const imported = modules.flatMap((file) => overlay?.sitesByFile?.[join(root, file)] ?? []);
      const seen = {
        atLoad: [...atLoad, ...imported],
        inRuns: probes.take(),
        elsewhere,
        laps: Math.max(laps, probes.laps),
        spun: probes.spun,
        loadFailed: loadFailed || probes.loading > 0,
      };
      return { ...findings, modules, seen };
    };

    let answering: typeof session.whenAbandoned;
    const setup: Scenario["setup"] = (world) => {
      if (probes.spun) throw new Error("a loop was stopped in the run before");
      laps = Math.max(laps, probes.laps);
      probes.laps = 0;
      const theirs = session.whenAbandoned!;
      if (theirs !== answering) session.whenAbandoned = answering = (trial) => withSeen(findingsIn(theirs(trial)));
      return scenario.setup(world);
    };

    if (variant.kind === "survey") probes.active = variant.active ?? -1;
    const { findings, repeats } = await makeRuns(workplace, { ...scenario, setup }, attempt);
    probes.active = -1;
    return { ...withSeen(findings), repeats };
  }
  return withScenario(workplace, ref, watch, overlay);
});

/** A search answers with its findings, and a replay with something that holds them. */
const findingsIn = (answer: unknown): Findings => (answer as { findings?: Findings }).findings ?? (answer as Findings);

async function makeRuns(
  { session, loader }: Workplace,
  scenario: Scenario,
  { runs, variant }: Attempt,
): Promise<{ findings: Findings; repeats?: boolean | undefined }> {
  if ("events" in runs) {
    // With no runs to spare, a schedule that no longer fits starts no search of its own.
    const { findings } = await replay(session, { ...scenario, runs: 0 }, { runs: [runs], failed: [] });
    return { findings: { ...findings, notes: [] } };
  }
  const findings = await search(session, scenario, runs);
  const failure = failureOf(findings.tally);
  const isBaseline = variant.kind === "survey" && variant.active === undefined;
  if (!failure || isBaseline || !findings.final || loader.probes.spun) return { findings };

  session.whenAbandoned = () => findings;
  const { repeats, confirmed, notes } = await refine(session, scenario, failure, false);
  if (confirmed) replaceFailure(findings.tally, failure.run, confirmed.run, confirmed.judgements);
  findings.notes.push(...notes);
  return { findings, repeats };
}

export const discardJob = job(import.meta.url, "discardJob", discardCopies);
