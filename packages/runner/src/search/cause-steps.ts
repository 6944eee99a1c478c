/** A run's steps, with the events that record them. */
import { type Access, type Action, type Call, type Choice, type Event, parentsOf, type Run } from "#evidence";
import { isStep } from "../kernel/step.js";

export interface RunStep {
  choice: Choice;
  /** The call whose effect or reply it is. */
  call: Action | Call | undefined;
}

/** The run must have been made with source lines. */
export const stepsIn = ({ schedule, events }: Run): RunStep[] =>
  schedule.filter(isStep).map((choice) => ({ choice, call: events[choice.event ?? -1] as RunStep["call"] }));

/** What a step touches as it takes effect. A reply touches nothing that we know of. */
export const accessOf = ({ choice, call }: RunStep): readonly Access[] =>
  (choice.point === "call" && !choice.fault && call?.access) || [];

export const writes = (step: RunStep): boolean => accessOf(step).some((access) => access.writes);

export const conflict = (a: RunStep, b: RunStep): boolean =>
  accessOf(a).some((x) => accessOf(b).some((y) => x.resource === y.resource && (x.writes || y.writes)));

const siteOf = ({ choice: { actor, point, name, fault }, call }: RunStep): string =>
  [actor, point, name, fault === "delay", call?.source].join("\0");

const siteAndAccessOf = (step: RunStep): string =>
  [siteOf(step), ...(step.call?.access ?? []).map(({ resource }) => resource)].join("\0");

/** Numbers the calls of some runs. Two have one number if the same chain of calls led to each. */
function descentsIn(...runs: (readonly RunStep[])[]): Map<Event | undefined, number> {
  const numbers = new Map<string, number>();
  const descents = new Map<Event | undefined, number>();
  for (const steps of runs) {
    const siblings = new Map<string, number>();
    for (const [call, parent] of parentsOf(callsOf(steps))) {
      const place = [descents.get(parent), call.actor, call.name, call.source].join("\0");
      siblings.set(place, (siblings.get(place) ?? 0) + 1);
      const key = `${place}\0${siblings.get(place)}`;
      if (!numbers.has(key)) numbers.set(key, numbers.size);
      descents.set(call, numbers.get(key)!);
    }
  }
  return descents;
}

const callsOf = (steps: readonly RunStep[]): (Action | Call)[] =>
  [...new Set(steps.flatMap(({ call }) => call ?? []))].sort((a, b) => a.start - b.start);

/**
 * For each step of one run, its position in another, if it has one. A name and a number are not enough: the nth query
 * may be a new one, or another branch's. Nor is what it touches, which may be a path in a new temporary folder.
 */
export function counterpartsOf(steps: readonly RunStep[], others: readonly RunStep[]): (number | undefined)[] {
  const found = steps.map((): number | undefined => undefined);
  const free = new Set(others.keys());
  const descents = descentsIn(steps, others);
  const branched = new Set(branchingSteps(steps).map((at) => steps[at]!.choice.actor));
  // Two branches of one task may run the same lines on the same things, so only their descent tells them apart.
  const identityOf = (step: RunStep): string =>
    branched.has(step.choice.actor) ? `${siteOf(step)}\0${descents.get(step.call)}` : siteAndAccessOf(step);
  for (const likenessOf of [identityOf, siteAndAccessOf, siteOf]) {
    const alike = new Map<string, number[]>();
    for (const at of [...free].reverse()) {
      const likeness = likenessOf(others[at]!);
      if (!alike.get(likeness)?.push(at)) alike.set(likeness, [at]);
    }
    for (const [at, step] of steps.entries()) free.delete((found[at] ??= alike.get(likenessOf(step))?.pop()) ?? -1);
  }
  return found;
}

/** The event that stands for a step. For a start or a timer, it is the next that its task begins or ends. */
export function eventAt({ events }: Run, steps: readonly RunStep[], at: number): Event | undefined {
  const { choice, call } = steps[at]!;
  if (call) return call;
  const since = steps.slice(0, at).reduce((last, step) => Math.max(last, placeOf(step) ?? -1), -1);
  const nextPlace = (event: Event): number =>
    event.start > since ? event.start : "end" in event && event.end! > since ? event.end! : Infinity;
  const own = events.filter((event) => event.actor === choice.actor && nextPlace(event) < Infinity);
  return own.sort((a, b) => nextPlace(a) - nextPlace(b))[0];
}

function placeOf({ choice, call }: RunStep): number | undefined {
  if (!call || choice.fault === "delay") return undefined;
  return choice.point === "call" ? call.effect : call.end;
}

/** The steps at which their task had another call under way. */
export function branchingSteps(steps: readonly RunStep[]): number[] {
  const calls = callsOf(steps);
  const endOf = (call: (typeof calls)[number]): number => call.end ?? Infinity;
  const longest = new Map<string, (typeof calls)[number]>();
  const concurrent = new Set<unknown>();
  for (const call of calls) {
    const other = longest.get(call.actor);
    if (other && endOf(other) > call.start) concurrent.add(other).add(call);
    if (!other || endOf(call) > endOf(other)) longest.set(call.actor, call);
  }
  return [...steps.keys()].filter((at) => concurrent.has(steps[at]!.call));
}
