/** `judge`: today's claims, applied to a receipt's stored events. No system is set up. */
import { type ClaimResult, NO_COUNTS, type Receipt, type Run } from "#evidence";
import { type Conclusion, doubt } from "#oracle";
import { type Draft, withGoneClaims } from "./draft.js";
import { digestModules, sourceDigestOf } from "./modules/digests.js";
import type { Project } from "./project.js";
import { descentFrom } from "./replay.js";
import { projectPath, trustedPath } from "./root.js";
import { type ClaimsSource, judgeJob } from "./scenario-jobs.js";
import { scenarioOf } from "./scenarios.js";
import { WorkerLost } from "./worker/worker.js";

export interface JudgeOptions {
  /** The scenario's file, if it has moved. */
  scenario?: string | undefined;
  /** A module whose default export is `{ name: claim }`, in place of the scenario's claims. */
  claims?: string | undefined;
}

/** Applies a user's claims to runs, in a worker. If it is lost on the way, nothing passes. */
export async function applyClaims(
  project: Project,
  source: ClaimsSource,
  runs: Run[],
): Promise<Conclusion & { milliseconds: number; modules: string[] }> {
  try {
    const { order, ...judged } = await project.worker().do(judgeJob, { source, runs });
    return { ...judged, runs: order.map((position) => runs[position]!) };
  } catch (error) {
    if (!(error instanceof WorkerLost)) throw error;
    const lost: ClaimResult = { name: "the claims", ...doubt("predicate-error", error.message), evidence: 0 };
    return { verdict: "INCONCLUSIVE", claims: [lost], runs, milliseconds: 0, modules: [] };
  }
}

/** Judges a scenario's receipt, which was read from `path`, and writes nothing. */
export async function judgeReceipt(
  project: Project,
  path: string,
  receipt: Receipt,
  options: JudgeOptions = {},
): Promise<Draft> {
  const { root } = project;
  const earlierFile = receipt.settings?.["claims"];
  let file = options.claims === undefined ? undefined : projectPath(root, options.claims);
  if (typeof earlierFile === "string" && options.scenario === undefined) file ??= trustedPath(root, earlierFile, path);
  const scenario = file === undefined ? await scenarioOf(project, path, receipt, options.scenario) : undefined;
  const source = scenario ? { scenario } : { file: file!, withCompletes: true };
  const { milliseconds, modules: paths, claims, runs } = await applyClaims(project, source, receipt.runs);

  const { name, kind, seed, mutation, repeats } = receipt;
  const modules = digestModules(root, paths);
  const content = {
    name,
    kind,
    file: scenario?.file ?? receipt.file,
    modules,
    sourceDigest: sourceDigestOf(modules),
    seed,
    createdAt: new Date().toISOString(),
    parents: [{ relation: "rejudged-from" as const, digest: receipt.digest }],
    expectFail: scenario?.expectFail,
    mutation,
    settings: file === undefined ? undefined : { claims: file },
    ...withGoneClaims(file === earlierFile ? receipt.claims : [], claims),
    counts: { ...NO_COUNTS, runs: runs.length, choices: receipt.counts.choices },
    repeats,
    notes: [],
    runs,
  };
  return { content, searchMs: milliseconds, ...descentFrom(project, receipt) };
}
