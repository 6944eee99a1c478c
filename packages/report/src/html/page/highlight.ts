import type { Mark, PageClaim, PageStep } from "./model.js";

/** What the chosen claim, or a divergence, says about a run's events. */
export interface Highlight {
  cited: ReadonlySet<number>;
  /** The class that colours what is cited. */
  tone: string;
  /** Each operation's position in a valid order, from 1. */
  positions: ReadonlyMap<number, number>;
  /** The operation that no valid order can take next. */
  stuck?: number;
  /** The first step at which a replay and its parent differ. */
  differs?: { id: number; part: PageStep[1] };
}

export function highlightOf(claim: PageClaim | undefined, differs?: PageStep): Highlight {
  return {
    cited: new Set(claim?.cites),
    tone: claim?.verdict ?? "",
    positions: new Map(claim?.order?.order.map((id, at) => [id, at + 1])),
    stuck: claim?.order?.stuck,
    differs: differs && { id: differs[0], part: differs[1] },
  };
}

/** The classes that an event has wherever it is drawn. */
export function classesOf(
  { id, kind, outcome }: Mark,
  { cited, stuck, differs }: Highlight,
  selected?: number,
): string {
  const flags = { cited: cited.has(id), stuck: id === stuck, differs: id === differs?.id, selected: id === selected };
  const set = Object.entries(flags).flatMap(([name, on]) => (on ? name : []));
  return [kind, outcome ?? "point", ...set].join(".");
}
