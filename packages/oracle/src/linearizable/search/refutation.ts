import type { History } from "../history.js";
import { type Machine, NONE } from "../machine.js";
import { Search } from "./search.js";

const WIDENING = 4;

/**
 * Tries to show that no order gets past a place, by looking only at what comes shortly before it. Most failures are
 * local, and ruling out every order of a long history's beginning is what makes them slow to prove. While the short
 * stretch has a legal order, it tries a longer one.
 */
export class Refutation {
  #search: Search | undefined;
  /** How far before the stuck operation the next stretch begins. */
  #reach = 1;
  #earlierSteps = 0;

  constructor(
    private readonly history: History,
    private readonly machine: Machine,
    private readonly place: number,
  ) {
    if (machine.stateAfter) this.#widen();
  }

  get steps(): number {
    return this.#earlierSteps + (this.#search?.steps ?? 0);
  }

  get bytes(): number {
    return this.#search?.bytes ?? 0;
  }

  /** Goes on for about this many steps. It returns true once it has its proof. */
  run(steps: number): boolean {
    if (!this.#search) return false;
    const isOver = this.#search.run(steps);
    if (this.#search.furthest <= this.place) return isOver;
    this.#widen();
    return false;
  }

  #widen(): void {
    const { actions, opens } = this.history;
    let anchor = opens[this.place]! - this.#reach;
    while (anchor >= 0 && (actions[anchor]!.outcome !== "ok" || this.machine.stateAfter!(anchor) === NONE)) anchor--;
    this.#reach = WIDENING * (opens[this.place]! - anchor);
    // Setting out costs a look at every earlier operation.
    this.#earlierSteps = this.steps + (anchor < 0 ? 0 : actions.length >> 4);
    this.#search = anchor < 0 ? undefined : new Search(this.history, this.machine, anchor);
  }
}
