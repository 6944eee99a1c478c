/** Where a replay first did something else than its parent, judged by whole values. */
import { type Event, firstDifference, type Run } from "#evidence";
import { oneLine, printable } from "../printable.js";
import { sharedStart } from "../story/distinct.js";
import { isOperation } from "../story/label.js";
import { statementOf } from "../story/sql.js";
import { type Step, stepsOf } from "../story/steps.js";
import { fieldsOf } from "./fields.js";
import type { Change, Difference, Excerpt } from "./page/model.js";
import { duration } from "./page/numbers.js";

/** The characters shown on each side of a change, and the most of the change itself. */
const CONTEXT = 80;
const CHANGE = 400;

/** A call's request or its outcome, with what was known of the event by then. */
interface Moment {
  step: Step;
  known: Event;
}

/** One new event shifts every later id and place, so they are left out. */
function momentsOf(run: Run): Moment[] {
  return stepsOf(run, run.events).flatMap((step): Moment[] => {
    const { event, part, time } = step;
    const places = { id: 0, start: 0, effect: undefined, end: undefined, endTime: undefined };
    const references = { call: undefined, concerns: undefined, inside: undefined, access: undefined };
    // The values of I/O that nobody wrapped are not compared, since they hold ids. A statement's own words hold none.
    const words = { statement: statementOf(event)?.text.replace(/'[^']*'/g, "") };
    const known: Event = { ...event, ...places, ...references, ...words, time };
    if (!isOperation(known)) return [{ step, known }];
    const asked: Event = { ...known, outcome: "unknown", output: undefined, error: undefined } as Event;
    const parts = { whole: [asked, known], lands: [asked, known], begins: [asked], ends: [known], replies: [] }[part];
    return parts.map((each) => ({ step, known: each }));
  });
}

export function differenceOf(...runs: [parent: Run, replay: Run]): Difference | undefined {
  const stories = runs.map(momentsOf);
  const [before, now] = runs.map((run, side) => ({ ...run, events: stories[side]!.map(({ known }) => known) }));
  const at = firstDifference(before!, now!);
  if (at === undefined) return undefined;
  const moments = stories.map((story) => story[at]);
  const [was, is] = moments.map((moment, side) => textsOf(moment?.known, runs[side]!));
  const changes = [...new Set([...was!.keys(), ...is!.keys()])].flatMap((title): Change[] => {
    const texts = [was!.get(title) ?? "", is!.get(title) ?? ""] as const;
    return texts[0] === texts[1] ? [] : [{ title, sides: excerptsOf(...texts) }];
  });
  return { steps: moments.map((moment) => moment && { id: moment.step.event.id, part: moment.step.part }), changes };
}

function textsOf(event: Event | undefined, { clock }: Run): Map<string, string> {
  if (!event) return new Map([["Step", "none: the run had ended"]]);
  const fields = fieldsOf({ ...event, ambient: undefined }).map(({ title, text, bytes = "" }): [string, string] => [
    title,
    text ?? Buffer.from(bytes, "base64").toString("hex"),
  ]);
  return new Map([
    ["Step", oneLine(`${event.actor}: ${event.name}`)],
    ["Time", clock === "virtual" ? duration(event.time) : ""],
    ["Outcome", isOperation(event) && event.outcome !== "unknown" ? event.outcome : ""],
    ...fields,
  ]);
}

/** Each text as what leads up to the change, the change in whole words, and what follows. */
function excerptsOf(a: string, b: string): Excerpt[] {
  const isWord = (character = ""): boolean => /[\p{L}\p{N}\p{Cs}]/u.test(character);
  let start = sharedStart(a, b);
  for (const least = start - CONTEXT / 4; start > least && isWord(a[start - 1]);) start--;
  let end = 0;
  while (end < Math.min(a.length, b.length) - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  for (const least = Math.max(end - CONTEXT / 4, 0); end > least && isWord(a.at(-end));) end--;
  return [a, b].map((text) => {
    const stop = Math.min(text.length - end, start + CHANGE);
    const lead = (start > CONTEXT ? "…" : "") + text.slice(Math.max(start - CONTEXT, 0), start);
    const rest = text.slice(stop, stop + CONTEXT) + (stop + CONTEXT < text.length ? "…" : "");
    return [printable(lead), printable(text.slice(start, stop)), printable(rest)];
  });
}
