import { firstWhere } from "#algorithms";
import type { Action } from "#evidence";

/**
 * One partition's operations, with time reduced to what the search needs. Operations are numbered by deadline, and
 * "place p" is the moment just before operation p ends. So p is open from place `opens[p]` to place p, and a precedes
 * b exactly when `a < opens[b]`.
 */
export interface History {
  actions: Action[];
  /** How many have a deadline. The others may take effect at any later time, and follow in the order they began. */
  bounded: number;
  opens: number[];
  /** The bounded operations in the order they began. */
  arrivals: number[];
  /** For each place, how many of the arrivals have opened by then. */
  opened: number[];
}

/** The last moment at which an action can take effect. One that is `unknown` can do so after its caller gave up. */
export const deadlineOf = ({ outcome, end }: Action): number =>
  outcome === "unknown" || end === undefined ? Infinity : end;

/** Of these operations, in ascending order, the first that has not opened by a place; or `Infinity`. */
export function firstUnopened({ opens }: History, ops: readonly number[], place: number): number {
  let at = firstWhere(0, ops.length, (middle) => ops[middle]! > place);
  while (at < ops.length && opens[ops[at]!]! <= place) at++;
  return ops[at] ?? Infinity;
}

/** Intervals are closed: an action that starts at 5 is concurrent with one that ends at 5. */
export function historyOf(unsorted: readonly Action[]): History {
  const byStart = unsorted.toSorted((a, b) => a.start - b.start);
  const deadlines = byStart.map(deadlineOf);
  const byDeadline: number[] = [];
  const unbounded: number[] = [];
  for (let at = 0; at < byStart.length; at++) {
    (deadlines[at] !== Infinity || byStart[at]!.outcome === "ok" ? byDeadline : unbounded).push(at);
  }
  const bounded = byDeadline.length;
  const numbered = byDeadline.sort((a, b) => deadlines[a]! - deadlines[b]! || a - b).concat(unbounded);

  const numbers = numbered.slice();
  const actions = byStart.slice();
  for (let op = 0; op < numbered.length; op++) {
    numbers[numbered[op]!] = op;
    actions[op] = byStart[numbered[op]!]!;
  }
  const opens = numbered.slice();
  const arrivals: number[] = [];
  for (let at = 0, place = 0; at < byStart.length; at++) {
    const op = numbers[at]!;
    while (place < bounded && deadlines[numbered[place]!]! < byStart[at]!.start) place++;
    opens[op] = place;
    if (op < bounded) arrivals.push(op);
  }
  const opened: number[] = [];
  for (let place = 0, count = 0; place <= bounded; place++) {
    while (count < bounded && opens[arrivals[count]!]! <= place) count++;
    opened.push(count);
  }
  return { actions, bounded, opens, arrivals, opened };
}
