import type { Event, Run } from "#evidence";
import { placeOf, type Step } from "./steps.js";

const NEARBY_FAULTS = 3;
/** In a run much longer than the excerpt, far neighbours are noise. */
const LONG_RUN = 5;
const NEAR = 2;

/**
 * At most `limit` events that tell a verdict's story, in the run's order: those it cites, the faults that came last
 * before them, and then their neighbours, earlier ones first. With nothing cited, it is the run's end.
 */
export function excerptOf({ events }: Run, cites: readonly number[], limit: number): Event[] {
  if (events.length <= limit) return events;
  const cited = [...new Set(cites)].filter((id) => id < events.length);
  if (cited.length === 0) return events.slice(events.length - limit);
  const half = Math.ceil(limit / 2);
  const anchors = cited.length <= limit ? cited : [...cited.slice(0, limit - half), ...cited.slice(-half)];

  const chosen = new Set(anchors);
  const add = (id: number): unknown => chosen.size < limit && events[id] && chosen.add(id);
  for (let id = Math.max(...anchors), faults = 0; id >= 0 && faults < NEARBY_FAULTS; id--) {
    if (events[id]!.kind !== "fault") continue;
    add(id);
    faults++;
  }
  const reach = events.length > LONG_RUN * limit && anchors.length > 1 ? NEAR : limit;
  for (let distance = 1; distance <= reach; distance++) {
    for (const id of anchors) add(id - distance);
    if (distance === 1) for (const id of anchors) add(id + 1);
  }
  return [...chosen].sort((a, b) => a - b).map((id) => events[id]!);
}

/** How many of a run's events were left out before each step, and after the last. */
export function omissionsOf({ events }: Run, steps: readonly Step[]): number[] {
  const omitted = Array.from({ length: steps.length + 1 }, () => 0);
  const told = new Set(steps.map(({ event }) => event));
  for (const event of told.size < events.length ? events : []) {
    if (told.has(event)) continue;
    const place = placeOf(event);
    let [low, high] = [0, steps.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (steps[middle]!.place <= place) low = middle + 1;
      else high = middle;
    }
    omitted[low]!++;
  }
  return omitted;
}
