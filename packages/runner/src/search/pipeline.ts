/** A whole search: its runs, a check that they repeat, and the refinement of its failure. Where each runs is the caller's. */
import type { ReceiptSummary, Run, SearchRange } from "#evidence";
import { conclude, explainFailure, failureOf, replaceFailure } from "#oracle";
import type { Scenario } from "../scenario.js";
import type { Session } from "../session.js";
import { countsOf, type Findings, mergeFindings } from "./findings.js";
import { type Refinement, refine } from "./refine.js";
import { repeat } from "./repeat.js";
import { type Range, search } from "./search.js";

/** The parts of a search that run the scenario: in this process, or in workers. Each takes and gives plain data. */
export interface Stages {
  search(range: Range): Promise<Findings>;
  /** Makes passing runs again. Without it, a search does not look for nondeterminism. */
  repeat?: ((runs: Run[], exhausted: boolean) => Promise<Findings>) | undefined;
  refine(failure: { claim: string; run: Run }, shrink: boolean): Promise<Refinement>;
}

export const stagesIn = (session: Session, scenario: Scenario): Stages => ({
  search: (range) => search(session, scenario, range),
  repeat: (runs, exhausted) => repeat(session, scenario, runs, exhausted),
  refine: (failure, shrink) => refine(session, scenario, failure, shrink),
});

export interface SearchPlan extends Pick<Range, "seed" | "strategy" | "from" | "to" | "within"> {
  /** The runs of the whole search, over all shards; by default `to`. `ENDLESS` if only time ends it. */
  planned?: number;
  shard?: SearchRange["shard"] | undefined;
  shrink?: boolean | undefined;
  /** Hears of a failure as soon as it is found, before the scenario runs again. */
  onFailure?: ((found: Account, claim: string) => void) | undefined;
}

/** All of a receipt but its header. */
export type Account = ReceiptSummary & { runs: Run[] };

export interface Searched {
  account: Account;
  /** The failure as it was found, when `account` holds a shrunk one. */
  shrunkFrom?: Account;
  /** The time that the search's own runs took. */
  milliseconds: number;
}

/** The size of a search that only time will end. */
export const ENDLESS = 2 ** 40;

export async function searchWhole(
  stages: Stages,
  { time }: Pick<Scenario, "time">,
  plan: SearchPlan,
): Promise<Searched> {
  const { seed, strategy, from, to, within, shrink = true } = plan;
  const findings = await stages.search({ seed, strategy, from, to, within });
  const { tally } = findings;
  noteShortfall(plan, findings);
  if (time === "virtual" && !findings.final && tally.runs > 0 && stages.repeat)
    mergeFindings(findings, await stages.repeat(tally.sample, findings.exhausted));
  const summary = { search: settleRange(plan, findings), counts: countsOf(findings), notes: findings.notes };
  const { milliseconds } = findings;
  const found: Account = { ...summary, ...conclude(tally) };
  const failure = failureOf(tally);
  if (failure) plan.onFailure?.(found, failure.claim);
  if (!failure || time === "real") return { account: found, milliseconds };

  const { repeats, differs, confirmed, shrunk, explanation, notes } = await stages.refine(failure, shrink);
  // A failure that an earlier run's leftovers cause may repeat exactly here, and yet not in a new process.
  const earlier = tally.sample.filter((run) => run !== failure.run);
  if (findings.final && repeats && !differs && earlier.length > 0 && stages.repeat)
    notes.push(...(await stages.repeat(earlier, false)).notes);

  const accountNow = (): Account => ({
    ...summary,
    repeats,
    notes: [...new Set([...summary.notes, ...notes])],
    ...conclude(tally),
  });
  if (confirmed) replaceFailure(tally, failure.run, confirmed.run, confirmed.judgements);
  const shrunkFrom = shrunk && accountNow();
  if (shrunk) replaceFailure(tally, confirmed!.run, shrunk.run, shrunk.judgements);
  if (explanation) explainFailure(tally, explanation);
  return { account: accountNow(), shrunkFrom, milliseconds };
}

function noteShortfall({ from, to, planned, shard }: SearchPlan, { tally, exhausted, final, notes }: Findings): void {
  if (planned === ENDLESS || tally.runs >= to - from || exhausted || final) return;
  const where = shard ? ` in shard ${shard.join("/")}` : "";
  notes.push(`The time ran out after ${tally.runs} of ${to - from} runs${where}.`);
}

/** The part of its range that a search speaks for. Only one that began at the start can call itself exhaustive. */
function settleRange({ strategy, from, to, planned = to, shard }: SearchPlan, findings: Findings): SearchRange {
  const { runs } = findings.tally;
  const end = findings.exhausted && !findings.final ? findings.progress!.runs : undefined;
  if (end !== undefined && runs === 0)
    findings.notes.push(`The search has only ${end} schedules, all in earlier shards.`);
  findings.exhausted &&= from === 0;
  const deterministic = shard && !findings.differs;
  return { strategy, planned, from, to: planned === ENDLESS ? from + runs : to, shard, end, deterministic };
}
