/** A run's steps, with the events that record them. */
import type { Choice, Event, Run } from "#evidence";
import { keyOf } from "../kernel/step.js";
import { isStep } from "../kernel/step.js";

export interface RunStep {
  choice: Choice;
  /** The call whose effect or reply it is. */
  call: Event | undefined;
}

type Access = { resource: string; writes: boolean };

/** The run must have been made with source lines. */
export function stepsIn({ schedule, events }: Run): RunStep[] {
  const calls = new Map<string, Event>();
  const counts = new Map<string, number>();
  for (const event of events) {
    if (event.kind !== "call" && !(event.kind === "action" && event.via)) continue;
    const key = `${event.actor}\0${event.name}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
    calls.set(`${key}\0${counts.get(key)}`, event);
  }
  return schedule
    .filter(isStep)
    .map((choice) => ({ choice, call: calls.get(`${choice.actor}\0${choice.name}\0${choice.nth}`) }));
}

/** What a step touches as it takes effect. A reply touches nothing that we know of. */
export const accessOf = ({ choice, call }: RunStep): readonly Access[] =>
  (choice.point === "call" && !choice.fault && (call as { access?: Access[] } | undefined)?.access) || [];

export const writes = (step: RunStep): boolean => accessOf(step).some((access) => access.writes);

export const conflict = (a: RunStep, b: RunStep): boolean =>
  accessOf(a).some((x) => accessOf(b).some((y) => x.resource === y.resource && (x.writes || y.writes)));

/** Finds a step of another run among these. Its name and number are not enough: the nth query may be a new one. */
export function finderIn(steps: readonly RunStep[]): (step: RunStep) => number | undefined {
  const positions = new Map(steps.map(({ choice }, at) => [keyOf(choice), at]));
  return ({ choice, call }) => {
    const at = positions.get(keyOf(choice));
    return at !== undefined && steps[at]!.call?.source === call?.source ? at : undefined;
  };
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
  if (!call || !("end" in call) || choice.fault === "delay") return undefined;
  return choice.point === "call" ? call.effect : call.end;
}
