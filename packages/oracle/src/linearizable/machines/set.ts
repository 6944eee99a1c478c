import type { History } from "../history.js";
import { type Machine, NONE, PASSIVE, type Placement } from "../machine.js";
import type { Operation } from "../operation.js";

interface Member {
  /** The add that began first, or `NONE` if it was there at first. */
  op: number;
  opens: number;
  /** From the place after this one, it is certainly in the set. */
  closes: number;
  adds: number;
  /** An add that ended in `error`, or `NONE`. If a read shows its value, it took effect. */
  doubtful: number;
}

/** What some reads returned. */
interface View {
  members: Set<unknown>;
  /** The places from and to which the adds allow it. */
  from: number;
  to: number;
  /** Among views of one chain, each includes the smaller ones. */
  chain: number;
}

/**
 * A set that only grows. A state is what the latest read returned, and adds take effect only when a read or their
 * deadline calls for it. It cannot take an `error` add of a value that is also added in another way.
 */
export function setMachine(operations: readonly Operation[], init: unknown, history: History): Machine | undefined {
  const members = membersOf(operations, init as unknown[], history);
  if (!members) return undefined;
  const byDeadline = [...members].sort(([, a], [, b]) => a.closes - b.closes || 0);
  const viewOf = (read: Set<unknown>, chain: number): View => {
    let from = NONE;
    for (const value of read) from = Math.max(from, members.get(value)?.opens ?? Infinity);
    return { members: read, from, to: byDeadline.find(([value]) => !read.has(value))?.[1].closes ?? Infinity, chain };
  };

  const setAt = (op: number): Set<unknown> => operations[op]!.value as Set<unknown>;
  const reads = [...operations.keys()].filter((op) => operations[op]!.verb === "read" && setAt(op) instanceof Set);
  const views = [viewOf(new Set(), 0)];
  const kinds = operations.map(() => NONE);
  for (const op of reads.sort((a, b) => setAt(a).size - setAt(b).size)) {
    const last = views.at(-1)!;
    const follows = includes(setAt(op), last.members);
    if (!follows || setAt(op).size > last.members.size) views.push(viewOf(setAt(op), last.chain + (follows ? 0 : 1)));
    kinds[op] = views.length - 1;
  }
  const canFollow = (state: number, next: number): boolean =>
    next >= state &&
    (views[next]!.chain === views[state]!.chain || includes(views[next]!.members, views[state]!.members));

  return {
    init: 0,
    traits: operations.map(({ verb }) => (verb === "read" ? 0 : PASSIVE)),
    kinds,
    step(state, op, place) {
      const view = views[kinds[op]!];
      return view && view.from <= place && place <= view.to && canFollow(state, kinds[op]!) ? kinds[op]! : NONE;
    },
    hopeless: (state, op, place) => kinds[op]! < state || views[kinds[op]!]!.to < place,
    complete(path, end) {
      const order: Placement[] = [];
      const isPlaced = new Uint8Array(operations.length);
      let due = 0;
      const add = (op: number, place: number): void => {
        if (!isPlaced[op]) order.push({ op, place, choice: 0 });
        isPlaced[op] = 1;
      };
      const addDue = (place: number): void => {
        for (; due < place; due++) {
          const { verb, value } = operations[due]!;
          if (verb === "add" && (history.actions[due]!.outcome === "ok" || members.get(value)!.closes === due))
            add(due, place);
        }
      };

      for (const placement of path) {
        addDue(placement.place);
        for (const value of setAt(placement.op)) {
          const { op, closes } = members.get(value)!;
          if (closes >= placement.place) add(op, placement.place);
        }
        order.push(placement);
      }
      addDue(end);
      return order;
    },
  };
}

function membersOf(
  operations: readonly Operation[],
  init: unknown[],
  { actions, bounded, opens }: History,
): Map<unknown, Member> | undefined {
  const members = new Map<unknown, Member>();
  for (const value of init) members.set(value, { op: NONE, opens: NONE, closes: NONE, adds: 1, doubtful: NONE });
  operations.forEach(({ verb, value }, op) => {
    if (verb !== "add") return;
    const member = members.get(value) ?? { op, opens: opens[op]!, closes: Infinity, adds: 0, doubtful: NONE };
    members.set(value, member);
    member.adds++;
    if (opens[op]! < member.opens) [member.op, member.opens] = [op, opens[op]!];
    if (actions[op]!.outcome === "ok") member.closes = Math.min(member.closes, op);
    else if (op < bounded) member.doubtful = op;
  });
  const reads = operations.flatMap(({ verb, value }) => (verb === "read" && value instanceof Set ? [value] : []));
  for (const [value, member] of members) {
    if (member.doubtful === NONE || !reads.some((read) => read.has(value))) continue;
    if (member.adds > 1) return undefined;
    member.closes = member.doubtful;
  }
  return members;
}

function includes(larger: Set<unknown>, smaller: Set<unknown>): boolean {
  for (const value of smaller) if (!larger.has(value)) return false;
  return true;
}
