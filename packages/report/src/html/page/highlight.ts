import { type Difference, type Mark, type PageClaim, RACE_LETTERS } from "./model.js";

/** What the chosen claim, or a divergence, says about a run's events. */
export interface Highlight {
  cited: ReadonlySet<number>;
  /** The class that colours what is cited. */
  tone: string;
  /** Each operation's position in a valid order, from 1. */
  positions: ReadonlyMap<number, number>;
  /** The letters of the two events that raced. */
  letters: ReadonlyMap<number, string>;
  /** The operation that no valid order can take next. */
  stuck?: number;
  /** The first step at which a replay and its parent differ. */
  differs?: Difference["steps"][number];
}

export const lettersOf = (race: readonly number[] = []): Highlight["letters"] =>
  new Map(race.map((id, at) => [id, RACE_LETTERS[at]!]));

export function highlightOf(claim: PageClaim | undefined, differs?: Highlight["differs"]): Highlight {
  return {
    cited: new Set(claim?.cites),
    tone: claim?.verdict ?? "",
    positions: new Map(claim?.order?.order.map((id, at) => [id, at + 1])),
    letters: lettersOf(claim?.cause?.race),
    stuck: claim?.order?.stuck,
    differs,
  };
}

/** The classes that an event has wherever it is drawn. */
export function classesOf(
  { id, kind, outcome }: Mark,
  { cited, letters, stuck, differs }: Highlight,
  selected?: number,
): string {
  const flags = {
    cited: cited.has(id),
    raced: letters.has(id),
    stuck: id === stuck,
    differs: id === differs?.id,
    selected: id === selected,
  };
  const set = Object.entries(flags).flatMap(([name, on]) => (on ? name : []));
  return [kind, outcome ?? "point", ...set].join(".");
}

/** The event to look at first, if one stands out from those cited. */
export const openingOf = ({ differs, letters, stuck }: Highlight): number | undefined =>
  differs?.id ?? [...letters.keys()][0] ?? stuck;
