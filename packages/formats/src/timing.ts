import { firstWhere } from "#algorithms";
import type { Event } from "#evidence";

const DATE_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:[.,](\d+))? ?(Z|[+-]\d\d(?::?\d\d)?)?$/i;

/** An ISO 8601 time as nanoseconds since 1970. With no zone it is UTC, so that it reads alike on any machine. */
export function nanosecondsOf(text: string): bigint | undefined {
  const [, date, clock, fraction = "", zone = "Z"] = DATE_TIME.exec(text.trim()) ?? [];
  const offset = zone.length === 1 ? "Z" : `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}`;
  const whole = date ? Date.parse(`${date}T${clock}${offset}`) : NaN;
  return Number.isNaN(whole) ? undefined : BigInt(whole) * 1_000_000n + BigInt(fraction.slice(0, 9).padEnd(9, "0"));
}

/** Orders and numbers events by their times, which then count from the earliest. Equal times get equal places. */
export function orderByTime(events: Event[]): void {
  const times = new Float64Array(2 * events.length);
  events.forEach((event, at) => {
    times[2 * at] = event.time;
    times[2 * at + 1] = ("endTime" in event ? event.endTime : undefined) ?? event.time;
  });
  times.sort();
  events.sort((a, b) => a.time - b.time);
  events.forEach((event, id) => {
    event.id = id;
    event.start = firstAtLeast(times, event.time);
    event.time -= times[0]!;
    if (!("endTime" in event) || event.endTime === undefined) return;
    event.end = firstAtLeast(times, event.endTime);
    event.endTime -= times[0]!;
  });
}

const firstAtLeast = (sorted: Float64Array, value: number): number =>
  firstWhere(0, sorted.length, (at) => sorted[at]! >= value);
