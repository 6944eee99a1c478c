/**
 * Where each event goes on a timeline. The axis is the run's order, not time: most steps take no virtual time at
 * all. Each place is put as far left as it can be while every label still fits. Units are pixels at natural size.
 */
import { firstWhere } from "#algorithms";
import type { Highlight } from "./highlight.js";
import type { Mark } from "./model.js";

export interface Box {
  mark: Mark;
  left: number;
  right: number;
  effect?: number;
}

export interface Lane {
  actor: string;
  /** In a row, boxes are in order and do not overlap. */
  rows: Box[][];
}

export interface Layout {
  lanes: Lane[];
  boxes: Map<number, Box>;
  /** The actors that have no lane, because none of their events is shown. */
  absent: string[];
  width: number;
  /** Where the clock moved. */
  ticks: { at: number; time: number }[];
  /** Where events were left out. */
  breaks: { at: number; count: number }[];
}

const MARGIN = 14;
const STEP = 10;
const BREAK = 12;
const CHARACTER = 6.4;
const PADDING = 22;
const PLAIN_LABEL = 30;
const CITED_LABEL = 44;
/** Up to this many actors keep their lanes even if none of their events is shown. */
const FEW_ACTORS = 8;

export const captionOf = ({ label, result }: Mark): string => (result ? `${label} ${result}` : label);

/** Lays out the events `shown`, among `all` those of the run. */
export function layOut(shown: readonly Mark[], all: readonly Mark[], highlight: Highlight): Layout {
  const marks = shown.toSorted((a, b) => a.start - b.start);
  const places = placesOf(marks);
  const rankOf = (place: number): number => firstWhere(0, places.length, (at) => places[at]! >= place);
  const omitted = new Uint32Array(places.length + 1);
  if (shown.length < all.length) {
    const isShown = new Set(shown);
    for (const mark of all) if (!isShown.has(mark)) omitted[rankOf(mark.start)]!++;
  }

  const x = new Float64Array(places.length + 1);
  const times = new Float64Array(places.length).fill(NaN);
  /** Where each actor's last label ends, if no later place bounds it. */
  const loose = new Map<string, number>();
  const labelWidth = (mark: Mark): number => widthOf(mark, highlight);
  let width = 0;
  for (let rank = 0, next = 0; rank <= places.length; rank++) {
    const from = next;
    let at = Math.max(x[rank]!, (rank > 0 ? x[rank - 1]! + STEP : MARGIN) + (omitted[rank] ? BREAK : 0));
    for (; next < marks.length && marks[next]!.start === places[rank]; next++) {
      if (marks[next]!.kind !== "call") at = Math.max(at, loose.get(marks[next]!.actor) ?? 0);
    }
    x[rank] = at;
    for (const mark of marks.slice(from, next)) {
      const right = at + labelWidth(mark);
      const end = mark.end === undefined ? rank : rankOf(mark.end);
      times[rank] = mark.time;
      if (end > rank) [x[end], times[end]] = [Math.max(x[end]!, right), mark.endTime ?? NaN];
      else if (mark.kind !== "action" || mark.end !== undefined) loose.set(mark.actor, right + STEP);
      width = Math.max(width, right);
    }
    width = Math.max(width, at);
  }

  const boxes = marks.map((mark): Box => {
    const left = x[rankOf(mark.start)]!;
    const right = mark.end !== undefined && mark.end > mark.start ? x[rankOf(mark.end)]! : left + labelWidth(mark);
    return { mark, left, right, effect: mark.effect === undefined ? undefined : x[rankOf(mark.effect)] };
  });
  stretchUnanswered(boxes, width);
  const actors = new Set(all.map(({ actor }) => actor));
  const lanes = lanesOf(boxes, actors);
  for (const { actor } of lanes) actors.delete(actor);
  return {
    lanes,
    absent: [...actors],
    boxes: new Map(boxes.map((box) => [box.mark.id, box])),
    width: width + MARGIN,
    ticks: ticksOf(times, x),
    breaks: [...omitted].flatMap((count, rank) => (count > 0 ? { at: x[rank]! - (STEP + BREAK) / 2, count } : [])),
  };
}

function widthOf(mark: Mark, { cited, letters, positions }: Highlight): number {
  const isCited = cited.has(mark.id) || letters.has(mark.id);
  const signs = (isCited ? 3 : 0) + (positions.has(mark.id) ? String(positions.get(mark.id)).length + 2 : 0);
  return PADDING + CHARACTER * (signs + Math.min(captionOf(mark).length, isCited ? CITED_LABEL : PLAIN_LABEL));
}

function placesOf(marks: readonly Mark[]): Float64Array {
  const places: number[] = [];
  for (const { start, effect, end } of marks) places.push(start, effect ?? start, end ?? start);
  return new Float64Array(places).sort().filter((place, at, sorted) => at === 0 || place !== sorted[at - 1]);
}

/** An operation with no reply lasts until its actor moves on to another of its kind, or else to the end. */
function stretchUnanswered(boxes: Box[], width: number): void {
  const following = { action: new Map<string, number>(), call: new Map<string, number>() };
  for (const box of boxes.toReversed()) {
    const { kind, actor, end } = box.mark;
    if (kind !== "action" && kind !== "call") continue;
    if (end === undefined) box.right = Math.max(box.right, (following[kind].get(actor) ?? width + STEP) - STEP);
    following[kind].set(actor, box.left);
  }
}

/** An action comes before the calls made inside it, so it takes the upper row. */
function lanesOf(boxes: Box[], actors: ReadonlySet<string>): Lane[] {
  const lanes = new Map<string, Box[][]>(actors.size <= FEW_ACTORS ? [...actors].map((actor) => [actor, [[]]]) : []);
  for (const box of boxes) {
    const rows = lanes.get(box.mark.actor) ?? [];
    const free = rows.find((row) => (row.at(-1)?.right ?? 0) <= box.left);
    if (free) free.push(box);
    else rows.push([box]);
    lanes.set(box.mark.actor, rows);
  }
  // By name, so that two runs can be compared. What the world observes comes after the actors.
  const { compare } = new Intl.Collator("en", { numeric: true });
  return [...lanes]
    .map(([actor, rows]) => ({ actor, rows }))
    .sort((a, b) => Number(a.actor === "world") - Number(b.actor === "world") || compare(a.actor, b.actor));
}

function ticksOf(times: Float64Array, x: Float64Array): Layout["ticks"] {
  const ticks: Layout["ticks"] = [];
  times.forEach((time, rank) => {
    const last = ticks.at(-1);
    if (Number.isNaN(time) || time === last?.time) return;
    // Of two labels that would collide, the later one is true of what follows.
    if (last && x[rank]! - last.at <= STEP && ticks.length > 1) ticks.pop();
    ticks.push({ at: x[rank]!, time });
  });
  return ticks;
}
