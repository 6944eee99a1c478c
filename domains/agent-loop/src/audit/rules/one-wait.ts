/** Waiting once and long: the root on its lanes, and each lane on its own processes. */
import { broke, type Finding, kept, type Rule, unsure } from "../findings.js";
import { timeoutOf } from "../reading/settings.js";
import { LONG_MS } from "../reading/work.js";
import {
  type Call,
  callsOf,
  follows,
  isCall,
  isWait,
  type LaneCall,
  recordsOf,
  type Step,
  stepsAfter,
  textOf,
  timedOut,
  type Timeline,
} from "../steps.js";

const LONGEST_WAIT_MS = 1_140_000;
/** Waits shorter than this, one after another, are polling. */
const POLL_MS = 300_000;
const ONE_WAIT = `The root should have made one wait_agent call of up to ${LONGEST_WAIT_MS} ms`;
const ONE_CELL = `The lane should have waited once, in an exec cell that polls by itself, for up to ${LONGEST_WAIT_MS} ms`;

const isIdle = (step: Step): boolean => step.kind === "assistant" || isCall(step, "list_agents", "sleep");
const isNoMessage = ({ kind }: Step): boolean => kind !== "assistant";

export const oneWait: Rule = {
  holds: "the root and its lanes waited with single long waits",
  untriggered: "the root never waited with lanes in flight",
  *check(timeline) {
    for (const call of callsOf(timeline)) {
      if (call.tool === "wait_agent") yield* wait(timeline, call);
      else if (call.tool === "spawn_agent" && call.lane) yield* lanesWaits(timeline, call);
      else if (call.before.lanes.length === 0) continue;
      else if (call.tool === "list_agents") yield* listing(timeline, call);
      else if (call.work.sleepMs > 0) yield* sleep(timeline, call);
    }
  },
};

function* wait(timeline: Timeline, call: Call): Generator<Finding> {
  const inFlight = call.before.lanes.length > 0;
  const timeout = timeoutOf(call)!;
  const [, next] = stepsAfter(timeline, call, (step) => !isIdle(step));
  const waitsAgain = inFlight && next !== undefined && isWait(next);
  if (timeout > LONGEST_WAIT_MS) yield broke(`the wait is for ${timeout} ms`, ONE_WAIT, call);
  else if (waitsAgain && !follows(next, call)) yield broke("two waits are open at once", ONE_WAIT, next, call);
  else if (waitsAgain && timeout < POLL_MS && timedOut(call)) {
    yield broke(`the root polls: a wait of ${timeout} ms ran out, and it only waited again`, ONE_WAIT, next, call);
  } else if (Number.isNaN(timeout)) yield unsure("not-recorded", "the wait's timeout_ms is not a number", call);
  else if (inFlight) yield kept(call);
}

function* listing(timeline: Timeline, call: Call): Generator<Finding> {
  const [, next] = stepsAfter(timeline, call, isNoMessage);
  const repeats = next && isCall(next, "list_agents") && textOf(next) === textOf(call);
  if (repeats && next.before.lanes[0]) yield broke("the root polls list_agents", ONE_WAIT, next, call);
}

/** A single short sleep may be for anything, such as a server's start. */
function* sleep(timeline: Timeline, call: Call): Generator<Finding> {
  const { sleepMs, runsShell } = call.work;
  const [, next] = stepsAfter(timeline, call, isNoMessage);
  if (next && isCall(next, "list_agents"))
    return yield broke("the root polls: it sleeps, then lists its lanes", ONE_WAIT, call, next);
  if (runsShell) return;
  const [, again] = stepsAfter(
    timeline,
    call,
    (step) => isWait(step) || (step.kind === "call" && step.work.sleepMs > 0),
  );
  if (again && !isWait(again) && again.before.lanes[0])
    yield broke("the root polls: it sleeps again and again", ONE_WAIT, call, again);
  else if (sleepMs >= LONG_MS) yield broke("the root sleeps while lanes are in flight", ONE_WAIT, call);
}

function* lanesWaits(timeline: Timeline, spawn: Call): Generator<Finding> {
  for (const record of recordsOf(timeline, spawn)) {
    const { path, file, calls, complete } = record.value;
    const flaws = calls.map((_, at) => laneFlaw(calls.slice(at, at + 5)));
    const at = flaws.findIndex(Boolean);
    if (at >= 0) yield broke(`the lane ${path} ${flaws[at]} (${file}:${calls[at]!.line})`, ONE_CELL, spawn, record);
    else if (!complete) yield unsure("unfinished", `the rollout of the lane ${path} is cut short`, spawn, record);
    else if (calls.some(({ timeoutMs }) => timeoutMs !== undefined)) yield kept(spawn, record);
  }
}

/** What is wrong with the first of these calls, given those that follow it. */
function laneFlaw(calls: LaneCall[]): string | undefined {
  const [{ timeoutMs = NaN, resumes, timedOut: ranOut }, next] = calls as [LaneCall, LaneCall?];
  if (timeoutMs > LONGEST_WAIT_MS) return `waits for ${timeoutMs} ms`;
  const waitsAgain = ranOut ? next?.tool === "wait_agent" : resumes !== undefined && next?.resumes === resumes;
  if (waitsAgain && timeoutMs < POLL_MS) return `polls: a wait of ${timeoutMs} ms ran out, and it only waited again`;

  const sleepsAt = (...places: number[]): boolean =>
    places.every((at) => calls[at]?.sleepMs && calls[at].sleepMs < POLL_MS);
  const isSame = (a: number, b: number): boolean => calls[a]!.input === calls[b]!.input;
  const polls = (sleepsAt(0, 1, 2) && isSame(0, 1) && isSame(1, 2)) || (sleepsAt(0, 2, 4) && isSame(1, 3));
  return polls ? "polls: it sleeps, and looks again" : undefined;
}
