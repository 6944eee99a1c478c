/**
 * What a schedule leaves to a server: which of two requests that were sent at once it takes first, and which of the
 * waiters for one lock. PostgreSQL lets the waiters for a changed row race.
 */
import type { Choice, Event, Run } from "#evidence";
import { keyOf } from "../kernel/step.js";
import type { Script } from "../kernel/strategy.js";

type Postponed = Script["postponed"];

const NONE: Postponed = new Map();
/** An order that the server takes half the time is then missed once in 256 replays. */
const TRIES = 8;

/** The ways to replay a run, the likeliest to repeat it first. Each names the requests to send late. */
export function triesFor(run: Run): Postponed[] {
  const inTurn = rivalsIn(run.schedule, 1);
  const ways = inTurn.size === 0 ? [NONE] : [inTurn, rivalsIn(run.schedule, -1), NONE];
  return sendsAtOnce(run) ? Array.from({ length: TRIES }, (_, at) => ways[at % ways.length]!) : ways;
}

const isRequest = (event: Event): boolean => (event.kind === "call" ? event.io === true : "via" in event);

/** Whether only a server's timing ordered two of its requests. */
export function sendsAtOnce({ schedule, events }: Run): boolean {
  const overlapped = schedule.filter(({ point, overlap }) => point === "call" && overlap !== undefined);
  const names = new Set(overlapped.map(({ name }) => name.split(" ", 1)[0]));
  return names.size > 0 && events.some((event) => names.has(event.name) && isRequest(event));
}

/**
 * Each waiter that another was served ahead of, with the moment at which it woke. Sent only then, it has no rival.
 * Nothing tells the order of those that woke together: with `ties` 1 it is that of their sending, with -1 the reverse.
 */
function rivalsIn(schedule: readonly Choice[], ties: 1 | -1): Postponed {
  const waiters = schedule
    .flatMap((choice, sent) => (choice.woke === undefined ? [] : { key: keyOf(choice), sent, woke: choice.woke }))
    .sort((a, b) => a.woke - b.woke || ties * (a.sent - b.sent));
  const rivals = waiters.filter(({ sent }, at) => at > 0 && waiters[at - 1]!.woke > sent);
  return new Map(rivals.map(({ key, woke }) => [key, woke]));
}
