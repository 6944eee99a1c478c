import type { ClaimResult, Run } from "#evidence";
import { type Conclusion, doubt } from "#oracle";
import type { Project } from "./project.js";
import { type ClaimsSource, judgeJob } from "./scenario-jobs.js";
import { WorkerLost } from "./worker/worker.js";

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
