/** The claim that two requests sent together end as they would one after the other. */
import type { Event, Observation, Run } from "#evidence";
import { type Claim, doubt, type RunJudgement } from "#oracle";
import { without } from "./contents.js";
import { type Fact, isMask, slotOf } from "./masks.js";
import { type Comparison, factKey, isError, isRefusal, isWhole, type Outcome, type SerialOutcome } from "./outcome.js";
import { describeData, describeStatuses, openedAlike, type Harm, tableOf } from "./wording.js";

/** The `detail` of a FAIL. */
export interface Finding {
  harm: Harm;
  /** The tables, files or keys that differ. */
  places: string[];
  /** The run beside each serial order, for reports to draw. `observed` is the run's column. */
  table: { columns: string[]; rows: string[][]; observed: number };
}

const TOO_MANY_REQUESTS = 429;
const MOST_CITED_STATEMENTS = 12;

/** It reads placeholders as they are: equal secrets have equal ones, and it only asks what is equal. */
export const serializable: Claim = {
  predicate: "serializable",
  judge(run) {
    const named = <T>(name: string): Observation<T>[] =>
      run.events.filter((event): event is Observation<T> => event.kind === "observation" && event.name === name);
    const [comparison] = named<Comparison>("comparison");
    const serials = named<SerialOutcome>("serial");
    const observed = named<Outcome>("outcome").at(-1);
    const unfit = comparison?.value.doubt;
    if (unfit) return doubt(unfit.reason, unfit.message, [comparison.id]);
    if (!comparison || !observed || serials.length === 0)
      return doubt("cut-short", "the run ended before the stores were read");
    if (![observed, ...serials].every(({ value }) => Array.isArray(value.changes)))
      return doubt("gap", "the changes were too large to record");

    const outcome = observed.value;
    const masked = comparison.value.masked.length > 0 ? ` Masked: ${comparison.value.masked.join(", ")}.` : "";
    const match = serials.find(
      ({ value }) => statusesFit(outcome, value) && differences(outcome, value, serials).length === 0,
    );
    const entries = ({ changes }: Outcome, log: string): number => changes.filter(({ place }) => place === log).length;
    const doubled = comparison.value.guards?.find((log) =>
      serials.every(({ value }) => entries(outcome, log) > entries(value, log)),
    );
    if (match && doubled) {
      return doubt(
        "no-evidence",
        `\`${doubled}\` has more new entries than either serial order leaves. It is named as a log, but a request reads it before adding to it. If that is harmless, say --ignore ${doubled}.`,
        [match.id, observed.id],
      );
    }
    if (match && serials.some(({ value }) => value.changes.some(isTelling))) {
      return {
        verdict: "PASS",
        reason: "holds",
        message: `It ended as with ${match.value.order}.${masked}`,
        cites: [match.id, observed.id],
      };
    }
    if (match)
      return doubt("nothing-to-compare", `Neither serial order leaves a change that can be compared.${masked}`, [
        match.id,
        observed.id,
      ]);
    // Nothing was done and both callers know it, or a rate limit has counted the earlier runs.
    const isLimited = ({ value }: Observation<Outcome>): boolean => value.statuses.includes(TOO_MANY_REQUESTS);
    if (
      (outcome.statuses.every(isRefusal) && outcome.changes.every(({ isLog }) => isLog)) ||
      (isLimited(observed) && !serials.some(isLimited))
    ) {
      return {
        ...doubt("no-evidence", `The requests were answered with ${outcome.statuses.join(" and ")}.`, [observed.id]),
        neutral: true,
      };
    }
    const [ours, ...theirs] = openedAlike([observed, ...serials].map(({ value }) => value));
    return failure(
      run,
      { ...observed, value: ours! },
      serials.map((each, at) => ({ ...each, value: theirs[at] as SerialOutcome })),
    );
  },
};

const isTelling = ({ isLog, value }: Fact): boolean => !isLog && !isMask(value);

/** One refusal is as good as another, and stands for a request that was never sent. */
const statusesFit = (run: Outcome, serial: Outcome): boolean =>
  run.statuses.every((status, at) => {
    const wanted = serial.statuses[at]!;
    return status === wanted || (isRefusal(status) && (wanted === null || isRefusal(wanted)));
  });

/** The facts that only one of them has. A log differs only where it is shorter than any such order leaves it. */
function differences(run: Outcome, serial: Outcome, all: Observation<Outcome>[]): Fact[] {
  const entries = ({ changes }: Outcome, slot: string): number =>
    changes.filter((fact) => fact.isLog && slotOf(fact) === slot).length;
  const peers = all.map(({ value }) => value).filter((each) => isWhole(each) === isWhole(serial));
  const isLost = (slot: string): boolean => peers.every((peer) => entries(run, slot) < entries(peer, slot));
  return [
    ...without(run.changes, serial.changes, factKey).filter(({ isLog }) => !isLog),
    ...without(serial.changes, run.changes, factKey).filter((fact) => !fact.isLog || isLost(slotOf(fact))),
  ];
}

function failure(run: Run, observed: Observation<Outcome>, serials: Observation<SerialOutcome>[]): RunJudgement {
  const outcome = observed.value;
  // One request alone is a measure only if the other says that it did nothing.
  const failed = outcome.statuses.map((status) => isRefusal(status) || isError(status));
  const candidates = serials.filter(({ value }) => value.statuses.every((status, at) => status !== null || failed[at]));
  const distance = ({ value }: Observation<Outcome>): number =>
    differences(outcome, value, serials).length * 2 + (statusesFit(outcome, value) ? 0 : 1);
  const nearest = candidates.reduce((best, each) => (distance(each) < distance(best) ? each : best));
  const wholes = serials.map(({ value }) => value).filter(isWhole);
  const isUntouched = failed.every(Boolean) && !outcome.changes.some(isTelling);
  const differing = isUntouched ? [] : differences(outcome, nearest.value, serials);

  const data = describeData(differing, outcome, nearest.value, wholes);
  const harm = data?.harm ?? (outcome.statuses.some(isError) ? "error" : "status");
  const places = [...new Set(differing.map(({ place }) => place))];
  const written = places.length > 0 ? places : nearest.value.changes.map(({ place }) => place);
  const statements = run.events.filter((event) => touches(event, written)).slice(0, MOST_CITED_STATEMENTS);
  const exchanges = run.events.filter((event) => event.kind === "action" && event.via === "http");
  return {
    verdict: "FAIL",
    reason: "counterexample",
    message: [data?.text, describeStatuses(outcome, wholes)].filter(Boolean).join(" "),
    cites: [nearest, ...exchanges, ...statements, observed].map(({ id }) => id).sort((a, b) => a - b),
    detail: { harm, places, table: tableOf(differing, outcome, wholes) } satisfies Finding,
  };
}

function touches(event: Event, places: string[]): boolean {
  const { access = [] } = event as { access?: { resource: string }[] };
  return access.some(({ resource }) => places.some((place) => isResourceOf(resource, place)));
}

/** Whether a step's resource, such as `postgres:orders` or a file's path, is this place. */
export function isResourceOf(resource: string, place: string): boolean {
  const pattern = place.replace(/[\\^$.+?()[\]{}|]/g, "\\$&").replaceAll("*", "[^/:]*");
  return new RegExp(`(?:^|[/:])${pattern}$`, "i").test(resource);
}
