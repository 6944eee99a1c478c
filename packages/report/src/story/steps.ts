/**
 * A run as a sequence. An operation has three places in the run's order: made, took effect, answered. Making a
 * scheduled call changes nothing, so it is told where it took effect. Its answer is a step of its own only if
 * something came between.
 */
import type { Event, Run } from "#evidence";
import { counted } from "../html/page/numbers.js";
import { isOperation } from "./label.js";

export interface Step {
  event: Event;
  place: number;
  time: number;
  /**
   * `whole` is all of an event. `begins` and `ends` are the halves of an operation whose outcome came at its end.
   * `lands` and `replies` are those of a call whose outcome was settled as it took effect.
   */
  part: "whole" | "begins" | "ends" | "lands" | "replies";
  /** Whether its actor was inside an action. */
  nested: boolean;
  /** It was released this many microtasks after the step before it, which had not come to rest. */
  overlap?: number;
}

/** The place at which an event enters the story. */
export const placeOf = (event: Event): number => (isOperation(event) ? event.effect : undefined) ?? event.start;

export const isSecondHalf = ({ part }: Step): boolean => part === "ends" || part === "replies";

/** The steps of these events of a run, in order. */
export function stepsOf(run: Run, events: readonly Event[]): Step[] {
  const blocked = blockedCalls(run);
  const halves = events.flatMap((event): Step[] => {
    const step: Step = { event, place: placeOf(event), time: event.time, part: "whole", nested: false };
    if (!isOperation(event) || event.end === undefined) return [step];
    const settled =
      event.kind === "call" && event.effect !== undefined && event.outcome === "ok" && !blocked.has(event);
    return [
      { ...step, part: settled ? "lands" : "begins" },
      { ...step, part: settled ? "replies" : "ends", place: event.end, time: event.endTime ?? event.time },
    ];
  });
  // Equal places are concurrent, so what begins at a place is told before what ends there.
  halves.sort((a, b) => a.place - b.place || Number(isSecondHalf(a)) - Number(isSecondHalf(b)));
  // A call is recorded with the time at which it was made, and the clock may have moved before it took effect.
  halves.forEach((step, at) => {
    if (step.place !== step.event.start) step.time = Math.max(step.time, halves[at - 1]?.time ?? 0);
  });
  for (const { event, isReply, microtasks } of overlapsOf(run)) {
    const step = halves.find((half) => half.event.id === event && isSecondHalf(half) === isReply);
    if (step) step.overlap = microtasks;
  }
  return nest(joinHalves(halves));
}

/** The steps that did not wait for the one before. An actor's start is told with its first event. */
export function overlapsOf({ schedule, events }: Run): { event?: number; isReply: boolean; microtasks: number }[] {
  return schedule.flatMap(({ actor, point, overlap, event }) => {
    if (overlap === undefined) return [];
    const id = point === "start" ? events.find((each) => each.actor === actor)?.id : event;
    return { event: id, isReply: point === "reply", microtasks: overlap };
  });
}

export const overlapText = (microtasks: number): string =>
  `${microtasks === 0 ? "together with" : `${counted(microtasks, "microtask")} after`} the step before`;

function joinHalves(halves: Step[]): Step[] {
  const steps: Step[] = [];
  halves.forEach((step, at) => {
    const [last, next] = [steps.at(-1), halves[at + 1]];
    // The actor's own next step, straight after, already says that the reply came.
    const implied = step.part === "replies" && next?.event.actor === step.event.actor && next.place === step.place + 1;
    if (step.overlap !== undefined || (step.part === "replies" && next?.overlap !== undefined)) steps.push(step);
    else if (isSecondHalf(step) && last?.event === step.event) last.part = "whole";
    else if (!implied) steps.push(step);
  });
  return steps;
}

function nest(steps: Step[]): Step[] {
  const open = new Map<string, number>();
  for (const step of steps) {
    const { actor, kind } = step.event;
    const depth = (open.get(actor) ?? 0) - Number(kind === "action" && step.part === "ends");
    step.nested = depth > 0;
    open.set(actor, depth + Number(kind === "action" && step.part === "begins"));
  }
  return steps;
}

/** The real calls that stopped to wait, as for a lock. Their outcome was not settled where they began. */
function blockedCalls({ schedule, events }: Run): Set<Event | undefined> {
  const blocked = new Set(schedule.filter(({ woke }) => woke !== undefined).map(({ event }) => events[event ?? -1]));
  // Receipts of 0.1.0 mark them in the schedule.
  const keys = new Set(
    schedule.flatMap(({ point, actor, name, nth }) => (point === "blocked" ? `${actor}\0${name}\0${nth}` : [])),
  );
  const made = new Map<string, number>();
  for (const event of keys.size > 0 ? events : []) {
    if (event.kind !== "call") continue;
    const key = `${event.actor}\0${event.name}`;
    made.set(key, (made.get(key) ?? 0) + 1);
    if (keys.has(`${key}\0${made.get(key)}`)) blocked.add(event);
  }
  return blocked;
}
