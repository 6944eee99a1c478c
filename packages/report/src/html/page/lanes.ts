/** Draws the part of a layout that is in view. What is too small to see is merged, so the cost is bounded by pixels. */
import { firstWhere } from "#algorithms";
import { type Child, type Element, h } from "./dom.js";
import { classesOf, type Highlight } from "./highlight.js";
import { type Box, captionOf, type Lane, type Layout } from "./layout.js";
import { counted, duration, figure } from "./numbers.js";
import { letterOf } from "./verdicts.js";

/** The stretch of a layout that is in view, and its size on the screen. */
export interface View {
  from: number;
  scale: number;
  pixels: number;
}

const ROW = 26;
const SMALLEST = 5;
const LABELLED = 26;
const NUMBERED = 100;
const CROWD = 48;
const TICK_SPACING = 84;
/** Up to this many rows are all drawn. Beyond it, only those with something in view. */
const STEADY_ROWS = 12;
const MOST_ROWS = 150;

export function drawLanes(layout: Layout, view: View, highlight: Highlight, selected: number | undefined): Child[] {
  const to = view.from + view.pixels / view.scale;
  const inView = (row: Box[]): Box[] =>
    row.slice(
      firstWhere(0, row.length, (at) => row[at]!.right >= view.from),
      firstWhere(0, row.length, (at) => row[at]!.left > to),
    );
  const steady = layout.lanes.reduce((sum, { rows }) => sum + rows.length, 0) <= STEADY_ROWS;
  const matters = ({ mark }: Box): boolean =>
    mark.id === selected || highlight.cited.has(mark.id) || highlight.letters.has(mark.id);

  let room = MOST_ROWS;
  let hidden = 0;
  const lanes = layout.lanes.map(({ actor, rows }: Lane) => {
    const filled = rows.map(inView).filter((row) => steady || row.length > 0);
    const drawn = filled.filter((row) => --room >= 0 || row.some(({ mark }) => mark.id === selected));
    hidden += filled.length - drawn.length;
    if (drawn.length === 0) return undefined;
    const boxes = drawn.flatMap((row, at) =>
      drawRow(row, at * ROW + 4, view, matters, (box, top) => drawBox(box, top, view, highlight, selected)),
    );
    const track = h(".track", { box: { height: drawn.length * ROW + 4 } }, ...boxes);
    return h(".lane", {}, h(".actor", { title: actor }, actor), track);
  });
  const others = `${counted(layout.absent.length, "other actor")}: ${layout.absent.join(", ")}`;
  return [
    ...lanes,
    hidden > 0 && h(".more", {}, `${counted(hidden, "more row")}: zoom in to see them`),
    layout.absent.length > 0 && h(".more", {}, others),
  ];
}

function drawRow(
  row: Box[],
  top: number,
  { from, scale }: View,
  matters: (box: Box) => boolean,
  draw: (box: Box, top: number) => Element,
): Element[] {
  const elements: Element[] = [];
  let crowd: { left: number; right: number; count: number } | undefined;
  let lastFlag = -Infinity;
  function flush(): void {
    if (!crowd) return;
    const { left, right, count } = crowd;
    const box = { left, top, width: Math.max(right - left, 2) };
    elements.push(h(".crowd", { box, title: `${counted(count, "event")}: choose to zoom in` }));
    crowd = undefined;
  }
  for (const box of row) {
    const [left, right] = [(box.left - from) * scale, (box.right - from) * scale];
    const flagged = left - lastFlag >= 2 * SMALLEST && (box.mark.kind === "fault" || matters(box));
    if (flagged) lastFlag = left;
    if (flagged || right - left >= SMALLEST) {
      elements.push(draw(box, top));
      continue;
    }
    if (crowd && (left - crowd.right > SMALLEST || right - crowd.left > CROWD)) flush();
    crowd = { left: crowd?.left ?? left, right, count: (crowd?.count ?? 0) + 1 };
  }
  flush();
  return elements;
}

function drawBox(
  box: Box,
  top: number,
  { from, scale, pixels }: View,
  highlight: Highlight,
  selected?: number,
): Element {
  const { mark, effect } = box;
  // Cut to the view, so that a long bar's label stays in sight.
  const left = Math.max((box.left - from) * scale, -4);
  const width = Math.max(Math.min((box.right - from) * scale, pixels + 40) - left, SMALLEST);
  const position = width >= NUMBERED ? highlight.positions.get(mark.id) : undefined;
  const labelled = width >= LABELLED;
  return h(
    `.event.${classesOf(mark, highlight, selected)}${labelled ? "" : ".tiny"}`,
    { box: { left, top, width }, title: `#${mark.id} ${captionOf(mark)}`, attributes: { "data-id": mark.id } },
    labelled && letterOf(mark.id, highlight),
    position !== undefined && h("span.position", { title: "Its position in the valid order" }, figure(position)),
    labelled && h("span.label", {}, mark.label),
    labelled && mark.result !== undefined && h("span.result", {}, mark.result),
    labelled && effect !== undefined && h("span.effect", { box: { left: (effect - from) * scale - left } }),
  );
}

/** The clock wherever it moved, and a band wherever events were left out. */
export function drawAxis({ ticks, breaks }: Layout, { from, scale, pixels }: View): Element[] {
  const elements: Element[] = [];
  const firstAfter = (at: number): number => firstWhere(0, ticks.length, (each) => ticks[each]!.at > at);
  for (let at = Math.max(firstAfter(from) - 1, 0); at < ticks.length;) {
    const left = Math.max((ticks[at]!.at - from) * scale, 0);
    if (left > pixels - TICK_SPACING / 2) break;
    elements.push(h(".tick", { box: { left } }, duration(ticks[at]!.time)));
    at = Math.max(at + 1, firstAfter(from + (left + TICK_SPACING) / scale));
  }
  for (const { at, count } of breaks) {
    elements.push(h(".break", { box: { left: (at - from) * scale }, title: `${counted(count, "event")} left out` }));
  }
  return elements;
}
