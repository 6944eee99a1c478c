/** What differs from the serial orders, in plain words. */
import { without } from "./contents.js";
import { type Fact, slotOf, stepTo } from "./masks.js";
import { factKey, isWhole, type Outcome, type SerialOutcome } from "./outcome.js";

/** The worst first. */
export const HARMS = ["lost", "duplicated", "wrong", "error", "status"] as const;
export type Harm = (typeof HARMS)[number];

interface Sentence {
  harm: Harm;
  text: string;
}

const MOST_SENTENCES = 3;
const LONGEST_VALUE = 100;

const spotOf = (fact: Fact): string => JSON.stringify([slotOf(fact), fact.row]);
const titleOf = (fact: Fact, quote = ""): string =>
  `${quote}${slotOf(fact).replace(/\[\]$/, "")}${quote}${fact.row ? ` (${fact.row})` : ""}`;
const factsAt = ({ changes }: Outcome, spot: string): Fact[] => changes.filter((fact) => spotOf(fact) === spot);
const counted = (count: number, noun: string): string =>
  `${count === 0 ? "no" : count} ${noun}${count === 1 ? "" : "s"}`;

function shown(value: unknown): string {
  const text = JSON.stringify(value) ?? "";
  // A cut never falls inside a text, so it leaves no half of a placeholder.
  return text.length > LONGEST_VALUE ? `${text.slice(0, Math.max(text.lastIndexOf(",", LONGEST_VALUE), 1))} …` : text;
}

/** What a row has that was neither masked nor left empty. */
function telling(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(
    Object.entries(value).filter(
      ([, each]) => each !== null && !/^<(?:id|time|varies|in \d+ (?:days|minutes))>$/.test(String(each)),
    ),
  );
}

/** The fields of a value that another does not have alike. */
function unlike(value: unknown, other: unknown): unknown {
  const isRecord = (each: unknown): each is Record<string, unknown> =>
    typeof each === "object" && each !== null && !Array.isArray(each);
  if (!isRecord(value) || !isRecord(other)) return value;
  const differing = Object.entries(value).filter(([key, each]) => JSON.stringify(each) !== JSON.stringify(other[key]));
  return Object.fromEntries(differing.map(([key, each]) => [key, unlike(each, other[key])]));
}

/** Takes apart each new object that the run and both orders have, so that the difference is told by its field. */
export function openedAlike(outcomes: Outcome[]): Outcome[] {
  const isObject = ({ op, field, value }: Fact): boolean =>
    op === "added" && !field.endsWith("[]") && typeof value === "object" && value !== null && !Array.isArray(value);
  const wholes = outcomes.filter(isWhole);
  const isShared = (spot: string): boolean =>
    wholes.map((each) => factsAt(each, spot)).every((facts) => facts.length === 1 && isObject(facts[0]!));
  const spots = new Set(outcomes[0]!.changes.filter(isObject).map(spotOf).filter(isShared));
  if (spots.size === 0) return outcomes;
  const opened = (fact: Fact): Fact[] =>
    isObject(fact) && spots.has(spotOf(fact))
      ? Object.entries(fact.value as object).map(([key, value]) => ({ ...fact, field: stepTo(fact.field, key), value }))
      : [fact];
  return openedAlike(outcomes.map((each) => ({ ...each, changes: each.changes.flatMap(opened) })));
}

export function describeData(
  differing: Fact[],
  run: Outcome,
  nearest: SerialOutcome,
  wholes: Outcome[],
): Sentence | undefined {
  const sentences = [...new Map(differing.map((fact) => [spotOf(fact), fact]))].map(([spot, fact]) => {
    const [ours, theirs] = [factsAt(run, spot), factsAt(nearest, spot)];
    const summary = (facts: Fact[]): string =>
      ours.length === theirs.length || fact.op === "changed" ? facts.map(factKey).join() : String(facts.length);
    const allAgree = isWhole(nearest) && wholes.every((each) => summary(factsAt(each, spot)) === summary(theirs));
    return sentenceFor(
      fact,
      ours,
      theirs,
      allAgree ? "either serial order" : `${nearest.order}${isWhole(nearest) ? "," : ""}`,
    );
  });
  sentences.sort((a, b) => HARMS.indexOf(a.harm) - HARMS.indexOf(b.harm));
  const more =
    sentences.length > MOST_SENTENCES ? [`${counted(sentences.length - MOST_SENTENCES, "more difference")}.`] : [];
  return (
    sentences[0] && {
      harm: sentences[0].harm,
      text: [...sentences.slice(0, MOST_SENTENCES).map(({ text }) => text), ...more].join(" "),
    }
  );
}

