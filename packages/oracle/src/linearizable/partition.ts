import type { Action } from "#evidence";
import { doubt } from "../claim.js";
import { type History, historyOf } from "./history.js";
import type { Interpretation } from "./interpreter.js";
import type { Placement } from "./machine.js";
import { Undecidable } from "./model.js";
import { ILLEGAL } from "./rules.js";
import { Search } from "./search/search.js";
import { flawInOrder } from "./witness.js";

/** A legal order of all the operations; or the longest one, and why it goes no further. */
export interface Finding {
  order: Action[];
  failure?: { stuck: Action; states: unknown[] };
}

/** A search that takes more steps than this for each operation is in trouble. */
const EASY_STEPS = 300;

/** The check of one independent object. */
export class PartitionCheck {
  readonly #history: History;
  readonly #interpretation: Interpretation;
  readonly #search: Search;
  /** With many spare operations, ruling out every way to spend them takes for ever. This search need not count them. */
  #lenient: Search | undefined;
  #lenientDone = false;

  constructor(actions: readonly Action[], interpret: (history: History) => Interpretation) {
    this.#history = historyOf(actions);
    this.#interpretation = interpret(this.#history);
    this.#search = new Search(this.#history, this.#interpretation.machine);
  }

  get steps(): number {
    return this.#search.steps + (this.#lenient?.steps ?? 0);
  }

  get bytes(): number {
    return this.#search.bytes + (this.#lenient?.bytes ?? 0) + (this.#interpretation.machine.bytes ?? 0);
  }

  /** Goes on for about this many steps, and returns the finding once there is one. */
  run(steps: number): Finding | undefined {
    const search = this.#search;
    const { machine } = this.#interpretation;
    if (search.run(steps)) return this.#conclude(search.furthest);
    if (machine.finite && search.hasSpares && search.steps > EASY_STEPS * search.furthest) {
      this.#lenient ??= new Search(this.#history, machine, true);
      this.#lenientDone ||= this.#lenient.run(steps);
    }
    return this.#lenientDone && this.#lenient!.furthest === search.furthest
      ? this.#conclude(search.furthest)
      : undefined;
  }

  /** The failure, if one is certain although the search has not come up to it. */
  giveUp(): Finding | undefined {
    const end = this.#lenientDone ? this.#lenient!.furthest : Infinity;
    return end < this.#history.bounded ? this.#conclude(end) : undefined;
  }

  #conclude(end: number): Finding {
    const { actions, bounded } = this.#history;
    const orders = this.#search.orders();
    const states = orders.map((order) => this.#replay(order));
    const ops = orders[0]!.map(({ op }) => op);
    const order = ops.map((op) => actions[op]!);
    if (end < bounded) return { order, failure: { stuck: actions[end]!, states } };
    const flaw = flawInOrder(actions, ops);
    if (flaw !== undefined) throw new Undecidable(doubt("bad-witness", `the order that was found is wrong: ${flaw}`));
    return { order };
  }

  #replay(order: readonly Placement[]): unknown {
    const state = this.#interpretation.replay(order);
    if (state !== ILLEGAL) return state;
    const causes = "step must depend on its arguments alone, and key must tell apart states that behave differently";
    throw new Undecidable(doubt("bad-witness", `the model refused an order that it had allowed: ${causes}`));
  }
}
