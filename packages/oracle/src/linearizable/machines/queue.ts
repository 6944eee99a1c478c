/**
 * A queue whose enqueues are never ordered until it matters. A state is only the set of items that have left, and an
 * item can leave unless one that is still there was enqueued wholly before it. That is exact, by the characterisation in
 * Henzinger, Sezgin and Vafeiadis, "Aspect-oriented linearizability proofs" (2013), and it spares the search from
 * guessing an order of enqueues that shows only a whole queue's length later.
 */
import { firstWhere } from "#algorithms";
import type { History } from "../history.js";
import { EAGER, type Machine, NONE, PASSIVE, type Placement } from "../machine.js";
import type { Operation } from "../operation.js";
import { numberIn } from "../values.js";

interface Item {
  /** Its rank by deadline. */
  rank: number;
  /** Its enqueue, or `NONE` if it was there at first. */
  op: number;
  opens: number;
  closes: number;
  /** The earliest `opens` from here on in its lot, and among the items that can be discarded. */
  soonest: [inLot: number, discardable: number];
  lot: Lot;
}

/** The items of one value, and how many dequeues returned it. */
interface Lot {
  items: Item[];
  /** Those whose enqueue has no deadline. */
  late: Item[];
  claims: number;
}

/** All items below `head` have left, and so have those in `beyond`, which is sorted. */
interface Departed {
  head: number;
  beyond: number[];
}

const BYTES_PER_STATE = 160;

/** It cannot take an `error` enqueue of a value that is not unique: nothing says whether that item is in the way. */
export function queueMachine(operations: readonly Operation[], init: unknown, history: History): Machine | undefined {
  const stock = stockOf(operations, init as unknown[], history);
  if (!stock) return undefined;
  const { items, lots } = stock;
  const discardable = items.filter(({ lot }) => lot.items.length + lot.late.length > lot.claims);
  noteSoonest(discardable, 1);
  for (const lot of lots.values()) noteSoonest(lot.items, 0);

  const states: Departed[] = [{ head: 0, beyond: [] }];
  const numbers = new Map<number | string, number>([[0, 0]]);
  let bytes = 0;
  const without = (state: number, { rank, closes, lot }: Item): number => {
    // Nothing else could ask for it, and it is in nobody's way.
    if (closes === Infinity && lot.claims === 1) return state;
    let { head } = states[state]!;
    const beyond = [...states[state]!.beyond, rank].sort((a, b) => a - b);
    for (; head < items.length && beyond[0] === head; head++) beyond.shift();
    const number = numberIn(numbers, beyond.length === 0 ? head : `${head} ${beyond.join()}`);
    if (number === states.length) {
      states.push({ head, beyond });
      bytes += BYTES_PER_STATE + 16 * beyond.length;
    }
    return number;
  };

  /** The item that an operation takes. Of those that would do, the one with the earliest deadline is always best. */
  const pick = (state: number, op: number, place: number, choice: number): Item | undefined => {
    const { head, beyond } = states[state]!;
    const latest = Math.min(place, items[head]?.closes ?? Infinity);
    const { verb, value } = operations[op]!;
    const lot = verb === "discard" ? undefined : lots.get(value)!;
    const candidates = lot?.items ?? discardable;
    const offered: unknown[] = [];
    const first = firstWhere(0, candidates.length, (at) => candidates[at]!.rank >= head);
    for (let at = first; at < candidates.length; at++) {
      const item = candidates[at]!;
      if (item.soonest[lot ? 0 : 1] > latest) break;
      // Items that no dequeue returned are all alike.
      const sort = item.lot.claims > 0 ? item.lot : undefined;
      if (item.opens > latest || beyond.includes(item.rank) || offered.includes(sort)) continue;
      if (offered.push(sort) > choice) return item;
    }
    const late = lot?.late.find(({ rank }) => !beyond.includes(rank));
    return late && late.opens <= latest ? late : undefined;
  };

  const findsEmpty = ({ verb, value }: Operation): boolean => verb === "dequeue" && value === null;
  const isUncontested = ({ items: bounded, late, claims }: Lot): boolean =>
    (bounded.length + late.length) * claims <= 1;
  const values = new Map<unknown, number>();
  return {
    init: 0,
    traits: operations.map(({ verb, value }) =>
      verb === "enqueue" ? PASSIVE : verb === "dequeue" && isUncontested(lots.get(value)!) ? EAGER : 0,
    ),
    kinds: operations.map(({ verb, value }) =>
      verb === "dequeue" ? 1 + numberIn(values, value) : verb === "discard" ? 0 : NONE,
    ),
    forks: true,
    get bytes() {
      return bytes;
    },
    step(state, op, place, choice) {
      const operation = operations[op]!;
      if (choice > 0 && operation.verb !== "discard") return NONE;
      if (findsEmpty(operation)) return (items[states[state]!.head]?.closes ?? Infinity) >= place ? state : NONE;
      const item = pick(state, op, place, choice);
      return item ? without(state, item) : NONE;
    },
    complete(path, end) {
      let state = 0;
      const taken = path.map(({ op, place, choice }) => {
        const item = findsEmpty(operations[op]!) ? undefined : pick(state, op, place, choice)!;
        if (item) state = without(state, item);
        return item;
      });
      return withEnqueues(path, taken, items, end);
    },
  };
}

