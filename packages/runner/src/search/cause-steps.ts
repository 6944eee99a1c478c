/** A run's steps, with the events that record them. */
import type { Access, Action, Call, Choice, Event, Run } from "#evidence";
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

/**
 * For each step of one run, its position in another, if it has one. A name and a number are not enough: the nth query
 * may be a new one, or another branch's. Nor is what it touches, which may be a path in a new temporary folder.
 */
export function counterpartsOf(steps: readonly RunStep[], others: readonly RunStep[]): (number | undefined)[] {
  const found = steps.map((): number | undefined => undefined);
  const free = new Set(others.keys());
  for (const likenessOf of [siteAndAccessOf, siteOf]) {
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
