import type { Action } from "#evidence";
import type { History } from "./history.js";
import type { Interpretation } from "./interpretation.js";
import { type Finding, PartitionCheck } from "./partition.js";
import { inSequence, isInSequence, narrowed, type Predecessors } from "./sequence.js";

/**
 * The check of one object, some of whose actions come in sequences. The exact search is the slowest, so it comes last:
 * a failure with no sequences stands, and so does an order that keeps them.
 */
export class SequenceCheck {
  #stage: "loose" | "narrow" | "exact" = "loose";
  #check: PartitionCheck;
  #earlierSteps = 0;

  constructor(
    private readonly actions: readonly Action[],
    private readonly predecessors: Predecessors,
    private readonly interpret: (history: History) => Interpretation,
  ) {
    this.#check = new PartitionCheck(actions, interpret);
  }

  get steps(): number {
    return this.#earlierSteps + this.#check.steps;
  }

  get bytes(): number {
    return this.#check.bytes;
  }

  /** Goes on for about this many steps, and returns the finding once there is one. */
  run(steps: number): Finding | undefined {
    const { actions, predecessors, interpret } = this;
    const finding = this.#check.run(steps);
    if (!finding || predecessors.size === 0) return finding;
    if (this.#stage === "exact") return finding;
    const stands =
      this.#stage === "narrow" ? !finding.failure : finding.failure || isInSequence(finding.order, predecessors);
    if (stands) return finding;
    this.#earlierSteps = this.steps;
    this.#stage = this.#stage === "loose" ? "narrow" : "exact";
    this.#check =
      this.#stage === "narrow"
        ? new PartitionCheck(narrowed(actions, predecessors), interpret)
        : new PartitionCheck(actions, (history) => inSequence(interpret(history), history, predecessors));
    return undefined;
  }
}
