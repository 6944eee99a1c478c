/** The timeline, step lists and inspector of one run, or of two that are compared. They share one selection. */
import { type Element, fill, h, window } from "./dom.js";
import { openingOf } from "./highlight.js";
import { inspector } from "./inspector.js";
import { type Layout, layOut } from "./layout.js";
import { counted, figure } from "./numbers.js";
import { type Side, stepList } from "./step-list.js";
import { LEAST_FIT, type Timeline, timeline } from "./timeline.js";

export interface Stage {
  element: Element;
  choose(id: number): void;
  showInput(): void;
  /** What each key does. */
  keys: Record<string, () => void>;
}

/** The pixels of a window's width that are not timeline. */
const FRAME_WIDTH = 400;
const ROOM_FOR_BREAKS = 1.06;
const LANES_IN_SIGHT = 8;
const SHORT_RUN = 100;
/** With no known cause, this many events are shown besides those cited: enough for one interrupted task. */
const LEAST_CONTEXT = 3;

/** The timeline is that of the side last chosen. `tools` go in its header. */
export function stage(sides: Side[], tools: Element | undefined): Stage {
  const own = sides.find(({ isOwn }) => isOwn)!;
  const { highlight, loaded } = own;
  const cites = [...highlight.cited, ...highlight.letters.keys()]
    .filter((id) => id in loaded.marks)
    .sort((a, b) => a - b);
  const excerpts = new Map(sides.map((side) => [side, excerptOf(side)]));
  const details = inspector();
  const lists = sides.map((side, at) => stepList(side, `steps-${at}`, (id) => choose(side, id)));
  const chart = h(".timelines");
  const views = h(".views");
  const panels = h(".lists", {}, ...lists.map(({ element }) => element), details.element);
  let drawn: { side: Side; isNarrowed: boolean; timeline: Timeline };
  let chosen: { side: Side; id: number } | undefined;

  /** Two lists need the inspector's room, so it opens only when the reader asks. */
  const openInspector = (): void => panels.setAttribute("data-inspecting", "true");
  function choose(side: Side, id: number): void {
    if (select(side, id)) openInspector();
  }
  function select(side: Side, id: number): boolean {
    const mark = side.loaded.marks[id];
    if (!mark) return false;
    chosen = { side, id };
    const isNarrowed = (side !== drawn.side || drawn.isNarrowed) && !!excerpts.get(side)?.boxes.has(id);
    if (side !== drawn.side || isNarrowed !== drawn.isNarrowed) draw(side, isNarrowed);
    drawn.timeline.select(id);
    sides.forEach((each, at) => lists[at]!.select(each === side ? id : undefined));
    details.showEvent(side.loaded.run, mark);
    return true;
  }

  function draw(side: Side, narrow = true): void {
    const { marks, run } = side.loaded;
    const excerpt = excerpts.get(side);
    const isNarrowed = narrow && excerpt !== undefined;
    const layout = isNarrowed ? excerpt : layOut(marks, marks, side.highlight);
    const shown = run.clock === "none" ? { ...layout, ticks: [] } : layout;
    drawn = { side, isNarrowed, timeline: timeline(shown, side.highlight, isNarrowed, (id) => choose(side, id)) };
    drawn.timeline.select(chosen?.side === side ? chosen.id : openingOf(side.highlight));
    fill(chart, [marks.length > 0 ? drawn.timeline.element : h("p.hint", {}, "This run recorded no event.")]);

    const button = (id: string, text: string, pressed: boolean, click: () => void): Element =>
      h("button", { click, attributes: { id, "aria-pressed": pressed } }, text);
    const others = sides.map((each, at) => button(`side-${at}`, each.name!, each === side, () => draw(each)));
    const around = `${side.isFolded ? "The cause" : "Around the claim"} (${figure(excerpt?.boxes.size ?? 0)})`;
    const scopes = [
      button("scope-part", around, isNarrowed, () => draw(side)),
      button("scope-all", `All ${counted(marks.length, "event")}`, !isNarrowed, () => draw(side, false)),
    ];
    fill(views, [sides.length > 1 && h(".group", {}, ...others), excerpt && h(".group", {}, ...scopes)]);
  }

  const zoom = (factor: number) => (): void => drawn.timeline.zoom(factor);
  const move = (by: number) => (): void => lists[sides.indexOf(chosen?.side ?? own)]!.move(by);
  const toCite = (forward: boolean) => (): void => {
    const at = chosen?.id ?? -1;
    const id = forward ? cites.find((cite) => cite > at) : cites.findLast((cite) => cite < at);
    choose(own, id ?? cites.at(forward ? 0 : -1) ?? -1);
  };
  const zoomButton = (text: string, name: string, factor: number): Element =>
    h("button", { click: zoom(factor), title: name, attributes: { "aria-label": name } }, text);
  const legend = [
    "in the run's order",
    loaded.run.clock !== "none" && `${loaded.run.clock} time`,
    loaded.marks.some(({ effect }) => effect !== undefined) && "● takes effect",
    excerpts.get(own) && "▨ events left out",
  ];
  const header = h(
    "header",
    {},
    h("h2", {}, "Timeline"),
    h("span.hint", {}, legend.filter(Boolean).join(" · ")),
    tools,
    views,
    h(
      ".group",
      {},
      zoomButton("−", "Zoom out", 0.5),
      zoomButton("+", "Zoom in", 2),
      zoomButton("Fit", "Fit everything", 0),
    ),
  );

  draw(own);
  select(own, openingOf(highlight) ?? cites.at(highlight.tone === "PASS" ? 0 : -1) ?? -1);
  return {
    element: h(
      sides.length > 1 ? ".stage.compared" : ".stage",
      {},
      h("section.panel.chart", {}, header, chart),
      panels,
    ),
    choose: (id) => choose(own, id),
    showInput() {
      openInspector();
      details.showInput(loaded.run.input!);
    },
    keys: {
      j: move(1),
      k: move(-1),
      n: toCite(true),
      p: toCite(false),
      "+": zoom(2),
      "=": zoom(2),
      "-": zoom(0.5),
      "0": zoom(0),
      a: () => draw(drawn.side, !drawn.isNarrowed),
    },
  };
}

/** If a run is too long for the screen: the race and what is cited, and as many telling events as then fit. */
function excerptOf({ loaded: { marks }, highlight, telling, isFolded }: Side): Layout | undefined {
  const fits = (ids: number[], scale: number): boolean => {
    const shown = ids.map((id) => marks[id]!);
    const { width, lanes } = layOut(shown, shown, highlight);
    return width * scale <= window.innerWidth - FRAME_WIDTH && lanes.length <= LANES_IN_SIGHT;
  };
  if (telling.length === 0 || (highlight.tone === "PASS" && !isFolded)) return undefined;
  if (marks.length <= SHORT_RUN && fits([...marks.keys()], LEAST_FIT)) return undefined;
  const marked = telling.findLastIndex((id) => highlight.cited.has(id) || highlight.letters.has(id)) + 1;
  const least = highlight.positions.size > 0 || isFolded ? marked : marked + LEAST_CONTEXT;
  let count = telling.length;
  while (count > least && !fits(telling.slice(0, count), ROOM_FOR_BREAKS)) count--;
  return layOut(
    telling.slice(0, count).map((id) => marks[id]!),
    marks,
    highlight,
  );
}
