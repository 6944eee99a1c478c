import type { Event, Run } from "#evidence";
import { RACE_LETTERS } from "../html/page/model.js";
import { counted, duration } from "../html/page/numbers.js";
import { clip, oneLine } from "../printable.js";
import { distinctLabels } from "../story/distinct.js";
import { omissionsOf } from "../story/excerpt.js";
import { isOperation, labelOf, outcomeOf } from "../story/label.js";
import { isSecondHalf, type Step, stepsOf } from "../story/steps.js";
import type { Paint, Tone } from "./style.js";

const ROOM = 60;
const CITED_ROOM = 240;
const ACTOR_WIDTH = 32;
/** Sources line up after steps no longer than this. */
const TEXT_WIDTH = 64;

/** These events of a run, one step a line, with the cited ones and a race marked. It says what it left out. */
export function timelineLines(
  run: Run,
  events: readonly Event[],
  cites: readonly number[],
  paint: Paint,
  race: readonly number[] = [],
): string[] {
  const cited = new Set(cites);
  const labels = distinctLabels(events, ROOM);
  for (const event of events) if (cited.has(event.id)) labels.set(event, labelOf(event, CITED_ROOM));
  const steps = stepsOf(run, events);
  const omitted = omissionsOf(run, steps);
  const timed = run.clock !== "none" && steps.some(({ time }) => time !== 0);
  const rows = steps.map((step, at) => ({
    step,
    id: `#${step.event.id}`,
    time: timed && step.time !== steps[at - 1]?.time ? duration(step.time) : "",
    actor: oneLine(clip(step.event.actor, ACTOR_WIDTH)),
    text:
      (step.nested ? "  " : "") +
      textOf(step, labels.get(step.event)!, cited.has(step.event.id) ? CITED_ROOM : ROOM) +
      waitOf(step, run),
  }));
  const widthOf = (column: "id" | "time" | "actor" | "text"): number =>
    rows.reduce((most, row) => (row[column].length > TEXT_WIDTH ? most : Math.max(most, row[column].length)), 0);
  const width = { id: widthOf("id"), time: widthOf("time"), actor: widthOf("actor"), text: widthOf("text") };
  const lanes = new Map([...new Set(rows.map(({ actor }) => actor))].map((actor, lane) => [actor, lane]));
  const gap = (count = 0): string[] => (count > 0 ? [paint("faint", `  ⋮ ${counted(count, "event")} left out`)] : []);

  const lines = rows.flatMap(({ step, id, time, actor, text }, at) => {
    const isCited = cited.has(step.event.id);
    const letter = step.part === "replies" ? undefined : RACE_LETTERS[race.indexOf(step.event.id)];
    const signs = (race.length > 0 ? paint("fault", letter ?? " ") : "") + (isCited ? paint("FAIL", "▶") : " ");
    const tone = isCited || letter ? "strong" : toneOf(step);
    const source = isSecondHalf(step) ? undefined : step.event.source;
    const padded = source === undefined ? text : text.padEnd(width.text);
    const cells = [
      `${signs} ${paint("faint", id.padStart(width.id))}`,
      paint("faint", time.padStart(width.time)),
      paint(`actor${lanes.get(actor)!}`, actor.padEnd(width.actor)),
      tone ? paint(tone, padded) : padded,
      paint("faint", oneLine(source ?? "")),
    ];
    const asides = (step.asides ?? []).map((aside) => paint("fault", `  ⇉ ${aside}`));
    return [...gap(omitted[at]), ...asides, cells.filter(Boolean).join("  ")];
  });
  const told = new Set(steps.map(({ event }) => event.id));
  const unseen = [...cited].filter((id) => !told.has(id)).length;
  const warning = unseen > 0 ? [`  ${counted(unseen, "cited event is", "cited events are")} not shown`] : [];
  return [...lines, ...gap(omitted.at(-1)), ...warning];
}

function textOf({ event, part }: Step, label: string, room: number): string {
  if (!isOperation(event)) return label;
  if (part === "begins") return `${label} …`;
  if (part === "replies") return `… ${oneLine(clip(event.name, room))} replies`;
  return `${part === "ends" ? `… ${labelOf(event, ROOM / 2)}` : label} ${outcomeOf(event, room)}`;
}

/** Virtual time that passed within one line is part of the story. Real time that did is noise. */
function waitOf({ event, part }: Step, { clock }: Run): string {
  const waited = clock === "virtual" && part === "whole" && isOperation(event) ? (event.endTime ?? 0) - event.time : 0;
  return waited > 0 ? ` after ${duration(waited)}` : "";
}

function toneOf({ event, part }: Step): Tone | undefined {
  if (event.kind === "fault" || event.kind === "incident") return "fault";
  return part === "replies" ? "faint" : undefined;
}
