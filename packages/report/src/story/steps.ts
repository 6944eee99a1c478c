/**
 * A run as a sequence. An operation has three places in the run's order: made, took effect, answered. Making a
 * scheduled call changes nothing, so it is told where it took effect. Its answer is a step of its own only if
 * something came between.
 */
import type { Event, Run } from "#evidence";
import { actorText, overlapText } from "./choices.js";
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
  /** What its event does not show: that it overlapped the step before, or that an actor started before it. */
  asides?: string[];
}

/** A crowd of actors would bury the steps under their starts. */
const MOST_STARTS = 8;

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
  const note = (step: Step | undefined, text: string): unknown => step && (step.asides ??= []).push(text);
  for (const { after, text } of hiddenStarts(run).slice(-MOST_STARTS))
    note(
      halves.find(({ place }) => place > after),
      text,
    );
  run.schedule.forEach(({ overlap, event, point }, at) => {
    if (overlap === undefined || point === "start") return;
    const step = halves.find((half) => half.event.id === event && isSecondHalf(half) === (point === "reply"));
    note(step, overlapText(run.schedule, at)!);
  });
  return nest(joinHalves(halves));
}

/**
 * The starts that no event would show: those that overlapped another step, and those of actors that recorded nothing.
 * Each comes with the place of the last event that a step before it reached.
 */
function hiddenStarts({ schedule, events }: Run): { after: number; text: string }[] {
  const recorded = new Set(schedule.length > 0 ? events.map(({ actor }) => actor) : []);
  let after = -1;
  return schedule.flatMap((choice, at) => {
    const event = events[choice.event ?? -1];
    if (event && isOperation(event)) after = (choice.point === "call" ? event.effect : event.end) ?? after;
    if (choice.point !== "start" || (choice.overlap === undefined && recorded.has(choice.actor))) return [];
    return { after, text: overlapText(schedule, at) ?? `${actorText(choice)} starts, and records nothing` };
  });
}

function joinHalves(halves: Step[]): Step[] {
  const steps: Step[] = [];
  halves.forEach((step, at) => {
    const [last, next] = [steps.at(-1), halves[at + 1]];
    // The actor's own next step, straight after, already says that the reply came.
    const implied = step.part === "replies" && next?.event.actor === step.event.actor && next.place === step.place + 1;
    if (step.asides || (step.part === "replies" && next?.asides && last?.event !== step.event)) steps.push(step);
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
