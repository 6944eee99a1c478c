import type { Choice } from "#evidence";
import { isOverlapped, keyOf, type Step } from "../kernel/step.js";
import type { Task } from "../kernel/task.js";
import { FairQueue } from "./fair-queue.js";
import type { Overlap, Strategy } from "../kernel/strategy.js";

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
  /** The position of each step that may be asked for again: a timer, or one that may overlap. */
  readonly #placed = new Map<Step, number | undefined>();
  /** The steps that the schedule has overlapping the one before, by their positions. */
  readonly #overlapping = new Map<number, Step>();
  readonly #hasOverlaps: boolean;

  constructor(readonly followed: readonly Choice[]) {
    this.#queue = new FairQueue(followed.length + PATIENCE);
    this.#hasOverlaps = followed.some(isOverlapped);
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
    const position = this.#positionOf(step);
    const rank = position ?? this.#lastRanks.get(task) ?? this.followed.length + task.id;
    this.#lastRanks.set(task, rank);
    this.#queue.add(rank, step);
  }

  inlines(step: Step): boolean {
    return this.#hasOverlaps && this.followed[this.#positionOf(step) ?? -1]?.inline === true;
  }

  overlap(last: Step): Overlap | undefined {
    let position = this.#hasOverlaps ? this.#placed.get(last) : undefined;
    if (position === undefined) return undefined;
    do position++;
    while (this.followed[position]?.inline || this.followed[position]?.point === "random");
    const step = this.#overlapping.get(position);
    return step && step.slot >= 0 && step.canOverlap ? { step, gap: this.followed[position]!.overlap! } : undefined;
  }

  #positionOf(step: Step): number | undefined {
    if (this.#placed.has(step)) return this.#placed.get(step);
    const position = this.place(step);
    const match = position === undefined ? undefined : this.followed[position];
    if (match?.fault !== undefined) this.#matches.set(step, match);
    if (match?.overlap !== undefined) this.#overlapping.set(position!, step);
    if (step.phase !== undefined || this.#hasOverlaps) this.#placed.set(step, position);
    return position;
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
