import { EAGER, type Machine, NONE } from "../machine.js";
import type { Operation } from "../operation.js";
import { numberIn } from "../values.js";

const BYTES_PER_TOTAL = 48;

/** A number that is added to and read. A state is the total's number. */
export function counterMachine(operations: readonly Operation[], init: unknown): Machine {
  const totals = [init as number];
  const numbers = new Map([[init as number, 0]]);
  const amounts = new Map<unknown, number>();
  const onlyGrows = operations.every(({ verb, value }) => verb !== "add" || (value as number) >= 0);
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
      const total = totals[state]! + (value as number);
      const next = numberIn(numbers, total);
      totals[next] = total;
      return next;
    },
    hopeless(state, op) {
      const { verb, value } = operations[op]!;
      return verb === "read" && (typeof value !== "number" || (onlyGrows && totals[state]! > value));
    },
  };
}
