/** What makes one schedule simpler than another, and edits that may make it so. */
import type { Choice } from "#evidence";
import { isOverlapped, isStep } from "../kernel/step.js";

type Schedule = readonly Choice[];

/** The schedule's steps, cut wherever the actor changes. */
function stretchesOf(schedule: Schedule): Choice[][] {
  const stretches: Choice[][] = [];
  for (const choice of schedule.filter(isStep)) {
    if (stretches.at(-1)?.[0]!.actor === choice.actor) stretches.at(-1)!.push(choice);
    else stretches.push([choice]);
  }
  return stretches;
}

/** How often a step is another actor's than the step before it. */
export const switchesIn = (schedule: Schedule): number => Math.max(stretchesOf(schedule).length - 1, 0);

const faultsIn = (schedule: Schedule): number => schedule.filter(({ fault }) => fault).length;

const overlapsIn = (schedule: Schedule): number => schedule.filter(isOverlapped).length;

/** Negative if `a` is simpler: by its faults, then its overlaps, then its switches, then its length. */
export const compare = (a: Schedule, b: Schedule): number =>
  faultsIn(a) - faultsIn(b) || overlapsIn(a) - overlapsIn(b) || switchesIn(a) - switchesIn(b) || a.length - b.length;

/** Gives the nth edit of a schedule, or `undefined` past the last. It is an order for `Ranked` to follow. */
export type Edits = (schedule: Schedule, nth: number) => Schedule | undefined;

const withRandoms = (schedule: Schedule, stretches: Choice[][]): Schedule => [
  ...stretches.flat(),
  ...schedule.filter(({ point }) => point === "random"),
];

const spareOne: Edits = (schedule, nth) => {
  const struck = schedule.filter(({ fault }) => fault)[nth];
  if (!struck) return undefined;
  const { fault: _fault, amount: _amount, ...spared } = struck;
  return schedule.with(schedule.indexOf(struck), spared);
};

/** Lets overlapping steps come to rest: all of them, then each task's, then each one. */
const separate: Edits = (schedule, nth) => {
  const overlapped = schedule.filter(isOverlapped);
  const actors = [...new Set(overlapped.map(({ actor }) => actor))];
  if (overlapped.length === 0 || nth > actors.length + overlapped.length) return undefined;
  const isChosen = (choice: Choice): boolean =>
    nth === 0 || choice.actor === actors[nth - 1] || choice === overlapped[nth - 1 - actors.length];
  return schedule.map((choice) => (isChosen(choice) ? { ...choice, overlap: undefined, inline: undefined } : choice));
};

/** Runs one actor in one piece, before or after all the others. This takes bystanders out of the story. */
const setOneAside: Edits = (schedule, nth) => {
  const actor = [...new Set(schedule.map((choice) => choice.actor))].sort()[nth >> 1];
  if (actor === undefined) return undefined;
  const [own, others] = [true, false].map((isOwn) => schedule.filter((choice) => (choice.actor === actor) === isOwn));
  return nth % 2 === 0 ? [...others!, ...own!] : [...own!, ...others!];
};

/** Runs the actors one after another within one of `parts` windows, by their first steps there or by their last. */
const untangle =
  (parts: number): Edits =>
  (schedule, nth) => {
    const stretches = stretchesOf(schedule);
    const size = Math.ceil(stretches.length / parts);
    const from = (nth >> 1) * size;
    if (size < 4 || from >= stretches.length) return undefined;
    const window = stretches.slice(from, from + size);
    const turns = new Map<string, number>();
    window.forEach(([first], at) => (nth % 2 === 0 && turns.has(first!.actor)) || turns.set(first!.actor, at));
    window.sort(([a], [b]) => turns.get(a!.actor)! - turns.get(b!.actor)!);
    return withRandoms(schedule, [...stretches.slice(0, from), ...window, ...stretches.slice(from + size)]);
  };

/** Joins a stretch and its actor's next: the later moves up, or the earlier down. */
const joinTwo: Edits = (schedule, nth) => {
  const stretches = stretchesOf(schedule);
  const at = nth >> 1;
  const stretch = stretches[at];
  if (!stretch) return undefined;
  const next = stretches.findIndex(([first], position) => position > at && first!.actor === stretch[0]!.actor);
  if (nth % 2 === 0 && next >= 0) stretches.splice(at + 1, 0, ...stretches.splice(next, 1));
  else if (nth % 2 === 0) stretches.unshift(...stretches.splice(at, 1));
  else stretches.splice((next < 0 ? stretches.length : next) - 1, 0, ...stretches.splice(at, 1));
  return withRandoms(schedule, stretches);
};

/** The kinds of edit, the boldest first. */
export const EDITS: readonly Edits[] = [
  spareOne,
  separate,
  untangle(1),
  setOneAside,
  ...Array.from({ length: 16 }, (_, power) => untangle(2 << power)),
  joinTwo,
];
