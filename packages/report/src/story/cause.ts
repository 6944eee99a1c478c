/** A failure's cause, in words. */
import type { ClaimResult, Event, Run } from "#evidence";
import type { Phrase } from "../html/page/model.js";
import { oneLine } from "../printable.js";
import { onlyReads, touchTheSame } from "./access.js";
import { actorText, choiceText, overlapText } from "./choices.js";
import { isOperation, labelOf, outcomeOf } from "./label.js";
import { type Pattern, patternOf, REPAIRS } from "./pattern.js";
import { placeOf } from "./steps.js";

type Pair = [first: Event, second: Event];

export interface CauseStory {
  pattern?: Pattern["name"];
  /** What happened, and what makes the claim hold. All of it is printable. */
  sentences: Phrase[][];
  repair?: string;
  /** The passing run has two steps swapped, and not only a fault less. */
  isSwap: boolean;
  /** The ids of the two events that raced, or none. */
  race: number[];
  /** Those two, the write that rested on the first, and the fault. */
  named: number[];
  passing: { run: number; race: number[] };
}

const ROOM = 80;
/** A task may go on to touch the same table hundreds of times. */
const MOST_RELATED = 10;

/** The story of a claim's cause. A receipt is not trusted to name events that exist. */
export function causeOf({ runs }: { runs: readonly Run[] }, claim: ClaimResult): CauseStory | undefined {
  const { cause } = claim;
  const [run, passingRun] = [runs[claim.run ?? -1], runs[cause?.passing.run ?? -1]];
  if (!cause || !run || !passingRun) return undefined;
  const [race, swapped] = [pairIn(run, cause.race), pairIn(passingRun, cause.passing.race)];
  const fault = run.events[cause.fault ?? -1];
  const passing = { run: cause.passing.run, race: idsOf(swapped ?? []) };
  const struck = fault && [run.events[fault.kind === "fault" ? (fault.call ?? -1) : -1], fault];
  const steps = cause.steps?.every((at) => at in run.schedule) ? cause.steps : undefined;
  const besides = [
    ...(steps ? overlapSentence(run, steps) : []),
    ...(fault ? [["It also takes the ", ...faultPhrases(run, fault), "."]] : []),
  ];
  if (!race || !swapped) {
    const events = steps?.map((at) => run.events[run.schedule[at]!.event ?? -1]) ?? [];
    const story = { race: [], named: idsOf([...events, ...(struck ?? [])]), passing, isSwap: steps !== undefined };
    if (steps && run.schedule[steps[1]]!.overlap !== undefined)
      return { ...story, sentences: [...besides, [holdsWith("the two apart, in the other order")]] };
    if (steps)
      return { ...story, sentences: [oneStepThenOther(run, steps), ...besides, [holdsWith("the two swapped")]] };
    return (
      fault && {
        ...story,
        sentences: [["a ", ...faultPhrases(run, fault), "."], ["Without that fault, the claim holds."]],
      }
    );
  }

  const moments = momentsOf(race, swapped);
  const pattern = moments.includes("reply")
    ? undefined
    : patternOf(run, ...race, { run: passingRun, read: swapped[0] });
  const isTakenApart = race.every(({ kind }) => kind === "action") && meanwhile(race) && !meanwhile(swapped);
  const [lead, change] = pattern
    ? [readThenWrite(race, pattern), "the write ahead of the read"]
    : [[oneThenOther(race, moments)], isTakenApart ? "the second ended before the first begins" : "the two swapped"];
  return {
    pattern: pattern?.name,
    sentences: [...lead, ...besides, [holdsWith(change)]],
    repair: pattern && REPAIRS[pattern.name],
    isSwap: true,
    race: idsOf(race),
    named: idsOf([...race, pattern?.act, ...(struck ?? [])]),
    passing,
  };
}

const holdsWith = (change: string): string => `With ${change}, the claim holds.`;

/** Whether each began before the other ended. */
const meanwhile = ([a, b]: Pair): boolean => !(PLACES.reply(a)! < b.start || PLACES.reply(b)! < a.start);

/** The sentences as plain text. The first names the pattern. */
export function causeLines({ pattern, sentences }: CauseStory): string[] {
  const lines = sentences.map((phrases) =>
    phrases.map((each) => (typeof each === "string" ? each : each.text)).join(""),
  );
  return lines.with(0, `Cause: ${pattern ? `${pattern}. ` : ""}${lines[0]}`);
}

/**
 * The events that play a part, the `named` ones first: then the actions around them, the faults, and what their tasks
 * did besides to the same things.
 */
