import type { Call, Event } from "./events.js";

/**
 * For each call, in the order in which they began, the call whose reply led to it: the last of its task's to end before
 * it began. This tells the branches of one task apart, but for those that a timer began.
 */
export function parentsOf(events: readonly Event[]): Map<Event, Event | undefined> {
  const calls = events.filter((event): event is Call => event.kind === "call");
  const ended = calls.filter(({ end }) => end !== undefined).sort((a, b) => a.end! - b.end!);
  const latest = new Map<string, Call>();
  let next = 0;
  return new Map(
    calls.map((call) => {
      for (; next < ended.length && ended[next]!.end! < call.start; next++)
        latest.set(ended[next]!.actor, ended[next]!);
      return [call, latest.get(call.actor)];
    }),
  );
}
