/** What a task did before and after one of its calls. Where two of its branches raced, each has its own. */
import { type Event, parentsOf, type Run } from "#evidence";
import { placeOf } from "./steps.js";

const ofTask = ({ events }: Run, { actor }: Event): Event[] =>
  events.filter((event) => event.actor === actor).sort((a, b) => placeOf(a) - placeOf(b));

/** The later events of a call's task, or only of its branch. */
export function following(run: Run, call: Event, isBranch: boolean): Event[] {
  const later = ofTask(run, call).filter((event) => placeOf(event) > placeOf(call));
  if (!isBranch) return later;
  const branch = new Set<Event | undefined>([call]);
  for (const [each, parent] of parentsOf(run.events)) if (branch.has(parent)) branch.add(each);
  return later.filter((event) => branch.has(event));
}

/** The earlier events of a call's task, or only those of its branch since it parted from that of `rival`. */
export function preceding(run: Run, call: Event, rival?: Event): Event[] {
  const earlier = ofTask(run, call).filter((event) => placeOf(event) < placeOf(call));
  if (!rival) return earlier;
  const parents = parentsOf(run.events);
  const lineOf = (last: Event): Set<Event> => {
    const line = new Set([last]);
    for (const each of line) line.add(parents.get(each) ?? last);
    return line;
  };
  const [own, shared] = [lineOf(call), lineOf(rival)];
  return earlier.filter((event) => own.has(event) && !shared.has(event));
}
