import { firstWhere } from "#algorithms";
import type { ClaimResult, Event, Run } from "#evidence";
import { partsIn } from "./cause.js";
import { keyOf, ORDER_TAIL, orderOf } from "./order.js";
import { placeOf, type Step } from "./steps.js";

/** In a history, or a run this many times longer than the excerpt, far neighbours are noise, and only so many are taken. */
const LONG_RUN = 5;
const NEIGHBOURS = 8;
const NEAR = 2;
/** A run of no more events than this is told whole, even if some play no part in its cause. */
const SHORT_RUN = 12;
const SWITCHES = 3;

/**
 * The ids of at most `limit` events that tell these claims' story, most telling first: those cited, the end of a
 * longest valid order or the steps at which a task was interrupted, the last faults before them, and their neighbours.
 * With nothing cited, it is the run's end.
 */
export function tellingEvents(run: Run, claims: readonly ClaimResult[], limit: number): number[] {
  const { events } = run;
  const cited = [...new Set(claims.flatMap(({ cites }) => cites))].filter((id) => id < events.length);
  if (cited.length === 0) return events.slice(-limit).map(({ id }) => id);
  const half = Math.ceil(limit / 2);
  const anchors = cited.length <= limit ? cited : [...cited.slice(0, limit - half), ...cited.slice(-half)];
  const chosen = new Set(anchors);
  const add = (id: number): unknown => chosen.size < limit && events[id] && chosen.add(id);

  const broken = claims.flatMap((claim) => (claim.verdict === "FAIL" && orderOf(claim, run)) || []);
  for (const { order } of broken) order.slice(-ORDER_TAIL).reverse().forEach(add);
  if (run.clock === "virtual" && broken.length === 0) aroundInterruptions(run).forEach(add);
  // Operations on other keys have no part in a broken order.
  const key = claims.length === 1 ? broken[0]?.key : undefined;
  const pool = key === undefined ? events : events.filter((event) => chosen.has(event.id) || keyOf(event) === key);
  const centres = anchors.map((id) => firstWhere(0, pool.length, (at) => pool[at]!.id >= id));
  const addAt = (offset: number): void => centres.forEach((at) => add(pool[at + offset]?.id ?? -1));

  let fault = Math.max(...anchors) + 1;
  const isLong = broken.length > 0 || run.clock !== "virtual" || events.length > LONG_RUN * limit;
  for (let distance = 1; distance <= (isLong ? Math.max(NEIGHBOURS / anchors.length, 1) : limit); distance++) {
    if (distance <= NEAR) add((fault = events.findLastIndex(({ id, kind }) => id < fault && kind === "fault")));
    addAt(-distance);
    if (distance <= NEAR) addAt(distance);
  }
  return [...chosen];
}

/** Where a task was last interrupted: its calls on each side of the gap, and the last call of another within it. */
function aroundInterruptions({ events }: Run): number[] {
  const calls = events.filter(({ kind }) => kind === "call").sort((a, b) => placeOf(a) - placeOf(b));
  const latest = new Map<string, Event>();
  const gaps = calls.flatMap((call, at) => {
    const [own, last] = [latest.get(call.actor), calls[at - 1]];
    latest.set(call.actor, call);
    return own && own !== last ? [[own.id, last!.id, call.id]] : [];
  });
  return gaps.slice(-SWITCHES).reverse().flat();
}

/** The ids of at most `limit` events that play a part in a cause, most telling first. */
export function causeEvents(run: Run, named: readonly number[], cites: readonly number[], limit: number): number[] {
  const rest = run.events.length <= SHORT_RUN ? run.events.keys() : [];
  const cited = cites.filter((id) => id in run.events).slice(-Math.ceil(limit / 2));
  return [...new Set([...named, ...cited, ...partsIn(run, named), ...rest])].slice(0, Math.max(limit, named.length));
}

export const eventsOf = ({ events }: Run, ids: readonly number[]): Event[] =>
  ids.toSorted((a, b) => a - b).map((id) => events[id]!);

/** The whole of a short run, and else its most telling events, in the order they were recorded. */
export function excerptOf(run: Run, claims: readonly ClaimResult[], limit: number): Event[] {
  if (run.events.length <= limit) return run.events;
  return eventsOf(run, tellingEvents(run, claims, limit));
}

/** How many of a run's events were left out before each step, and after the last. */
export function omissionsOf({ events }: Run, steps: readonly Step[]): number[] {
  const omitted = Array.from({ length: steps.length + 1 }, () => 0);
  const told = new Set(steps.map(({ event }) => event));
  for (const event of told.size < events.length ? events : []) {
    if (told.has(event)) continue;
    const place = placeOf(event);
    omitted[firstWhere(0, steps.length, (at) => steps[at]!.place > place)]!++;
  }
  return omitted;
}
