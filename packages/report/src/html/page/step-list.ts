import { type Element, fill, h } from "./dom.js";
import { classesOf, type Highlight, openingOf } from "./highlight.js";
import { captionOf } from "./layout.js";
import { type LongList, longList } from "./long-list.js";
import type { Mark, PageStep } from "./model.js";
import { counted, figure } from "./numbers.js";
import type { LoadedRun } from "./unpack.js";
import { letterOf } from "./verdicts.js";

/** A step, or a number of events that were left out. */
type Row = PageStep | number;

/** A run as it is shown. */
export interface Side {
  /** Only when there are two. */
  name?: string;
  /** It is the run that the claim speaks of. */
  isOwn?: boolean;
  loaded: LoadedRun;
  highlight: Highlight;
  telling: number[];
  /** The events that are not telling play no part. */
  isFolded?: boolean;
}

export interface StepList {
  element: Element;
  select(id: number | undefined): void;
  /** Chooses the next or the previous step. */
  move(by: number): void;
}

/** Cited steps that lie further apart than this many rows are first shown by themselves. */
const ROWS_IN_SIGHT = 7;
const MOVES: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};

/** A run's steps in order. Its other tabs hold just the cited steps, and the order that `linearizable` found. */
export function stepList(
  { name: title = "Steps", loaded: { marks, steps }, highlight, telling, isFolded }: Side,
  listId: string,
  choose: (id: number) => void,
): StepList {
  const { cited, positions, stuck } = highlight;
  const tabs: [name: string, rows: () => Row[]][] = [[title, () => steps]];
  const folds = isFolded && telling.length < marks.length;
  if (folds)
    tabs.splice(0, 1, [title, () => rowsOf(steps, new Set(telling))], [`All ${figure(marks.length)}`, () => steps]);
  if (cited.size > 0 && !isFolded) tabs.push([`Cited (${figure(cited.size)})`, () => rowsOf(steps, cited)]);
  const ordered = (): Row[] =>
    [...positions.keys(), ...(stuck === undefined ? [] : [stuck])].map((id) => [id, "whole", false]);
  if (positions.size > 0 || stuck !== undefined) {
    tabs.push([`${stuck === undefined ? "Valid" : "Longest valid"} order (${figure(positions.size)})`, ordered]);
  }

  const attributes = { tabindex: 0, id: listId, role: "listbox", "aria-label": title };
  const body = h(".body", { attributes });
  const buttons = tabs.map(([name], at) => h("button.tab", { click: () => open(at) }, name));
  const element = h(`section.panel.steps.${highlight.tone}`, {}, h("header", {}, ...buttons), body);
  const cursorId = `${listId}-cursor`;
  let rows: Row[] = [];
  let list: LongList;
  let cursor = -1;
  let selected: number | undefined;

  const idAt = (row: number): number | undefined => (typeof rows[row] === "object" ? rows[row][0] : undefined);
  function rowOf(id: number | undefined): number {
    const { differs, letters } = highlight;
    const isIt = (row: Row): boolean =>
      typeof row === "object" && row[0] === id && (id !== differs?.id || row[1] === differs.part);
    return letters.has(id ?? -1) ? rows.findIndex(isIt) : rows.findLastIndex(isIt);
  }
  function select(id: number | undefined): void {
    selected = id;
    if (idAt(cursor) !== id) cursor = rowOf(id);
    if (cursor >= 0) list.reveal(cursor);
    list.redraw();
  }
  function pick(row: number): void {
    cursor = row;
    choose(idAt(row)!);
  }
  function move(by: number): void {
    let row = Math.max(Math.min(cursor + by, rows.length - 1), 0);
    if (idAt(row) === undefined) row += idAt(row + Math.sign(by)) === undefined ? -Math.sign(by) : Math.sign(by);
    if (idAt(row) !== undefined) pick(row);
  }
  function open(tab: number): void {
    buttons.forEach((button, at) => button.setAttribute("aria-pressed", String(at === tab)));
    rows = tabs[tab]![1]();
    list = longList(rows.length, (at) => {
      const row = rows[at]!;
      if (typeof row === "number")
        return h(".step.gap", { click: () => open(Number(!!folds)) }, `⋮ ${counted(row, "event")} left out`);
      const mark = marks[row[0]]!;
      const current = at === cursor;
      const own = { role: "option", "aria-selected": current, id: current ? cursorId : undefined, "data-id": mark.id };
      const name = `.step.${row[1]}.${classesOf(mark, highlight, selected)}${row[2] ? ".nested" : ""}`;
      return h(
        name,
        { attributes: own, title: captionOf(mark), click: () => pick(at) },
        ...cellsOf(mark, row, highlight),
      );
    });
    fill(body, [list.element]);
    select(selected);
  }

  body.setAttribute("aria-activedescendant", cursorId);
  body.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(MOVES, event.key)) return;
    event.preventDefault();
    move(MOVES[event.key]!);
  });
  const isCited = ([id]: PageStep): boolean => cited.has(id);
  const scattered = steps.findLastIndex(isCited) - steps.findIndex(isCited) >= ROWS_IN_SIGHT;
  open(
    scattered && !isFolded && !highlight.differs && steps.length > 2 * ROWS_IN_SIGHT && highlight.tone !== "PASS"
      ? 1
      : 0,
  );
  if (openingOf(highlight) !== undefined) list!.reveal(rowOf(openingOf(highlight)));
  return { element, select, move };
}

function cellsOf(mark: Mark, [id, part, , aside]: PageStep, highlight: Highlight): Element[] {
  const { cited, stuck, differs } = highlight;
  const { label, result = "" } = mark.long ?? mark;
  const second = part === "ends" || part === "replies";
  const ending = { whole: result, lands: result, ends: result, begins: "…", replies: "replies" }[part];
  const remark =
    id === stuck ? "cannot come next" : id === differs?.id && part === differs.part ? "first difference" : undefined;
  return [
    h("span.cite", {}, letterOf(id, highlight) ?? (cited.has(id) ? "▶" : "")),
    h("span.id", {}, `#${id}`),
    h("span.who", { title: mark.actor }, mark.actor),
    h(
      "span.what",
      {},
      aside && h("span.aside", {}, `⇉ ${aside}`),
      h("span.label", {}, second ? `… ${mark.label}` : label),
      " ",
      h("span.result", {}, ending),
      remark
        ? h("span.remark", {}, remark)
        : !second && h("span.source", { title: mark.source }, mark.source?.replace(/^.*[\\/]/, "")),
    ),
  ];
}

/** The steps of these events. It says how many others lie between them. */
function rowsOf(steps: readonly PageStep[], kept: ReadonlySet<number>): Row[] {
  const rows: Row[] = [];
  for (const step of steps) {
    const [id, part] = step;
    const last = rows.at(-1);
    if (kept.has(id)) rows.push(step);
    else if (part === "ends" || part === "replies") continue;
    else if (typeof last === "number") rows[rows.length - 1] = last + 1;
    else rows.push(1);
  }
  return rows;
}
