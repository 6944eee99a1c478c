/** What a range of a search's runs found. It is plain data, so ranges can be run anywhere and merged in order. */
import { type Counts, type Event, type Incident, type IncidentName, type Origin, type Run, runOf } from "#evidence";
import { addRun, doubt, mergeTally, newTally, type Tally } from "#oracle";
import type { Scenario } from "../scenario.js";
import type { Trial } from "../session.js";
import type { Progress } from "../strategies/frontier.js";

export interface Findings {
  tally: Tally;
  /** The fingerprints of the distinct schedules, up to a limit. */
  schedules: Set<number>;
  faults: number;
  choices: number;
  /** A systematic search has no schedule left. */
  exhausted: boolean;
  /** The search ends here: a run failed anew, or what happened to it makes further runs pointless. */
  final: boolean;
  /** Two runs under the same choices did different things. */
  differs: boolean;
  /** The time that the runs took, and the time beside it that went to making shared resources. */
  milliseconds: number;
  resourceMs: number;
  notes: string[];
  /** Where a systematic search has got to. The range that follows starts from it. */
  progress?: Progress | undefined;
}

/** Bounds the memory of a long search. */
const MAX_SCHEDULES = 20_000;
const FINAL = new Set<IncidentName>(["timeout", "step-limit", "exited", "interrupted", "setup-error"]);

export function newFindings(claims: readonly string[], time: Scenario["time"], expectFail?: string): Findings {
  const tally = newTally(claims, time === "real", expectFail);
  return {
    tally,
    schedules: new Set(),
    faults: 0,
    choices: 0,
    exhausted: false,
    final: false,
    differs: false,
    milliseconds: 0,
    resourceMs: 0,
    notes: [],
  };
}

/** Whether a run ended in a way that another run would likely repeat at great cost, or be spoilt by. */
export const isFinal = ({ complete, events }: Run): boolean =>
  !complete && events.some((event) => event.kind === "incident" && FINAL.has(event.name));

export const hasFailed = ({ judgements }: Trial): boolean => judgements.some(({ verdict }) => verdict === "FAIL");

/** The first claim that a run failed, the one that is known to fail aside. */
export const newFailureIn = ({ tally }: Findings, { judgements }: Trial): string | undefined =>
  tally.claims.find(({ name }, at) => judgements[at]!.verdict === "FAIL" && name !== tally.expectFail)?.name;

export function addTrial(findings: Findings, trial: Trial): Findings {
  const { run, judgements, fingerprint, faults, choices } = trial;
  addRun(findings.tally, run, judgements);
  if (findings.schedules.size < MAX_SCHEDULES) findings.schedules.add(fingerprint);
  findings.faults += faults;
  findings.choices += choices;
  for (const note of trial.notes) if (!findings.notes.includes(note)) findings.notes.push(note);
  findings.final ||= isFinal(run) || newFailureIn(findings, trial) !== undefined;
  return findings;
}

/** A run that stands for work that never came back, so that no claim passes without it. */
export function lostRun(origin: Origin, clock: Run["clock"], name: "interrupted" | "gap", message: string): Run {
  const incident: Incident = { kind: "incident", id: 0, name, actor: "world", time: 0, start: 0, message };
  return runOf([incident], { origin, clock, complete: false });
}

/** Ends a search with a `lostRun`. */
export function addLoss(findings: Findings, origin: Origin, name: "interrupted" | "gap", message: string): Findings {
  const run = lostRun(origin, findings.tally.keepAll ? "real" : "virtual", name, message);
  addRun(
    findings.tally,
    run,
    findings.tally.claims.map(() => doubt(name, message, [0])),
  );
  findings.final = true;
  return findings;
}

/** The incident of a run that stands for lost work. No replay can make up for it. */
export function lossIn({ events }: Run): (Incident & { name: "interrupted" | "gap" }) | undefined {
  const isLoss = ({ kind, name }: Event): boolean =>
    kind === "incident" && (name === "interrupted" || (name === "gap" && events.length === 1));
  return events.find(isLoss) as ReturnType<typeof lossIn>;
}

/** Adds the findings of the range that follows. */
export function mergeFindings(findings: Findings, later: Findings): Findings {
  mergeTally(findings.tally, later.tally);
  for (const each of later.schedules) if (findings.schedules.size < MAX_SCHEDULES) findings.schedules.add(each);
  findings.faults += later.faults;
  findings.choices += later.choices;
  findings.exhausted = later.exhausted;
  findings.progress = later.progress ?? findings.progress;
  findings.final ||= later.final;
  findings.differs ||= later.differs;
  findings.milliseconds += later.milliseconds;
  findings.resourceMs += later.resourceMs;
  findings.notes = [...new Set([...findings.notes, ...later.notes])];
  return findings;
}

export function countsOf({ tally, schedules, faults, choices, exhausted }: Findings): Counts {
  const isFull = schedules.size >= MAX_SCHEDULES;
  return {
    runs: tally.runs,
    // An exhaustive search makes no run twice.
    schedules: isFull && exhausted ? tally.runs : schedules.size,
    schedulesCapped: isFull && !exhausted,
    faults,
    choices,
    exhausted: exhausted && !tally.failed,
  };
}
