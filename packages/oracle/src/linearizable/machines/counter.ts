import type { History } from "../history.js";
import { EAGER, type Machine, NONE } from "../machine.js";
import type { Operation } from "../operation.js";
import { numberIn } from "../values.js";

const BYTES_PER_TOTAL = 48;

const isCount = ({ verb, value }: Operation): boolean => verb === "read" && typeof value === "number";

/** A number that is added to and read. A state is the total's number. */
export function counterMachine(
  operations: readonly Operation[],
  init: unknown,
  { arrivals, opened }: History,
): Machine {
  const totals = [init as number];
  const numbers = new Map([[init as number, 0]]);
  const stateOf = (total: number): number => {
    const state = numberIn(numbers, total);
    totals[state] = total;
    return state;
  };
  const amounts = new Map<unknown, number>();
  const onlyGrows = operations.every(({ verb, value }) => verb !== "add" || (value as number) >= 0);
  /** Of the reads from each arrival on, the one that saw least. */
  const least = new Int32Array(arrivals.length + 1).fill(NONE);
  const totalOf = (op: number): number => operations[op]!.value as number;
  for (let at = arrivals.length - 1; onlyGrows && at >= 0; at--) {
    const op = arrivals[at]!;
    const later = least[at + 1]!;
    least[at] = isCount(operations[op]!) && (later === NONE || totalOf(op) <= totalOf(later)) ? op : later;
  }
  return {
    init: 0,
    traits: operations.map(({ verb }) => (verb === "add" ? 0 : EAGER)),
    kinds: operations.map(({ verb, value }) => (verb === "add" ? numberIn(amounts, value) : NONE)),
    get bytes() {
      return totals.length * BYTES_PER_TOTAL;
    },
    step(state, op) {
      const { verb, value } = operations[op]!;
      if (verb !== "add") return verb === "nothing" || totals[state] === value ? state : NONE;
      return stateOf(totals[state]! + (value as number));
    },
    stateAfter: (op) => (isCount(operations[op]!) ? stateOf(totalOf(op)) : NONE),
    strands(_state, next, place) {
      const read = least[opened[place]!]!;
      return read !== NONE && totals[next]! > totalOf(read) ? read : Infinity;
    },
    hopeless(state, op) {
      const { verb, value } = operations[op]!;
      return verb === "read" && (typeof value !== "number" || (onlyGrows && totals[state]! > value));
    },
  };
}
