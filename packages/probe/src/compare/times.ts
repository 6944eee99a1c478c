import type { Tree } from "./contents.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const ISO = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?) ?(Z|[+-]\d\d(?::?\d\d)?)?$/;
const HTTP_DATE = /^\w{3},? (?:\d\d \w{3}|\w{3} \d\d) \d{4} \d\d:\d\d:\d\d GMT/;

/** The instants that a value may stand for, in milliseconds since 1970: two if it names no zone, and none if it is no time. */
export function instantsOf(value: Tree | undefined): number[] {
  if (typeof value !== "string" && typeof value !== "number") return [];
  const text = String(value);
  const [, day, time, zone] = ISO.exec(text) ?? [];
  if (day)
    return (zone ? [zone.replace(/^([+-]\d\d)$/, "$1:00")] : ["Z", ""]).map((each) =>
      Date.parse(`${day}T${time}${each}`),
    );
  if (HTTP_DATE.test(text)) return [Date.parse(text)];
  // Seconds, milliseconds, microseconds or nanoseconds, from 2001 to 2096.
  const digits = /^[1-3]\d{9}((?:\d{3}){0,3})(?:\.\d+)?$/.exec(text)?.[1];
  return digits === undefined ? [] : [Number(text) * 10 ** (3 - digits.length)];
}

/** From the start of the service to the moment at which its stores were read. */
export interface Period {
  from: number;
  to: number;
}

/** Whether it is a reading of the clock. The slack is for one that is rounded, or set back for safety. */
export const isPresent = (value: Tree, { from, to }: Period): boolean =>
  instantsOf(value).some((instant) => instant >= from - MINUTE && instant <= to + 2000);

/** A run ends well within half of this, so a time that a request has worked out rounds to the same number in every run. */
const MINUTES = 5;

export const minutesAhead = (value: Tree, { to }: Period): number =>
  Math.round(((instantsOf(value)[0] ?? NaN) - to) / MINUTE / MINUTES) * MINUTES;

/** Whether it is so near a round number of minutes ahead that a slower run would not round it to another. */
export const isRoundAhead = (value: Tree, period: Period): boolean =>
  Math.abs(instantsOf(value)[0]! - period.to - minutesAhead(value, period) * MINUTE) < MINUTE / 2;

/** How many days ahead it is, if that is a whole number, as it is for a plan that a request has renewed. */
export function daysAhead(value: Tree, { to }: Period): number | undefined {
  const ahead = (instantsOf(value)[0] ?? NaN) - to;
  const days = Math.round(ahead / DAY);
  // A change to summer time makes a day an hour longer or shorter.
  return days !== 0 && Math.abs(ahead - days * DAY) < 2 * HOUR ? days : undefined;
}
