/**
 * Turns changes into facts that can be compared, by masking what differs between two equal serial runs. A mask hides a
 * value, never a row: two new rows with random ids are still two.
 */
import { isIdName } from "../requests/carried.js";
import { type Change, ITEM } from "./changes.js";
import { digestOf, fingerprint, hasTables, type Leaf, type Tree, without } from "./contents.js";
import { isIdCounterName, isIgnored, isLastSeenName, isLogName, isTimingName } from "./names.js";
import { daysAhead, instantsOf, isPresent, isRoundAhead, minutesAhead, type Period } from "./times.js";

/** One change to the stores, as it is recorded and compared. */
export interface Fact {
  op: Change["op"];
  /** A table, a file or a key. A `*` stands for a part of a name that varies. */
  place: string;
  /** The way to it in there, such as `[].balance` or `versions["1.0.0"]`. */
  field: string;
  /** Which row, if it was there before. */
  row?: string;
  value?: unknown;
  /** An entry in a log. It has no value, and only too few of them count as a difference. */
  isLog?: true;
}

/** The changes that some requests made, and when. */
export interface Sample {
  changes: Change[];
  period: Period;
}

interface Rule {
  /** `id` still shows which values are equal, and `days` and `minutes` how far ahead a time is. */
  as: "id" | "days" | "minutes" | "time" | "varies";
  /** Texts that came in every repetition, such as the id of a row that was there before. */
  keep?: Set<Leaf>;
}

/** A value that a serial order left, when it did, and whether that order was one request alone. */
type Seen = [value: Leaf, period: Period, isAlone: boolean];

/** A change whose names and values are masked. */
interface Masked extends Omit<Fact, "value"> {
  tree: Tree;
}

/** The orders after these are of one request alone. */
const WHOLE_ORDERS = 2;
const TIME = "<time>";
const VARIES = "<varies>";
const ID = "<id>";
const LONGEST_TEXT = 200;
const SEPARATOR = /([/:.])/;

