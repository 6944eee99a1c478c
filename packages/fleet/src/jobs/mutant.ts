/**
 * The job that judges one mutant. A mutant is source text, so it is named by a digest, and the worker finds it in its
 * own copy of the catalogue. The receipt of a kill comes back without the text too.
 */
import { type Mutation, NO_COUNTS, type Receipt, type ReceiptContent, sha256 } from "#evidence";
import { judgeMutant, type MutantLane, type MutantOutcome, type MutantTask, type Workload } from "#mutate";
import { conclude } from "#oracle";
import { headerOf, type Lanes, searchJob } from "#project";
import type { Call } from "../caller/call.js";
import { type JobData, pack, unpack } from "../protocol.js";
import { Refusal, type Slot } from "../worker/slot.js";
import { planJob } from "./plan-job.js";

/** The catalogue's file is the source's first. */
interface Details {
  mutant: string;
  survey: string;
  /** The rest of the task, packed. */
  rest: string;
}

const digests = new WeakMap<object, string>();
const digestOf = (value: object): string =>
  digests.get(value) ?? digests.set(value, sha256(JSON.stringify(value))).get(value)!;

/** `MutateOptions.lanes` for a queue. */
export const mutantLanes =
  (call: Call) =>
  ({ catalogue, scenarioFiles, modules }: Workload): Promise<Lanes<MutantLane>> =>
    call.offer<MutantLane>([catalogue, ...scenarioFiles], modules, ({ mutation, survey, ...rest }) => {
      const details: Details = { mutant: digestOf(mutation), survey: digestOf(survey), rest: pack(rest) };
      return call.ask("mutant", details, (receipt) => outcomeIn(receipt, mutation));
    });

export async function doMutant(slot: Slot, { source, details }: JobData<Details>): Promise<ReceiptContent> {
  const catalogue = source.files[0]!;
  const { mutants, survey } = await slot.once(planJob, catalogue);
  const { mutation } = mutants.find((each) => digestOf(each.mutation) === details.mutant) ?? {};
  if (!mutation || digestOf(survey) !== details.survey) throw new Refusal(`its ${catalogue} gives other mutants`);
  const task: MutantTask = { ...unpack<MutantTask>(details.rest), mutation, survey };
  const stray = task.checks.find(({ scenario }) => !source.files.includes(scenario.file));
  if (stray) throw new Refusal(`the job names ${stray.scenario.file}, which is not a part of its source`);
  await checkLiveBaselines(slot, task);

  const { kill, ...outcome } = await judgeMutant(slot.root, slot.worker, task);
  const content = kill ?? {
    ...headerOf(slot.root, task.checks[0]!.scenario, task.seed, []),
    verdict: "INCONCLUSIVE",
    claims: [],
    runs: [],
    counts: NO_COUNTS,
    notes: [],
  };
  return { ...content, mutation: undefined, settings: { outcome } };
}

/**
 * A kill in virtual time is checked against the unchanged code, and a live one cannot be. On a machine where the
 * scenario fails anyway, say for want of a database, every mutant would be killed.
 */
async function checkLiveBaselines(slot: Slot, { checks, seed }: MutantTask): Promise<void> {
  for (const { scenario, runs } of checks.filter((each) => each.scenario.time === "real")) {
    const { file, name } = scenario;
    const range = { seed, strategy: "mix" as const, from: 0, to: runs };
    const { verdict } = conclude((await slot.once(searchJob, { scenario: { file, name }, range })).tally);
    // The mutant must not meet the timers and sockets that the baseline left.
    await slot.worker.close();
    if (verdict !== "PASS") throw new Refusal(`the baseline of "${name}" is ${verdict} there`);
  }
}

/** The outcome that a receipt holds. Throws if it claims a kill that it has no failing run for. */
export function outcomeIn({ settings, digest: _digest, ...content }: Receipt, mutation: Mutation): MutantOutcome {
  const outcome = settings!["outcome"] as MutantOutcome;
  if (outcome.status !== "killed") return outcome;
  if (!content.claims.some(({ verdict, run }) => verdict === "FAIL" && content.runs[run!]))
    throw new Error("it claims a kill, and holds no failing run");
  return { ...outcome, kill: { ...content, mutation } };
}
