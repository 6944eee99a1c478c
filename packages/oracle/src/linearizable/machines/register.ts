import { firstUnopened, type History } from "../history.js";
import { BLIND, EAGER, type Machine, NONE, OVERWRITES, UNSEEN } from "../machine.js";
import type { Operation } from "../operation.js";
import { numberIn } from "../values.js";

const ANY = -1;
const SAME = -1;

/** A value that is read, written and compared: a register or a lock. A state is the value's number. */
export function registerMachine(operations: readonly Operation[], init: unknown, history: History): Machine {
  const seen = new Map<unknown, number>();
  // A failed comparison is legal in a state that nothing else sees, so then no state counts as unseen.
  let seesAll = false;
  for (let op = 0; op < operations.length; op++) {
    const { verb, value } = operations[op]!;
    if (verb === "differs") seesAll = true;
    if (verb !== "write" && verb !== "nothing") numberIn(seen, value);
  }
  const unseen = new Map<unknown, number>();
  const stateOf = (value: unknown): number =>
    seen.get(value) ?? (seesAll ? seen.size : UNSEEN) + numberIn(unseen, value);

  /** The state that each operation needs, or `ANY`, or `-2 - state` for any but that one. */
  const needs: number[] = [];
  const leaves: number[] = [];
  const traits: number[] = [];
  const kinds: number[] = [];
  const byEffect = new Map<number, number>();
  for (let op = 0; op < operations.length; op++) {
    const { verb, value, to } = operations[op]!;
    const state = verb === "nothing" ? ANY : stateOf(value);
    const need = verb === "write" ? ANY : verb === "differs" ? -2 - state : state;
    const leave = verb === "write" ? state : verb === "cas" && to !== value ? stateOf(to) : SAME;
    needs.push(need);
    leaves.push(leave);
    traits.push(leave === SAME ? EAGER : need === ANY ? BLIND | OVERWRITES : 0);
    kinds.push(leave === SAME ? NONE : numberIn(byEffect, need + 1 + (seen.size + 1) * Math.min(leave, UNSEEN)));
  }

  const start = stateOf(init);
  const writers = new Int32Array(seen.size);
  if (start < seen.size) writers[start] = 1;
  for (let op = 0; op < operations.length; op++) {
    if (leaves[op] !== SAME && leaves[op]! < seen.size) writers[leaves[op]!]!++;
  }
  /** For a state that can come about only once, the operations that need it. */
  const dependants = new Map<number, number[]>();
  for (let op = 0; op < operations.length; op++) {
    const need = needs[op]!;
    if (need < 0 || writers[need] !== 1 || history.actions[op]!.outcome !== "ok") continue;
    if (!dependants.get(need)?.push(op)) dependants.set(need, [op]);
  }
  // The only write of a value that was read cannot have gone unseen, so there is no point in excusing it.
  for (let op = 0; op < operations.length; op++) {
    if (traits[op]! & BLIND && dependants.has(leaves[op]!)) traits[op] = OVERWRITES;
  }
  return {
    init: start,
    traits,
    kinds,
    finite: true,
    strands(state, _next, place) {
      const ops = dependants.get(state);
      return ops ? firstUnopened(history, ops, place) : Infinity;
    },
    stateAfter: (op) => (leaves[op] !== SAME ? leaves[op]! : Math.max(needs[op]!, NONE)),
    step(state, op) {
      const need = needs[op]!;
      if (need >= 0 ? state !== need : state === -2 - need) return NONE;
      return leaves[op] === SAME ? state : leaves[op]!;
    },
  };
}
