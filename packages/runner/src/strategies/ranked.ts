import type { Choice } from "#evidence";
import { Heap } from "../heap.js";
import { keyOf, type Step } from "../run/step.js";
import type { Strategy } from "./strategy.js";

/**
 * Follows a schedule as far as the code allows: of the ready steps it picks the one that the schedule has first. A
 * step that the schedule lacks comes when its actor was last due, or after all the rest if that never is.
 */
export class Ranked implements Strategy {
  /** A delayed step is in a schedule twice, so each key has a list of positions. */
  readonly #positions = new Map<string, number[]>();
  readonly #queue = new Heap<{ step: Step; position: number | undefined }>();
  readonly #lastRank = new Map<string, number>();
  #picked: number | undefined;
  #strangers = 0;

  constructor(private readonly schedule: readonly Choice[]) {
    schedule.forEach((choice, position) => {
      const key = keyOf(choice);
      if (!this.#positions.get(key)?.push(position)) this.#positions.set(key, [position]);
    });
  }

  added(step: Step): void {
    const position = this.#positions.get(keyOf(step.choice))?.shift();
    const { actor } = step.choice;
    // A run of strangers, as from a polling loop, falls behind bit by bit, so it starves no one.
    const rank = position ?? (this.#lastRank.get(actor) ?? this.schedule.length) + 0.05 * ++this.#strangers;
    this.#lastRank.set(actor, rank);
    this.#queue.push(rank, { step, position });
  }

  pick(): Step {
    for (;;) {
      const { step, position } = this.#queue.pop()!;
      this.#picked = position;
      if (step.slot >= 0) return step;
    }
  }

  strike(_step: Step, allowed: readonly string[]): Choice | undefined {
    const choice = this.#picked === undefined ? undefined : this.schedule[this.#picked];
    return choice?.fault !== undefined && allowed.includes(choice.fault) ? choice : undefined;
  }

  random(choice: Choice): number {
    return this.schedule[this.#positions.get(keyOf(choice))?.[0] ?? -1]?.amount ?? 0.5;
  }
}
