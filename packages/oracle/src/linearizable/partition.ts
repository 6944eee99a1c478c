import type { Action } from "#evidence";
import { doubt } from "../claim.js";
import { type History, historyOf } from "./history.js";
import type { Interpretation } from "./interpretation.js";
import type { Placement } from "./machine.js";
import { Undecidable } from "./model.js";
import { ILLEGAL } from "./rules.js";
import { Refutation } from "./search/refutation.js";
import { Search } from "./search/search.js";
import { flawInOrder } from "./witness.js";

/** A legal order of all the operations; or the longest one, and why it goes no further. */
export interface Finding {
  order: Action[];
  failure?: { stuck: Action; states: unknown[] };
}

/** A search that has got no further in this many steps is stalled. */
const STALL_STEPS = 3_000;
const SECOND_OPINION_STEPS = 20_000;

/** The check of one independent object. */
export class PartitionCheck {
  readonly #history: History;
  #interpretation: Interpretation;
  #search: Search;
  #refutation: Refutation | undefined;
  /** The search's steps when it last got further. */
  #progressedAt = 0;
  #otherSteps = 0;

  constructor(actions: readonly Action[], interpret: (history: History) => Interpretation) {
    this.#history = historyOf(actions);
    this.#interpretation = interpret(this.#history);
    this.#search = new Search(this.#history, this.#interpretation.machine);
  }

  get steps(): number {
    return this.#search.steps + this.#otherSteps;
  }

  get bytes(): number {
    return this.#search.bytes + (this.#refutation?.bytes ?? 0) + (this.#interpretation.machine.bytes ?? 0);
  }

  /** Goes on for about this many steps, and returns the finding once there is one. */
  run(steps: number): Finding | undefined {
    const search = this.#search;
    const { furthest } = search;
    const isOver = search.run(steps);
    const correction = this.#interpretation.correction?.();
    if (correction) {
      this.#otherSteps += search.steps;
      this.#progressedAt = 0;
      this.#interpretation = correction;
      this.#search = new Search(this.#history, correction.machine);
      return undefined;
    }
    if (search.furthest > furthest) [this.#progressedAt, this.#refutation] = [search.steps, undefined];
    if (!isOver && !(search.steps - this.#progressedAt > STALL_STEPS && this.#refute(steps))) return undefined;
    return this.#conclude(search.furthest < this.#history.bounded ? this.#secondOpinion() : search);
  }

  #refute(steps: number): boolean {
    const refutation = (this.#refutation ??= new Refutation(
      this.#history,
      this.#interpretation.machine,
      this.#search.furthest,
    ));
    this.#otherSteps -= refutation.steps;
    const isRefuted = refutation.run(steps);
    this.#otherSteps += refutation.steps;
    return isRefuted;
  }

  /** The search to believe about a failure: a plainer one, if there is one and it is quick. */
  #secondOpinion(): Search {
    try {
      const machine = this.#interpretation.plainer?.();
      const search = machine && new Search(this.#history, machine);
      if (search?.run(SECOND_OPINION_STEPS + 4 * this.#search.steps)) return search;
    } catch (error) {
      if (!(error instanceof Undecidable)) throw error;
    }
    return this.#search;
  }

  #conclude(search: Search): Finding {
    const { actions, bounded } = this.#history;
    const end = search.furthest;
    const orders = search.orders();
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