function sentenceFor(fact: Fact, ours: Fact[], theirs: Fact[], order: string): Sentence {
  const slot = titleOf(fact, "`");
  const [extra, missing] = [without(ours, theirs, factKey), without(theirs, ours, factKey)];

  if (!fact.field.endsWith("[]") && ours.length <= 1 && theirs.length <= 1) {
    const [here, there] = [ours[0], theirs[0]];
    const state = (each: Fact | undefined): string =>
      each ? (each.op === "removed" ? "removed" : shown(each.value)) : fact.op === "added" ? "missing" : "unchanged";
    const left = !there
      ? fact.op === "added"
        ? "no such thing"
        : "it unchanged"
      : there.op === "removed"
        ? "it removed"
        : !here && there.op === "added"
          ? "it there"
          : state(there);
    return { harm: here ? "wrong" : "lost", text: `${slot} is ${state(here)}; ${order} leaves ${left}.` };
  }

  const noun = fact.field === "[]" && !/[./:]/.test(fact.place) ? "row" : "item";
  const count = (facts: Fact[]): number => facts.filter(({ op }) => op === fact.op).length;
  const [have, want] = [count(ours), count(theirs)];
  const like = (facts: Fact[], lead: string): string => {
    const text = shown(telling(facts.find(({ op }) => op === fact.op)?.value));
    return text === "" || text === "{}" ? "" : `${lead}${text}`;
  };
  if (have === want) {
    const [here, there] = [extra, missing].map((facts) => facts.find(({ op }) => op === fact.op)?.value);
    const [a, b] = [unlike(here, there), unlike(there, here)].map(shown);
    return {
      harm: "wrong",
      text: `${slot} has ${noun === "row" ? "a row" : "an item"} with ${a}; ${order} leaves ${b}.`,
    };
  }
  if (fact.op === "removed")
    return {
      harm: have > want ? "lost" : "wrong",
      text: `${slot} has lost ${counted(have, noun)}; ${order} removes ${want}.`,
    };
  return have > want
    ? {
        harm: "duplicated",
        text: `${slot} has ${counted(have, `new ${noun}`)}${like(extra, ", such as ")}; ${order} leaves ${want}.`,
      }
    : {
        harm: "lost",
        text: `${slot} has ${counted(have, `new ${noun}`)}${like(missing, ", and lacks ")}; ${order} leaves ${want}.`,
      };
}

export function describeStatuses(run: Outcome, wholes: Outcome[]): string {
  const said = ({ statuses }: Outcome): string => statuses.map((status) => status || "nothing").join(" and ");
  const serial = [...new Set(wholes.map(said))];
  const answered = `The service answered ${said(run)}`;
  return serial.includes(said(run))
    ? `${answered}.`
    : `${answered}; one after the other, it answers ${serial.join(", or ")}.`;
}

/** The statuses, and each thing that differs, in the run and in each serial order. */
export function tableOf(
  differing: Fact[],
  run: Outcome,
  wholes: SerialOutcome[],
): { columns: string[]; rows: string[][]; observed: number } {
  const outcomes = [run, ...wholes];
  const cell = ({ op, value, isLog }: Fact): string =>
    isLog ? "an entry" : `${op === "removed" ? "removed: " : ""}${shown(telling(value))}`;
  const rows = [...new Map(differing.map((fact) => [spotOf(fact), fact]))].map(([spot, fact]) => [
    titleOf(fact),
    ...outcomes.map((each) => {
      const cells = factsAt(each, spot).map(cell);
      const count = (text: string): string =>
        `${cells.filter((other) => other === text).length} × `.replace(/^1 × $/, "");
      return (
        [...new Set(cells)].map((text) => count(text) + text).join("; ") || (fact.op === "added" ? "" : "unchanged")
      );
    }),
  ]);
  const statuses = ["statuses", ...outcomes.map((each) => each.statuses.join(", "))];
  return {
    columns: ["", "at the same time", ...wholes.map(({ order }) => order)],
    rows: [statuses, ...rows],
    observed: 1,
  };
}
