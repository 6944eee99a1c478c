/** Splits a search among lanes, such as workers. What it finds does not depend on how many there are. */
import { addLoss, type Findings, mergeFindings, newFindings, type Range } from "#runner";
import { keepBusy, type Lanes } from "./keep-busy.js";
import type { Described, SearchArgument, WithModules } from "./scenario-jobs.js";
import { WorkerLost } from "./worker/worker.js";

/**
 * Somewhere to run a range. It rejects with `WorkerLost` if the range never came back. The signal aborts when the
 * search has ended in an earlier range.
 */
export type Lane = (argument: SearchArgument, signal: AbortSignal) => Promise<WithModules<Findings>>;

export interface Spread extends Pick<SearchArgument, "journal"> {
  lanes: Lanes<Lane>;
  onProgress?: ((runs: number) => void) | undefined;
  /** Whether to go on past a range that was lost. That can no longer give a PASS, but may give a FAIL. */
  mayPassLoss?: () => boolean;
}

/** Long enough to hide the cost of a message, short enough to waste little once another lane has found a failure. */
const CHUNK_MS = 200;
/** With more lanes than this, chunks grow in step, so that their results come no faster than they can be merged. */
const MANY_LANES = 48;

/** A search gives up once this many ranges are lost, or once they have taken this long: it would only lose more. */
const LOSSES = { ranges: 10, milliseconds: 20_000 };

/** A chunk's kept runs, and a systematic search's frontier, must be sent: the larger they are, the longer a chunk. */
function chunkTime({ tally, progress }: Findings): number {
  const events = tally.keepAll ? 0 : tally.sample.reduce((sum, run) => sum + run.events.length, 0);
  const numbers = progress ? progress.frontier.due.size + progress.frontier.later.size : 0;
  return CHUNK_MS + events / 10 + numbers / 2000;
}

export const noFindings = ({ claims, time, expectFail }: Described): Findings =>
  newFindings(
    claims.map(([name]) => name),
    time,
    expectFail,
  );

export async function searchInLanes(scenario: Described, whole: Range, spread: Spread): Promise<WithModules<Findings>> {
  const { file, name, mutation } = scenario;
  const { journal, onProgress } = spread;
  // Each run of a systematic search is found by those before it.
  const lanes = whole.strategy === "systematic" ? [spread.lanes.at(0)!] : spread.lanes;
  const merged = noFindings(scenario);
  const modules = new Set<string>();
  /** Chunks that ended before an earlier one did, by their number. */
  const early = new Map<number, Findings>();
  const running = new Map<number, AbortController>();
  /** The size of each lane's next chunk. */
  const sizes: number[] = [];
  const started = performance.now();
  /** What each lane has spent on making shared resources. Lanes do that side by side, and no budget counts it. */
  const making = [0];
  const spent = (): number => performance.now() - started - making.reduce((most, each) => Math.max(most, each));
  const left = (): number => (whole.within ?? Infinity) - spent();
  let [next, issued, taken, runs, isOver] = [whole.from, 0, 0, 0, false];
  const lost = { ranges: 0, milliseconds: 0 };
  const isIndependent = whole.strategy !== "systematic" && scenario.time === "virtual";

  function lose(range: Range, { message }: WorkerLost, milliseconds: number): Findings {
    lost.ranges++;
    lost.milliseconds += milliseconds;
    const origin = { seed: range.seed, index: range.from, shrinks: [] };
    const loss = addLoss(
      noFindings(scenario),
      origin,
      "gap",
      `runs ${range.from} to ${range.to - 1} were lost: ${message}`,
    );
    const isBearable = lost.ranges < LOSSES.ranges && lost.milliseconds < LOSSES.milliseconds;
    return { ...loss, final: !(isIndependent && isBearable && spread.mayPassLoss?.()) };
  }

  /** Ranges count up to the one that ends the search. Beyond it only a failure does, if there is none yet. */
  function merge(findings: Findings): void {
    if ((!merged.final && !merged.exhausted) || (findings.tally.failed && !merged.tally.failed))
      mergeFindings(merged, findings);
  }

  function endAfter(last: number): void {
    isOver = true;
    for (const [number, stop] of running) if (number > last) stop.abort();
  }

  async function runChunk(lane: Lane, number: number, range: Range): Promise<Findings> {
    const stop = new AbortController();
    running.set(number, stop);
    const began = performance.now();
    try {
      const findings = await lane({ scenario: { file, name, mutation }, range, journal }, stop.signal);
      for (const path of findings.modules ?? []) modules.add(path);
      return findings;
    } catch (error) {
      if (!(error instanceof WorkerLost)) {
        endAfter(-1);
        throw error;
      }
      return lose(range, error, performance.now() - began);
    } finally {
      running.delete(number);
    }
  }

  async function work(lane: Lane, at: number): Promise<void> {
    const [number, from, size] = [issued++, next, sizes[at] ?? 1];
    next += Math.min(size, Math.ceil((whole.to - from) / lanes.length));
    const within = left();
    const findings = await runChunk(lane, number, { ...whole, from, to: next, within, progress: merged.progress });
    making[at] = (making[at] ?? 0) + findings.resourceMs;
    if (findings.final || findings.exhausted) endAfter(number);
    for (early.set(number, findings); early.has(taken); early.delete(taken++)) merge(early.get(taken)!);
    onProgress?.((runs += findings.tally.runs));
    const span = chunkTime(findings) * Math.max(1, lanes.length / MANY_LANES);
    const fitting = Math.ceil((span * findings.tally.runs) / Math.max(findings.milliseconds, 0.01));
    // Once a range is lost, short ones lose fewer runs with each that follows.
    sizes[at] = Math.max(1, Math.min(fitting, lost.ranges > 0 ? Math.floor(runs / 16) : 16 * size));
  }

  await keepBusy(lanes, () => !isOver && next < whole.to && (issued === 0 || left() > 0), work);
  if (lanes.length > 1 || sizes.length > 1) merged.milliseconds = spent();
  return { ...merged, final: merged.final || lost.ranges > 0, modules: [...modules] };
}
