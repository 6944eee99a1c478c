/** Says where two runs under one schedule first differ. */
import { inspect } from "node:util";
import { type Event, firstDifference, type Run } from "#evidence";
import type { Rerun } from "./rerun.js";

export const ESCAPES = "Something escapes the scheduler, such as uncontrolled I/O or module state that outlives a run.";

const SHOWN_CHARACTERS = 80;
const NOT_ENDED = {
  outcome: "unknown",
  output: undefined,
  error: undefined,
  end: undefined,
  endTime: undefined,
  effect: undefined,
};

/** A run's events in the order in which they became known: a call once as it starts, and again as it ends. */
function momentsOf({ events }: Run): Event[] {
  const moments = events.flatMap((event): [number, Event][] => {
    if (!("outcome" in event)) return [[event.start, event]];
    return [
      [event.start, { ...event, ...NOT_ENDED } as Event],
      [event.end ?? Number.MAX_VALUE, event],
    ];
  });
  return moments.sort(([a], [b]) => a - b).map(([, event]) => event);
}

function brief(value: unknown): string {
  const text = value instanceof Error ? String(value) : inspect(value, { breakLength: Infinity, compact: true });
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}

const titleOf = ({ kind, name, actor }: Event): string => `the ${kind} ${name} by ${actor}`;

function contrast(was: Event | undefined, is: Event | undefined): string {
  if (!was || !is) return was ? "it did not happen" : "it had not happened before";
  if (titleOf(was) !== titleOf(is)) return `before, ${titleOf(was)} came here`;
  for (const field of ["input", "outcome", "output", "error", "value", "message", "time", "endTime"]) {
    const [before, now] = [was, is].map((event) => brief(Reflect.get(event, field)));
    if (before !== now) return `its ${field} was ${before}, then ${now}`;
  }
  return "its details differ";
}

/** A note that says where a second run under the same schedule first did something else, if it did. */
export function noteOfDifference(first: Run, second: Rerun): string | undefined {
  const { run, divergence } = second;
  let place = divergence && `step ${divergence.step}: ${divergence.message}`;
  if (!second.valuesVary && firstDifference(first, run) !== undefined) {
    const [before, now] = [momentsOf(first), momentsOf(run)];
    const at = firstDifference({ ...first, events: before }, { ...run, events: now })!;
    const event = (now[at] ?? before[at])!;
    const source = event.source ? ` at ${event.source}` : "";
    place = `event ${event.id}, ${titleOf(event)}${source}: ${contrast(before[at], now[at])}`;
  }
  return place && `Nondeterministic: under the same schedule, a second run first differed at ${place}. ${ESCAPES}`;
}
