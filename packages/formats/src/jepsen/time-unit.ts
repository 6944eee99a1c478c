/** What a history's numbers for times count. Jepsen writes nanoseconds, and other tools often write `Date.now()`. */

/** How many of each unit make a second. */
const PER_SECOND = { s: 1, ms: 1e3, us: 1e6, ns: 1e9 };

export type TimeUnit = keyof typeof PER_SECOND;
export const TIME_UNITS = Object.keys(PER_SECOND) as TimeUnit[];

export const UNIT_NAMES = { s: "seconds", ms: "milliseconds", us: "microseconds", ns: "nanoseconds" };

/** Seconds since 1970, from 2001 to 2096. */
const DATES = [1e9, 4e9] as const;
/** In seconds, the least and the most that a usual operation is believed to take. */
const USUAL = [1e-6, 600] as const;
/** A day in milliseconds. As nanoseconds it is a tenth of a second. */
const SHORT_HISTORY = 86_400_000;

export interface Times {
  first: number;
  /** From the earliest to the latest. */
  span: number;
  /** The median time that an operation took. */
  usual: number;
}

/** The units in which these times can be believed. */
export function believableUnits({ first, span, usual }: Times): TimeUnit[] {
  const asDate = TIME_UNITS.find((unit) => first / PER_SECOND[unit] >= DATES[0] && first / PER_SECOND[unit] < DATES[1]);
  if (asDate === "ns") return ["ns"];
  const isTooQuick = usual / PER_SECOND.ns < USUAL[0];
  if (!asDate) return isTooQuick && span < SHORT_HISTORY ? ["ns", "us", "ms"] : ["ns"];
  if (usual / PER_SECOND[asDate] > USUAL[1]) return ["ns"];
  // A clock that counts nanoseconds from its own start passes through each of these ranges.
  return isTooQuick && span / PER_SECOND[asDate] < 365 * 86_400 ? [asDate] : ["ns", asDate];
}

/** A fraction of a second since 1970 is exact only to a microsecond, so the rest is rounded away. */
export const inMilliseconds = (time: number, unit: TimeUnit): number =>
  unit === "s" ? Math.round(time * 1e6) / 1e3 : time / (PER_SECOND[unit] / 1e3);
