/** The timelines, step lists and inspector of one run, or of a replay and its parent. They share one selection. */
import { type Element, fill, h, window } from "./dom.js";
import type { Highlight } from "./highlight.js";
import { inspector } from "./inspector.js";
import { type Layout, layOut } from "./layout.js";
import { counted, figure } from "./numbers.js";
import { stepList } from "./step-list.js";
import { LEAST_FIT, type Timeline, timeline } from "./timeline.js";
import type { LoadedRun } from "./unpack.js";

export interface Side {
  /** Only when there are two. */
  name?: string;
  loaded: LoadedRun;
  highlight: Highlight;
  telling: number[];
}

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

/** The last side is the receipt's own run. `tools` go in the timeline's header. */
export function stage(sides: Side[], tools: Element | undefined): Stage {
  const own = sides.at(-1)!;
  const { highlight, loaded } = own;
  const cites = [...highlight.cited].filter((id) => id in loaded.marks).sort((a, b) => a - b);
  const excerpt = excerptOf(own);
  const details = inspector();
  const lists = sides.map((side) =>
    stepList(side.name ?? "Steps", side.loaded, side.highlight, (id) => choose(side, id)),
  );
  const chart = h(".timelines");
  let timelines: Timeline[] = [];
  let chosen: { side: Side; id: number } | undefined;
  let narrowed = false;

  function choose(side: Side, id: number): void {
    const mark = side.loaded.marks[id];
    if (!mark) return;
    chosen = { side, id };
    if (narrowed && !excerpt!.boxes.has(id)) drawTimelines(false);
    sides.forEach((each, at) => {
      timelines[at]!.select(each === side ? id : undefined);
      lists[at]!.select(each === side ? id : undefined);
    });
    details.showEvent(side.loaded.run, mark);
  }

  function drawTimelines(narrow: boolean): void {
    narrowed = narrow;
    scopes.forEach((button, at) => button.setAttribute("aria-pressed", String(narrow === (at === 0))));
    timelines = sides.map((side) => {
      const { marks, run } = side.loaded;
      const layout = narrow ? excerpt! : layOut(marks, marks, side.highlight);
      const drawn = timeline(run.clock === "none" ? { ...layout, ticks: [] } : layout, side.highlight, narrow, (id) =>
        choose(side, id),
      );
      drawn.select(chosen?.side === side ? chosen.id : side.highlight.differs?.id);
      return drawn;
    });
    fill(
      chart,
      sides.flatMap(({ name }, at) => [name && h("h3", {}, name), timelines[at]!.element]),
    );
  }

  const zoom = (factor: number) => (): void => timelines.forEach((each) => each.zoom(factor));
  const move = (by: number) => (): void => lists[sides.indexOf(chosen?.side ?? own)]!.move(by);
  const toCite = (forward: boolean) => (): void => {
    const at = chosen?.id ?? -1;
    const id = forward ? cites.find((cite) => cite > at) : cites.findLast((cite) => cite < at);
    choose(own, id ?? cites.at(forward ? 0 : -1) ?? -1);
  };
  const scopes = excerpt
    ? [
        h("button", { click: () => drawTimelines(true) }, `Around the claim (${figure(excerpt.boxes.size)})`),
        h("button", { click: () => drawTimelines(false) }, `All ${counted(loaded.marks.length, "event")}`),
      ]
    : [];
  const zoomButton = (text: string, name: string, factor: number): Element =>
    h("button", { click: zoom(factor), title: name, attributes: { "aria-label": name } }, text);
  const legend = [
    "in the run's order",
    loaded.run.clock !== "none" && `${loaded.run.clock} time`,
    loaded.marks.some(({ effect }) => effect !== undefined) && "● takes effect",
    excerpt && "▨ events left out",
  ];
  const header = h(
    "header",
    {},
    h("h2", {}, "Timeline"),
    h("span.hint", {}, legend.filter(Boolean).join(" · ")),
    tools,
    excerpt && h(".group", {}, ...scopes),
    h(
      ".group",
      {},
      zoomButton("−", "Zoom out", 0.5),
      zoomButton("+", "Zoom in", 2),
      zoomButton("Fit", "Fit everything", 0),
    ),
  );

  drawTimelines(excerpt !== undefined);
  choose(own, highlight.differs?.id ?? highlight.stuck ?? cites.at(highlight.tone === "PASS" ? 0 : -1) ?? -1);
  if (loaded.marks.length === 0) fill(chart, [h("p.hint", {}, "This run recorded no event.")]);
  const panels = h(".lists", {}, ...lists.map(({ element }) => element), details.element);
  return {
    element: h(
      sides.length > 1 ? ".stage.compared" : ".stage",
      {},
      h("section.panel.chart", {}, header, chart),
      panels,
    ),
    choose: (id) => choose(own, id),
    showInput: () => loaded.run.input && details.showInput(loaded.run.input),
    keys: {
      j: move(1),
      k: move(-1),
      n: toCite(true),
      p: toCite(false),
      "+": zoom(2),
      "=": zoom(2),
      "-": zoom(0.5),
      "0": zoom(0),
      a: () => excerpt && drawTimelines(!narrowed),
    },
  };
}

/** If a run is too long for the screen: what a doubt or failure cites, and as many telling events as then fit. */
function excerptOf({ loaded: { marks }, highlight, telling }: Side): Layout | undefined {
  const fits = (ids: number[], scale: number): boolean => {
    const shown = ids.map((id) => marks[id]!);
    const { width, lanes } = layOut(shown, shown, highlight);
    return width * scale <= window.innerWidth - FRAME_WIDTH && lanes.length <= LANES_IN_SIGHT;
  };
  if (telling.length === 0 || highlight.tone === "PASS") return undefined;
  if (marks.length <= SHORT_RUN && fits([...marks.keys()], LEAST_FIT)) return undefined;
  let count = telling.length;
  while (count > highlight.cited.size && !fits(telling.slice(0, count), ROOM_FOR_BREAKS)) count--;
  return layOut(
    telling.slice(0, count).map((id) => marks[id]!),
    marks,
    highlight,
  );
}
