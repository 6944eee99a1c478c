import type { Step } from "../kernel/step.js";
import type { Task } from "../kernel/task.js";
import { FairQueue } from "./fair-queue.js";
import type { Draw, FaultPlan } from "./faults.js";
import type { Strategy } from "../kernel/strategy.js";

/**
 * Ranks a step as it becomes ready. `inherited` is the rank of the step that was just taken, if this is the first that
 * it led to in the same task. Steps that inherit in this way form a strand: an actor is one strand until it overlaps
 * its calls. `taken` counts the steps so far.
 */
export type Ranking = (step: Step, inherited: number | undefined, taken: number) => number;

/** Takes the ready step of lowest rank, and starves none. Most seeded strategies are this with a `Ranking`. */
export class Prioritised implements Strategy {
  readonly strike: FaultPlan;
  overlap: Strategy["overlap"];
  readonly #queue: FairQueue;
  /** The task of the step that was just taken, until its strand has gone on. */
  #heir: Task | undefined;

  constructor(
    private readonly draw: Draw,
    private readonly ranking: Ranking,
    patience: number,
    overlaps?: Strategy["overlap"],
  ) {
    this.overlap = overlaps;
    this.strike = draw.faults;
    this.#queue = new FairQueue(patience);
  }

  added(step: Step): void {
    const queue = this.#queue;
    const inherited = step.task === this.#heir ? queue.lastRank : undefined;
    if (inherited !== undefined) this.#heir = undefined;
    const rank = this.ranking(step, inherited, queue.taken);
    // A strand that was starved goes on ahead of the one that starved it.
    queue.add(inherited !== undefined && inherited < 0 ? inherited : rank, step);
  }

  pick(): Step {
    const step = this.#queue.take();
    this.#heir = step.task;
    return step;
  }

  random(): number {
    return this.draw.rng.float();
  }
}
