import type { Choice } from "#evidence";
import { keyOf, type Step } from "../run/step.js";
import type { Task } from "../run/task.js";
import { FairQueue } from "./fair-queue.js";
import type { Strategy } from "./strategy.js";

/** How long a step may wait, beyond the schedule's length. */
const PATIENCE = 100;

/**
 * Follows a schedule as far as the code allows: of the ready steps it picks the one that the schedule has first. A
 * step that the schedule lacks comes straight after its actor's last, or after all the rest if it has had none.
 */
export class Ranked implements Strategy {
  /** A delayed step is in a schedule twice, so each key has a list of positions. */
  readonly #positions = new Map<string, number[]>();
  readonly #matches = new Map<Step, Choice>();
  readonly #lastRanks = new Map<Task, number>();
  readonly #queue: FairQueue;

  constructor(readonly followed: readonly Choice[]) {
    this.#queue = new FairQueue(followed.length + PATIENCE);
    followed.forEach((choice, position) => {
      const key = keyOf(choice);
      if (!this.#positions.get(key)?.push(position)) this.#positions.set(key, [position]);
    });
  }

  /** A step's position in the schedule. One between two whole numbers gives it a turn, but no fault. */
  protected place({ choice }: Step): number | undefined {
    return this.#positions.get(keyOf(choice))?.shift();
  }

  added(step: Step): void {
    const { task } = step;
    const position = this.place(step);
    const match = position === undefined ? undefined : this.followed[position];
    if (match?.fault !== undefined) this.#matches.set(step, match);
    const rank = position ?? this.#lastRanks.get(task) ?? this.followed.length + task.id;
    this.#lastRanks.set(task, rank);
    this.#queue.add(rank, step);
  }

  pick(): Step {
    const step = this.#queue.take();
    if (this.#queue.lastRank < 0) this.#lastRanks.set(step.task, this.#queue.lastRank);
    return step;
  }

  strike(step: Step, allowed: readonly string[]): Choice | undefined {
    const match = this.#matches.get(step);
    return match && allowed.includes(match.fault!) ? match : undefined;
  }

  random(choice: Choice): number {
    return this.followed[this.#positions.get(keyOf(choice))?.[0] ?? -1]?.amount ?? 0.5;
  }
}