export const slotOf = ({ place, field }: Pick<Fact, "place" | "field">): string => {
  const rest = field.replace(/^\[\]/, "");
  return place + (/^[.[]|^$/.test(rest) ? "" : /\.\w+$/.test(place) ? " " : ".") + rest;
};

export const isMask = (value: unknown): boolean => value === VARIES || value === TIME || value === ID;

export const stepTo = (field: string, key: string): string =>
  key === ITEM
    ? field + key
    : /^[\w$*-]+$/.test(key)
      ? `${field}${field && "."}${key}`
      : `${field}[${JSON.stringify(key)}]`;
const nameOf = (slot: string): string => /([\w$-]+)\W*$/.exec(slot)?.[1] ?? "";
const isInteger = (value: Tree | undefined): boolean =>
  (typeof value === "number" || typeof value === "string") && /^\d+$/.test(String(value));
const keyOf = ({ place, field, row, tree }: Masked): string => JSON.stringify([place, field, row, fingerprint(tree)]);

export class Masks {
  /** Slots that changed while no request was under way. */
  readonly background = new Set<string>();
  /** A number that was changed, such as a balance, varies. A service that keeps it in memory looks just so. */
  hidesCounts = false;
  readonly #rules = new Map<string, Rule>();
  readonly #logs = new Set<string>();
  /** Slots that only have a log's name. */
  readonly #data = new Set<string>();
  /** The parts of keys and file names that came in every repetition. Until it is learnt, all are taken as they are. */
  #steadyWords: Set<string> | undefined;

  /** `isRead` says whether a request reads a place. Across restarts, rows that were there before have other keys. */
  constructor(
    private readonly ignore: readonly string[],
    private readonly isRead: (place: string) => boolean,
    readonly isAcrossRestarts = false,
  ) {}

  /** Whether it changed more than a time, a log or what is ignored. */
  hasData(sample: Sample): boolean {
    return this.#masked(sample).some(({ isLog }) => !isLog);
  }

  /** Learns from one request alone. If it only reads `activities` and then adds to them, they are its data, and no log. */
  learnData(sample: Sample, readsFirst: (place: string) => boolean): void {
    const masked = this.#masked(sample);
    if (masked.some(({ isLog }) => !isLog)) return;
    for (const slot of masked.filter(({ place }) => readsFirst(place)).map(slotOf)) {
      this.#data.add(slot);
      this.#logs.delete(slot);
    }
  }

  /** What is masked, in words. */
  get description(): string[] {
    const why = {
      id: "an id",
      days: "a time, kept to the day",
      minutes: "a time, kept to 5 minutes",
      time: "a time",
      varies: "varies",
    };
    return [
      ...[...this.#rules].map(([slot, { as }]) => `${slot} (${why[as]})`),
      ...[...this.#logs].map((slot) => `${slot} (a log)`),
      ...[...this.background].map((slot) => `${slot} (changes with no request)`),
      ...this.ignore.map((name) => `${name} (ignored)`),
    ];
  }

  /**
   * Learns from the repetitions of both serial orders, then of each request alone, and from a while with no request.
   * Returns the slots that still differ.
   */
  learn<T extends Sample>(
    orders: T[][],
    idle: Sample,
    readsFirst: (alone: T) => (place: string) => boolean = () => () => false,
  ): string[] {
    this.#steadyWords = new Set(orders.flatMap((samples) => common(samples.map(wordsIn))));
    for (const change of this.#masked(idle)) this.background.add(slotOf(change));
    for (const sample of orders.slice(WHOLE_ORDERS).flat()) this.learnData(sample, readsFirst(sample));
    for (const sample of orders.flat()) this.#learnCounted(sample);

    const varying = new Map<string, { values: Seen[]; keep: Set<Leaf> }>();
    const seen = orders.map((samples) => samples.map((sample) => this.#leaves(sample)));
    for (const slot of seen.flatMap(differingSlots)) varying.set(slot, { values: [], keep: new Set() });
    seen.forEach((repetitions, order) => {
      for (const [slot, { values, keep }] of varying) {
        const lists = repetitions.map((leaves) => leaves.get(slot) ?? []);
        lists.forEach((list, at) =>
          values.push(...list.map((value): Seen => [value, orders[order]![at]!.period, order >= WHOLE_ORDERS])),
        );
        for (const value of common(lists))
          if (typeof value === "string" || isIdName(nameOf(slot)) || instantsOf(value).length > 0) keep.add(value);
      }
    });
    for (const [slot, { values, keep }] of varying) {
      const times = values.filter(([value]) => value !== null && value !== TIME);
      if (times.some(([value]) => instantsOf(value).length === 0))
        this.#rules.set(slot, { as: isIdName(nameOf(slot)) ? "id" : "varies", keep });
      else if (times.every(([value, period]) => daysAhead(value, period))) this.#rules.set(slot, { as: "days" });
      else if (addsUp(times.filter(([value]) => !keep.has(value)))) this.#rules.set(slot, { as: "minutes", keep });
      else this.#rules.set(slot, { as: "time" });
    }

    for (const slot of orders.flatMap((samples) => differingSlots(samples.map((sample) => this.#leaves(sample))))) {
      this.#rules.set(slot, { as: /days|minutes|time/.test(this.#rules.get(slot)?.as ?? "") ? "time" : "varies" });
    }
    const unsteady = orders.flatMap((samples) => {
      const [first, ...others] = samples.map((sample) => this.#masked(sample).filter(({ isLog }) => !isLog));
      return others.flatMap((other) =>
        [...without(first!, other, keyOf), ...without(other, first!, keyOf)].map(slotOf),
      );
    });
    return [...new Set(unsteady)];
  }

  factsOf(sample: Sample): Fact[] {
    const masked = this.#masked(sample).map((each) => [keyOf(each), each] as const);
    return masked
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, { tree, ...fact }]) => (fact.isLog ? fact : { ...fact, value: plain(tree) }));
  }

  /** Where the service counts ids itself, no sequence can be moved to show which fields hold them. */
  #learnCounted(sample: Sample): void {
    const added = sample.changes.filter(({ op, place }) => op === "added" && !hasTables(place.kind));
    const ids = new Set(
      added.flatMap(({ value }) =>
        value instanceof Map && isInteger(value.get("id")) ? [String(value.get("id"))] : [],
      ),
    );
    for (const [slot, values] of ids.size > 0 ? this.#leaves(sample) : []) {
      if (isIdName(nameOf(slot)) && values.some((value) => ids.has(String(value)))) this.#rules.set(slot, { as: "id" });
    }
  }

  #leaves(sample: Sample): Map<string, Leaf[]> {
    const leaves = new Map<string, Leaf[]>();
    const walk = (tree: Tree, place: string, field: string): void => {
      if (Array.isArray(tree)) for (const item of tree) walk(item, place, stepTo(field, ITEM));
      else if (tree instanceof Map) {
        // The values of keys that vary are gathered in a list.
        for (const [key, item] of tree)
          for (const each of key.includes("*") ? (item as Tree[]) : [item]) walk(each, place, stepTo(field, key));
      } else {
        const slot = slotOf({ place, field });
        (leaves.get(slot) ?? leaves.set(slot, []).get(slot)!).push(tree);
      }
    };
    for (const { tree, place, field, isLog } of this.#masked(sample)) if (!isLog) walk(tree, place, field);
    return leaves;
  }

  /** A key or a file's name, with `*` for each part that varies or is the id of the record under it. */
  #name(name: string, record?: Tree): string {
    const id = record instanceof Map && isInteger(record.get("id")) ? String(record.get("id")) : undefined;
    const parts = name.split(SEPARATOR);
    const isSteady = (at: number): boolean =>
      parts[at] !== id && (parts[at] === "" || (this.#steadyWords?.has(wordAt(parts, at)) ?? true));
    return parts.map((part, at) => (at % 2 === 1 || isSteady(at) ? part : "*")).join("");
  }

  #masked({ changes, period }: Sample): Masked[] {
    // The first pass counts the uses of each id, and the second labels them.
    const uses = new Map<string, number>();
    for (const change of changes)
      this.#maskedChange(change, period, (use) => uses.set(use, (uses.get(use) ?? 0) + 1).size);
    const all = changes.flatMap((change) => this.#maskedChange(change, period, (use) => uses.get(use)!) ?? []);
    // An item with no key that only got a newer time is gone and back.
    const [added, removed] = [all.filter(({ op }) => op === "added"), all.filter(({ op }) => op === "removed")];
    return [
      ...all.filter(({ op }) => op === "changed"),
      ...without(added, removed, keyOf),
      ...without(removed, added, keyOf),
    ];
  }

  #maskedChange(change: Change, period: Period, usesOf: (use: string) => number): Masked | undefined {
    const { op, path, rows, value, old } = change;
    const { kind, name, sequences } = change.place;
    const record = op === "added" ? value : undefined;
    const place = hasTables(kind) ? name : this.#name(name, path.length === 0 ? record : undefined);
    const isColumn = (depth: number): boolean => hasTables(kind) && depth === 1;
    const keys = path.map((key, depth) =>
      key === ITEM || isColumn(depth) ? key : this.#name(key, depth === path.length - 1 ? record : undefined),
    );
    const isLeftOut = (steps: string[]): boolean =>
      isIgnored(
        this.ignore,
        place,
        steps.filter((key) => key !== ITEM),
      );
    const field = keys.reduce(stepTo, "");
    const slot = slotOf({ place, field });
    if (isLeftOut(keys) || this.background.has(slot)) return undefined;
    const isCounter = (): boolean => sequences.length > 0 || isIdCounterName(keys.at(-1) ?? place);
    if (op !== "removed" && !hasTables(kind) && isInteger(value) && isCounter()) return undefined;
    const isEntry = op === "added" && (path.at(-1) === ITEM || slot.includes("*"));
    if (isEntry && !this.#data.has(slot) && isLogName(slot, this.isRead(name))) {
      this.#logs.add(slot);
      return { op, place, field, tree: null, isLog: true };
    }

    const mask = (tree: Tree, steps: string[]): Tree => {
      if (Array.isArray(tree)) return tree.map((item) => mask(item, [...steps, ITEM]));
      if (tree instanceof Map) {
        const masked = new Map<string, Tree>();
        for (const [key, item] of tree) {
          const step = isColumn(steps.length) ? key : this.#name(key);
          if (isLeftOut([...steps, step])) continue;
          const child = mask(item, [...steps, step]);
          masked.set(step, step.includes("*") ? [...((masked.get(step) ?? []) as Tree[]), child] : child);
        }
        return masked;
      }
      const here = slotOf({ place, field: steps.reduce(stepTo, "") });
      if (!this.#rules.has(here)) {
        if (isColumn(steps.length - 1) && sequences.includes(steps.at(-1)!)) this.#rules.set(here, { as: "id" });
        else if (typeof tree === "number" && isTimingName(nameOf(here))) this.#rules.set(here, { as: "varies" });
      }
      const rule = this.#rules.get(here);
      if (isPresent(tree, period) || (tree === null && op === "added" && isLastSeenName(nameOf(here)))) return TIME;
      if (!rule || tree === null || rule.keep?.has(tree)) return tree;
      if (rule.as === "id") {
        const count = usesOf(`${op} ${here} ${tree}`);
        return count === 1 ? ID : `<an id that ${count} share>`;
      }
      if (rule.as === "minutes") return `<in ${minutesAhead(tree, period)} minutes>`;
      const days = rule.as === "days" && daysAhead(tree, period);
      return days ? `<in ${days} days>` : rule.as === "varies" ? VARIES : TIME;
    };

    const tree = mask(value, keys);
    const isHidden = typeof old === "number" && tree === VARIES;
    // A timing may as well come out as it was, and so be no change.
    if (isHidden && isTimingName(nameOf(slot))) return undefined;
    this.hidesCounts ||= isHidden;
    // Whether a time was set again within its second, or an expiry moved on, is a matter of chance.
    const isRenewed = typeof tree === "string" && tree === `<in ${daysAhead(old ?? null, period)} days>`;
    if (op === "changed" && instantsOf(old).length > 0 && (tree === TIME || isRenewed)) return undefined;
    return { op, place, field, ...(rows.length > 0 && !this.isAcrossRestarts && { row: rows.join(", ") }), tree };
  }
}

/** Whether two requests move a time further than either does alone, as two extensions of a rental do. */
function addsUp(times: Seen[]): boolean {
  const alone = new Set(times.flatMap(([value, period, isAlone]) => (isAlone ? [minutesAhead(value, period)] : [])));
  return (
    times.every(([value, period]) => isRoundAhead(value, period)) &&
    times.some(([value, period]) => !alone.has(minutesAhead(value, period)))
  );
}

/** What every list has. */
function common<T>([first = [], ...others]: Iterable<T>[]): T[] {
  const sets = others.map((each) => new Set(each));
  return [...first].filter((item) => sets.every((set) => set.has(item)));
}

/** A number counts with the word before it: the 1 of `post:1` may vary where that of `user:1` does not. */
const wordAt = (parts: string[], at: number): string =>
  isInteger(parts[at]) ? `${parts[at - 2] ?? ""}:${parts[at]}` : parts[at]!;

function wordsIn({ changes }: Sample): Set<string> {
  const words = new Set<string>();
  const add = (name: string): void => name.split(SEPARATOR).forEach((_, at, parts) => words.add(wordAt(parts, at)));
  const walk = (tree: Tree): void => {
    if (tree instanceof Map) for (const key of tree.keys()) add(key);
    if (typeof tree === "object" && tree !== null) for (const item of tree.values()) walk(item);
  };
  for (const { place, path, value } of changes) {
    [place.name, ...path].forEach(add);
    walk(value);
  }
  return words;
}

function differingSlots(repetitions: Map<string, Leaf[]>[]): string[] {
  const slots = new Set(repetitions.flatMap((leaves) => [...leaves.keys()]));
  return [...slots].filter(
    (slot) => new Set(repetitions.map((leaves) => fingerprint(leaves.get(slot) ?? []))).size > 1,
  );
}

/** In one order, so that equal trees give equal JSON. */
function plain(tree: Tree): unknown {
  if (Array.isArray(tree)) return tree.toSorted((a, b) => (fingerprint(a) < fingerprint(b) ? -1 : 1)).map(plain);
  if (tree instanceof Map)
    return Object.fromEntries([...tree.keys()].sort().map((key) => [key, plain(tree.get(key)!)]));
  return typeof tree === "string" && tree.length > LONGEST_TEXT ? digestOf(tree) : tree;
}
