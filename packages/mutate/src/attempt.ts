/** One scenario against one variant of the code, from the supervisor's side. */
import { type ClaimResult, isBadInput, type Run } from "#evidence";
import { type Conclusion, conclude } from "#oracle";
import { searchInLanes, type WithModules, type Worker, WorkerLost } from "#project";
import type { Findings, Range } from "#runner";
import type { Check } from "./task.js";
import { type Attempted, attemptJob } from "./worker/attempt-job.js";
import { CHANGE_SITE, type Variant } from "./worker/overlays.js";

export type AttemptResult =
  /** The runs prove nothing, whatever their verdicts. */
  | { doubt: string; spun?: boolean }
  | (Conclusion & {
      doubt?: undefined;
      findings: WithModules<Findings>;
      failed: ClaimResult[];
      /** Whether the changed code ran. */
      reached: boolean;
      repeats: boolean | undefined;
    });

export async function attempt(
  worker: Worker,
  check: Check,
  variant: Variant,
  runs: Range | Run,
): Promise<AttemptResult> {
  const { scenario, lapLimit } = check;
  const { file, name } = scenario;
  const site = variant.kind === "survey" ? variant.active : CHANGE_SITE;
  let [reached, spun, loadFailed] = [false, false, false];
  let repeats: boolean | undefined;
  let until = "events" in runs ? undefined : runs.until;

  async function attemptPart(part: Range | Run): Promise<Attempted> {
    const found = await worker.do(attemptJob, { scenario: { file, name }, variant, runs: part, lapLimit });
    const { seen, tally } = found;
    reached ||= [seen.atLoad, seen.inRuns, seen.elsewhere].some((sites) => sites.includes(site!));
    spun ||= seen.spun;
    loadFailed ||= seen.loadFailed;
    repeats ??= found.repeats;
    until = until?.filter((claim) => !tally.claims.some((each) => each.name === claim && each.failure));
    return { ...found, final: found.final || spun };
  }

  try {
    const lanes = [({ range }: { range: Range }) => attemptPart({ ...range, until })];
    const findings = await ("events" in runs ? attemptPart(runs) : searchInLanes(scenario, runs, { lanes }));
    // Stopping a loop throws into the code under test, so what fails after that is our doing.
    if (spun)
      return { doubt: `it spins: a loop was stopped after ${lapLimit.toLocaleString("en")} laps in one run`, spun };
    const conclusion = conclude(findings.tally);
    if (loadFailed && conclusion.verdict !== "PASS") return { doubt: "it does not load: its file throws as it loads" };
    const failed = conclusion.claims.filter(({ verdict }) => verdict === "FAIL");
    return { ...conclusion, findings, failed, reached, repeats };
  } catch (error) {
    if (isBadInput(error)) return { doubt: `it does not load: ${error.message}` };
    if (error instanceof WorkerLost) return { doubt: error.message };
    throw error;
  }
}