export function partsIn({ events }: Run, named: readonly number[]): number[] {
  const leads = named.map((id) => events[id]!);
  const actors = new Set(leads.map(({ actor }) => actor));
  const encloses = (event: Event, lead: Event): boolean =>
    event.kind === "action" && event.actor === lead.actor && event.start < lead.start && !(event.end! < lead.start);
  const around = events.filter((event) => event.kind === "fault" || leads.some((lead) => encloses(event, lead)));
  const distance = (event: Event): number => Math.min(...leads.map((lead) => Math.abs(placeOf(lead) - placeOf(event))));
  const related = events
    .filter((event) => actors.has(event.actor) && leads.some((lead) => touchTheSame(event, lead)))
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MOST_RELATED);
  return [...new Set([...named, ...idsOf(around), ...idsOf(related)])];
}

const idsOf = (events: (Event | undefined)[]): number[] => [...new Set(events.flatMap((event) => event?.id ?? []))];

function pairIn({ events }: Run, ids: readonly number[] = []): Pair | undefined {
  const [first, second] = ids.map((id) => events[id]);
  return first && second && [first, second];
}

type Moment = "effect" | "reply" | "start";
const PLACES: Record<Moment, (event: Event) => number | undefined> = {
  effect: placeOf,
  reply: (event) => (isOperation(event) ? event.end : undefined),
  start: (event) => event.start,
};

/** Which moment of each event changed places with the other's. Two replies can race though their effects do not. */
function momentsOf(race: Pair, swapped: Pair): [Moment, Moment] {
  const moments = Object.keys(PLACES) as Moment[];
  const others = moments.flatMap((a) => (["reply", "effect", "start"] as const).map((b): [Moment, Moment] => [a, b]));
  const pairs: [Moment, Moment][] = [["effect", "effect"], ...others];
  const lead = ([first, second]: Pair, [a, b]: [Moment, Moment]): number => PLACES[b](second)! - PLACES[a](first)!;
  return pairs.find((pair) => lead(race, pair) > 0 && lead(swapped, pair) < 0) ?? ["effect", "effect"];
}

function mention(event: Event, withOutcome = false): Phrase[] {
  const text = labelOf(event, ROOM) + (withOutcome && isOperation(event) ? ` ${outcomeOf(event, ROOM)}` : "");
  return [{ id: event.id, text }, event.source ? ` at ${oneLine(event.source)}` : ""];
}

function readThenWrite([read, write]: Pair, { act }: Pattern): Phrase[][] {
  const isBetween = act && placeOf(act) > placeOf(write);
  const writer = write.actor === read.actor ? "another branch" : actorText(write);
  return [
    [`${actorText(read)} read `, ...mention(read, true), "."],
    [`Then ${writer} wrote `, ...mention(write), "."],
    ...(act ? [[`${actorText(read)} ${isBetween ? "went on to" : "had gone on to"} `, ...mention(act), "."]] : []),
  ];
}

function oneThenOther(race: Pair, moments: Moment[]): Phrase[] {
  const [first, second] = race.map((event, at): Phrase[] => {
    const lead = { effect: "", reply: event.kind === "call" ? "the reply to " : "the end of ", start: "the start of " }[
      moments[at]!
    ];
    return [
      `${lead}${actorText(event)}'s `,
      ...mention(event, event.kind === "call" && (event.output !== undefined || onlyReads(event))),
    ];
  });
  return [...first!, " came before ", ...second!, "."];
}

function oneStepThenOther({ schedule, events }: Run, steps: readonly number[]): Phrase[] {
  const [first, second] = steps.map((at): Phrase[] => {
    const choice = schedule[at]!;
    const event = events[choice.event ?? -1];
    if (!event) return [choiceText(choice)];
    return [`${choice.point === "reply" ? "the reply to " : ""}${actorText(event)}'s `, ...mention(event)];
  });
  return [...first!, " came before ", ...second!, "."];
}

/** A shrunk run keeps only the overlaps that it needs. The one to tell is the nearest to the second step. */
function overlapSentence({ schedule }: Run, [, second]: readonly number[]): Phrase[][] {
  const overlapped = [...schedule.keys()].filter((at) => schedule[at]!.overlap !== undefined);
  const at = overlapped.findLast((each) => each <= second!) ?? overlapped[0];
  return at === undefined ? [] : [[`Two steps overlapped: ${overlapText(schedule, at)}, which was still running.`]];
}

function faultPhrases({ events }: Run, fault: Event): Phrase[] {
  const source = fault.kind === "fault" ? events[fault.call ?? -1]?.source : undefined;
  return [...mention({ ...fault, source }), `, in ${actorText(fault)}`];
}
