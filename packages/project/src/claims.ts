import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BadInput, type ClaimResult, NO_COUNTS, type Run, writeReceipt } from "#evidence";
import { checkClaims, type Conclusion, doubt, type Explained, judgeRuns } from "#oracle";
import { headerOf } from "./header.js";
import { type HistoryArgument, historyJob } from "./history-job.js";
import type { Project } from "./project.js";
import { type ClaimsSource, judgeJob } from "./scenario-jobs.js";
import { WorkerLost } from "./worker/worker.js";

type Applied = Conclusion & { milliseconds: number; modules: string[] };
export type Verdicts = Omit<Applied, "runs">;

/** A message is built whole, at several times its events' size. More events than this go through a file. */
const MESSAGE_EVENTS = 20_000;

/** Whether claims are named as one of Inquest's own entry points, such as `inquest/loop`, and not as a file. */
export const areShipped = (claims: string): boolean => /^inquest\/[a-z]+$/.test(claims);

/** Claims that ship with Inquest are no user's code, so they need no worker, and the events no copy. */
export async function applyShippedClaims(specifier: string, runs: Run[]): Promise<Applied> {
  const module = (await import(specifier).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ERR_PACKAGE_PATH_NOT_EXPORTED"
      ? new BadInput(`${specifier}: Inquest has no such claims`)
      : error;
  })) as { default?: unknown };
  const claims = checkClaims(module.default, specifier);
  const started = performance.now();
  return { ...judgeRuns(claims, runs), milliseconds: performance.now() - started, modules: [] };
}

/** Applies a user's claims to runs, in a worker. If it is lost on the way, nothing passes. */
export async function applyClaims(
  project: Project,
  source: ClaimsSource,
  runs: Run[],
  causes: Explained[] = [],
): Promise<Applied> {
  const isLong = runs.reduce((sum, run) => sum + run.events.length, 0) > MESSAGE_EVENTS;
  const folder = isLong ? mkdtempSync(join(tmpdir(), "inquest-")) : undefined;
  try {
    const sent = folder === undefined ? runs : { receipt: spill(folder, runs) };
    const { order, ...judged } = await project.worker().do(judgeJob, { source, runs: sent, causes });
    return { ...judged, runs: order.map((position) => runs[position]!) };
  } catch (error) {
    return { ...afterLoss(error), runs };
  } finally {
    if (folder !== undefined) rmSync(folder, { recursive: true, force: true });
  }
}

/** Applies a user's claims to a history that the worker reads for itself. The worker then ends, and frees its memory. */
export async function applyClaimsToFile(
  project: Project,
  argument: HistoryArgument,
): Promise<(Verdicts & { digest?: string }) | undefined> {
  const worker = project.worker();
  return worker
    .do(historyJob, argument)
    .catch(afterLoss)
    .finally(() => worker.close());
}

function afterLoss(error: unknown): Verdicts {
  if (!(error instanceof WorkerLost)) throw error;
  const lost: ClaimResult = { name: "the claims", ...doubt("predicate-error", error.message), evidence: 0 };
  return { verdict: "INCONCLUSIVE", claims: [lost], milliseconds: 0, modules: [] };
}

function spill(folder: string, runs: Run[]): string {
  const header = headerOf(folder, { name: "runs", kind: "history", modules: [] }, 0, []);
  const summary = { claims: [], counts: NO_COUNTS, notes: [] };
  return writeReceipt(folder, { ...header, ...summary, verdict: "INCONCLUSIVE", runs }).path;
}
