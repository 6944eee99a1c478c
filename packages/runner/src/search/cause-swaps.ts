/** Which two steps to swap, the likeliest first, and the schedule that swaps them. */
import type { Choice } from "#evidence";
import { accessOf, branchingSteps, conflict, type RunStep, writes } from "./cause-steps.js";

/** Two positions among a run's steps. The first is held back until the second has gone. */
export type Swap = [first: number, second: number];

type Steps = readonly RunStep[];

/** Accesses are guesses, so they get only this many tries before the search that needs none. */
const HINTED_SWAPS = 6;
/** Each access is paired with this many earlier ones to its resource. */
const EARLIER_ACCESSES = 32;

const actorAt = (steps: Steps, at: number): string => steps[at]!.choice.actor;
const between = (from: number, to: number): number[] => Array.from({ length: to - from }, (_, at) => from + at);

/** The steps that wait with the first: the rest of its task, or within one task the rest of its call. */
export function heldBy(steps: Steps, [first, second]: Swap): number[] {
  const { choice, call } = steps[first]!;
  const isOneTask = choice.actor === actorAt(steps, second);
  return between(first, second).filter((at) =>
    isOneTask ? at === first || (call && steps[at]!.call === call) : actorAt(steps, at) === choice.actor,
  );
}

/** The steps that go ahead of those, up to the second. */
export function passedBy(steps: Steps, swap: Swap): number[] {
  const held = new Set(heldBy(steps, swap));
  return between(swap[0], swap[1] + 1).filter((at) => !held.has(at));
}

/** An order for `Ranked`. A step that has a new step before it waits for that one to come to rest. */
export function orderAfter(steps: Steps, swap: Swap): Choice[] {
  const order = [
    ...between(0, swap[0]),
    ...passedBy(steps, swap),
    ...heldBy(steps, swap),
    ...between(swap[1] + 1, steps.length),
  ];
  return order.map((at, position) => {
    const { choice } = steps[at]!;
    return (order[position - 1] ?? -1) === at - 1 ? choice : { ...choice, overlap: undefined, inline: undefined };
  });
}

export function* swapsOf(steps: Steps): Generator<Swap> {
  const stretches = stretchesOf(steps);
  const isAcross = ([first, second]: Swap): boolean => actorAt(steps, first) !== actorAt(steps, second);
  const overlaps = steps.flatMap(({ choice }, at): Swap[] => (choice.overlap === undefined ? [] : [[at - 1, at]]));
  const conflicts = conflictsIn(steps);
  const branching = branchingSteps(steps);

  yield* overlaps.filter(isAcross);
  for (const [first, second] of conflicts.filter(isAcross).slice(0, HINTED_SWAPS)) {
    yield [first, second];
    // A write may count only once it is committed.
    yield [first, stretches.find(([, end]) => end >= second)![1]];
  }
  const interruptions = stretches.flatMap(([start], at): Swap[] => {
    const resumes = stretches.findIndex(([other], later) => later > at && !isAcross([start, other]));
    return resumes < 0 ? [] : [[start, stretches[resumes - 1]![1]]];
  });
  yield* interruptions.slice(0, HINTED_SWAPS);
  // Tasks that share a connection cannot pass each other on it, so one must wait from its start.
  yield* wholeTasksOf(steps).slice(0, HINTED_SWAPS);
  yield* interruptions;
  for (const [[start], [, end]] of nearestFirst(stretches)) if (isAcross([start, end])) yield [start, end];

  const concurrent = new Set(branching);
  yield* [...overlaps, ...conflicts]
    .filter((swap) => !isAcross(swap) && swap.some((at) => concurrent.has(at)))
    .slice(0, HINTED_SWAPS);
  for (const first of branching.toReversed()) {
    const { choice, call } = steps[first]!;
    const last = steps.findLastIndex((step) => step.choice.actor === choice.actor && step.call !== call);
    if (last > first) yield [first, last];
  }
  for (const [one, other] of nearestFirst(stretches)) {
    if (!isAcross([one[0], other[0]])) continue;
    for (let first = one[1]; first >= one[0]; first--)
      for (const second of between(other[0], other[1] + 1)) yield [first, second];
  }
}

/** For each task, the latest first: the swap that holds all of it back until the others have ended. */
function wholeTasksOf(steps: Steps): Swap[] {
  const starts = new Map([...steps.keys()].reverse().map((at) => [actorAt(steps, at), at]));
  return [...starts]
    .map(([actor, start]): Swap => [start, steps.findLastIndex(({ choice }) => choice.actor !== actor)])
    .filter(([start, last]) => start < last)
    .sort(([a], [b]) => b - a);
}

/** The first and last position of each run of steps by one task. */
function stretchesOf(steps: Steps): [start: number, end: number][] {
  const starts = [...steps.keys()].filter((at) => at === 0 || actorAt(steps, at) !== actorAt(steps, at - 1));
  return starts.map((start, at) => [start, (starts[at + 1] ?? steps.length) - 1]);
}

function* nearestFirst<T>(items: readonly T[]): Generator<[T, T]> {
  for (let distance = 1; distance < items.length; distance++) {
    for (let at = items.length - 1; at >= distance; at--) yield [items[at - distance]!, items[at]!];
  }
}

/** Steps that touch one thing. First comes a read, then a write, with a write of the reader's still to come. */
export function conflictsIn(steps: Steps): Swap[] {
  const users = new Map<string, number[]>();
  const lastWrites = new Map<string, number>();
  const swaps = steps.flatMap((step, second) => {
    if (writes(step)) lastWrites.set(step.choice.actor, second);
    return accessOf(step).flatMap(({ resource }) => {
      const earlier = users.get(resource) ?? [];
      users.set(resource, [...earlier.slice(1 - EARLIER_ACCESSES), second]);
      return earlier
        .filter((first) => first < second && conflict(steps[first]!, step))
        .map((first): Swap => [first, second]);
    });
  });
  const rank = ([first, second]: Swap): number =>
    2 * Number(writes(steps[first]!)) + Number(!(lastWrites.get(actorAt(steps, first))! > second));
  return swaps.sort((a, b) => rank(a) - rank(b) || a[1] - a[0] - (b[1] - b[0]));
}
