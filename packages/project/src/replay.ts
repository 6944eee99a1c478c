/** `replay`: a receipt's inputs and schedules, run against today's code. */
import { resolve } from "node:path";
import type { Parent, Receipt, Run } from "#evidence";
import { causesOf, conclude } from "#oracle";
import { addLoss, countsOf, type Replayed } from "#runner";
import { type Draft, withGoneClaims } from "./draft.js";
import { headerOf, withLoaded } from "./header.js";
import { rejudgeHistory } from "./histories.js";
import { noFindings } from "./lanes.js";
import { hasChanged } from "./modules/digests.js";
import type { Project } from "./project.js";
import { replayJob, type WithModules } from "./scenario-jobs.js";
import { scenarioOf } from "./scenarios.js";
import { WorkerLost } from "./worker/worker.js";

export interface ReplayOptions {
  /** The scenario's file, if it has moved. */
  scenario?: string | undefined;
  /** The folder in which live runs are written as they happen. */
  out?: string | undefined;
}

/** What every result that starts from a receipt says of it. */
export const descentFrom = ({ root }: Project, receipt: Receipt): Pick<Draft, "sourceChanged" | "used"> => ({
  sourceChanged: hasChanged(root, receipt.modules),
  used: { kept: receipt.runs.length, of: Math.max(receipt.counts.runs, receipt.runs.length) },
});

/** A live replay needs to know only how a run ended, and whether it had other events. They may be millions. */
const outline = (run: Run): Run => ({
  ...run,
  events: run.events.filter(({ id, kind }) => id < 2 || kind === "incident"),
});

/** Replays a receipt, which was read from `path`, and writes nothing. A history cannot be run, so it is judged. */
export async function replayReceipt(
  project: Project,
  path: string,
  receipt: Receipt,
  options: ReplayOptions = {},
): Promise<Draft> {
  if (receipt.kind === "history") return rejudgeHistory(project, path, receipt, {}, "replay-of");
  const { root } = project;
  const { seed, runs } = receipt;
  const scenario = await scenarioOf(project, path, receipt, options.scenario);
  const parents: Parent[] = [{ relation: "replay-of", digest: receipt.digest }];
  const opening = headerOf(root, scenario, seed, parents);
  const isLive = scenario.time === "real" && options.out !== undefined;
  const journal = isLive ? { folder: resolve(options.out!), header: opening } : undefined;
  const descent = descentFrom(project, receipt);
  const recorded = {
    runs: scenario.time === "real" ? runs.map(outline) : runs,
    failed: receipt.claims.filter(({ verdict }) => verdict === "FAIL").map(({ name }) => name),
    // A receipt that lists no source cannot say that it is the same.
    isUnchanged: !descent.sourceChanged && receipt.modules.length > 0,
    repeats: receipt.repeats,
    causes: causesOf(receipt.claims),
  };

  const { findings, divergence, modules } = await project
    .worker()
    .do(replayJob, { scenario, recorded, journal })
    .catch((error: unknown): WithModules<Replayed> => {
      if (!(error instanceof WorkerLost)) throw error;
      const origin = { seed, index: 0, shrinks: [] };
      return {
        findings: addLoss(noFindings(scenario), origin, "gap", `the replay was lost: ${error.message}`),
        modules: [],
      };
    });

  const conclusion = conclude(findings.tally);
  // Claims that came from a file of their own were never the scenario's.
  const earlier = receipt.settings?.["claims"] === undefined ? receipt.claims : [];
  const content = {
    ...withLoaded(root, opening, modules),
    ...conclusion,
    ...withGoneClaims(earlier, conclusion.claims),
    counts: countsOf(findings),
    divergence,
    notes: findings.notes,
  };
  return { content, searchMs: findings.milliseconds, ...descent };
}