/** The items that are certainly enqueued, by deadline, and every value's lot. */
function stockOf(
  operations: readonly Operation[],
  init: unknown[],
  { actions, bounded, opens }: History,
): { items: Item[]; lots: Map<unknown, Lot> } | undefined {
  const lots = new Map<unknown, Lot>();
  const lotOf = (value: unknown): Lot => {
    if (!lots.has(value)) lots.set(value, { items: [], late: [], claims: 0 });
    return lots.get(value)!;
  };
  for (const { verb, value } of operations) if (verb === "dequeue") lotOf(value).claims++;

  const items: Item[] = [];
  const doubtful: Lot[] = [];
  const stock = (lot: Lot, op: number, from: number, closes: number): void => {
    const rank = closes === Infinity ? init.length + op : items.length;
    const item: Item = { rank, op, opens: from, closes, soonest: [from, from], lot };
    (closes === Infinity ? lot.late : lot.items).push(item);
    if (closes !== Infinity) items.push(item);
  };
  init.forEach((value, at) => stock(lotOf(value), NONE, at - init.length, at - init.length));
  operations.forEach(({ verb, value }, op) => {
    if (verb !== "enqueue") return;
    const lot = lotOf(value);
    const isOptional = actions[op]!.outcome !== "ok";
    if (isOptional && lot.claims === 0) return;
    if (isOptional && op < bounded) doubtful.push(lot);
    stock(lot, op, opens[op]!, op < bounded ? op : Infinity);
  });
  return doubtful.some((lot) => lot.items.length + lot.late.length > 1) ? undefined : { items, lots };
}

function noteSoonest(items: readonly Item[], list: 0 | 1): void {
  for (let at = items.length - 2; at >= 0; at--) {
    items[at]!.soonest[list] = Math.min(items[at]!.opens, items[at + 1]!.soonest[list]);
  }
}

/** Enqueues the items in the order they left, then those that stayed, each as late as it can be. */
function withEnqueues(path: Placement[], taken: (Item | undefined)[], items: Item[], end: number): Placement[] {
  const line = [...new Set([...taken, ...items.filter(({ closes }) => closes < end)])].filter((item) => !!item);
  const dueFrom = line.map(({ closes }) => closes);
  for (let at = line.length - 2; at >= 0; at--) dueFrom[at] = Math.min(dueFrom[at]!, dueFrom[at + 1]!);
  const order: Placement[] = [];
  let entered = 0;
  let left = 0;
  const admit = (place: number): void => {
    for (; entered < line.length && (entered < left || dueFrom[entered]! < place); entered++) {
      if (line[entered]!.op !== NONE) order.push({ op: line[entered]!.op, place, choice: 0 });
    }
  };
  path.forEach((placement, at) => {
    if (taken[at]) left++;
    admit(placement.place);
    order.push(placement);
  });
  admit(end);
  return order;
}
