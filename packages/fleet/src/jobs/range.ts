/** The job that makes a range of a search's runs: how a caller asks for it, and how a worker does it. */
import type { Receipt, ReceiptContent, Run } from "#evidence";
import { conclude, type Tally } from "#oracle";
import {
  type Described,
  describeJob,
  headerOf,
  type Lane,
  type Lanes,
  searchJob,
  type WithModules,
  withLoaded,
} from "#project";
import { countsOf, type Findings, type Range } from "#runner";
import type { Call } from "../caller/call.js";
import { type JobData, pack, unpack } from "../protocol.js";
import { Refusal, type Slot } from "../worker/slot.js";

/** The scenario's file is the source's first. */
interface Details extends Pick<Range, "seed" | "strategy" | "from" | "to"> {
  scenario: string;
  /** The rest of the range, packed. */
  rest: string;
}

/** `SearchOptions.lanes` for a queue. */
export const rangeLanes =
  (call: Call) =>
  (scenario: Described): Promise<Lanes<Lane>> =>
    call.offer<Lane>([scenario.file], scenario.modules, ({ range }, signal) => {
      const { seed, strategy, from, to, ...rest } = range;
      const details: Details = { scenario: scenario.name, seed, strategy, from, to, rest: pack(rest) };
      return call.ask("range", details, (receipt) => findingsIn(receipt, scenario, range), signal);
    });

export async function doRange(slot: Slot, { source, details }: JobData<Details>): Promise<ReceiptContent> {
  const { scenario: name, seed, strategy, from, to, rest } = details;
  const file = source.files[0]!;
  const scenario = (await slot.once(describeJob, { file })).find((each) => each.name === name);
  if (!scenario) throw new Refusal(`its ${file} has no scenario named "${name}"`);
  const range = { ...unpack<Partial<Range>>(rest), seed, strategy, from, to };
  const { modules, ...findings } = await slot.worker.do(searchJob, { scenario: { file, name }, range });
  return { ...withLoaded(slot.root, headerOf(slot.root, scenario, seed, []), modules), ...accountOf(findings) };
}

type Account = Pick<ReceiptContent, "verdict" | "claims" | "runs" | "counts" | "notes" | "settings">;

/** Findings as a receipt's parts. What a merge needs beyond them is in `settings`, with numbers for the runs. */
export function accountOf(findings: Findings): Account {
  const { verdict, claims, runs } = conclude(findings.tally);
  const numbers = new Map(runs.map((run, at) => [run, at]));
  const numberOf = (run: Run): number => numbers.get(run) ?? numbers.set(run, runs.push(run) - 1).get(run)!;
  const tally = swapRuns(findings.tally, (run) => numberOf(run) as never);
  const settings = { findings: { ...findings, tally, schedules: Float64Array.from(findings.schedules) } };
  return { verdict, claims, runs, counts: countsOf(findings), notes: findings.notes, settings };
}

/** The findings that a receipt holds. Throws unless they are of this scenario and account for the whole range. */
export function findingsIn(
  receipt: Account & Pick<Receipt, "modules">,
  { claims }: Pick<Described, "claims">,
  { from, to, within = Infinity }: Range,
): WithModules<Findings> {
  const stored = receipt.settings!["findings"] as Findings;
  const tally = swapRuns(stored.tally, (at) => {
    const run = receipt.runs[at as never];
    if (!run) throw new Error("it cites a run that it does not hold");
    return run;
  });
  if (JSON.stringify(tally.claims.map(({ name }) => name)) !== JSON.stringify(claims.map(([name]) => name)))
    throw new Error("it has other claims");
  const { verdict } = conclude(tally);
  const mayBeShort = (stored.final && verdict !== "PASS") || stored.exhausted || within < Infinity;
  if (tally.runs > to - from || (tally.runs < to - from && !mayBeShort))
    throw new Error(`it has ${tally.runs} runs for a range of ${to - from}`);
  if (verdict !== receipt.verdict) throw new Error("its verdict does not follow from its findings");
  return { ...stored, tally, schedules: new Set(stored.schedules), modules: receipt.modules.map(([path]) => path) };
}

function swapRuns(tally: Tally, swap: (run: Run) => Run): Tally {
  const optional = (run: Run | undefined): Run | undefined => (run === undefined ? undefined : swap(run));
  const witness = <W extends { run: Run }>(each: W): W => ({ ...each, run: swap(each.run) });
  return {
    ...tally,
    failed: optional(tally.failed),
    sample: tally.sample.map(swap),
    controls: tally.controls.map((each) => ({
      ...each,
      declared: swap(each.declared),
      reached: optional(each.reached),
    })),
    claims: tally.claims.map((each) => ({
      ...each,
      failure: each.failure && witness(each.failure),
      pass: each.pass && witness(each.pass),
      doubts: each.doubts.map(witness),
      fields: each.fields.map(({ path, found, missed }) => ({
        path,
        found: optional(found),
        missed: missed && witness(missed),
      })),
    })),
  };
}
