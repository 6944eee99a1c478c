/**
 * One run of a systematic search: iterative context bounding, after Musuvathi and Qadeer, "Iterative Context Bounding
 * for Systematic Testing of Multithreaded Programs", PLDI 2007. Nothing is pruned, since any two steps may share state
 * that we cannot see.
 *
 * Where the paper queues every alternative, a run here leaves at most three paths: its last free alternative, its last
 * costly one, and the alternative before the one that it took itself. Each of those leaves its own predecessor in turn,
 * so every schedule is run exactly once.
 */
import type { Choice } from "#evidence";
import { mix, mixText } from "../rng.js";
import type { Step } from "../kernel/step.js";
import type { Task } from "../kernel/task.js";
import type { FaultPlan } from "./faults.js";
import { type Frontier, type Path, pushPath } from "./frontier.js";
import type { FaultChoice, Strategy } from "../kernel/strategy.js";

/** What a branch does not enumerate. */
export interface Luck {
  /** The same number for the same step in every run of a draw. */
  amountFor(choice: Choice): number;
  /** Fixed faults. Without them, each fault that is allowed is an alternative. */
  faults?: FaultPlan;
}

/**
 * After a step has waited this long, it is the default, and all else counts as a preemption. So a polling loop ends in
 * every run, and no schedule is left out.
 */
const PATIENCE = 32;

interface Alternative {
  decision: number;
  option: number;
  hash: number;
}

export class Branch implements Strategy {
  /** How many actors the run has. */
  actors = 0;
  /** Its steps, and those of them that could have overlapped another. */
  readonly taken: Choice[] = [];
  readonly overlappable: Choice[] = [];
  readonly #since = new Map<Step, number>();
  #current: Task | undefined;
  #steps = 0;
  #lastYield = 0;
  #decision = 0;
  /** How many numbers of the path's departures have been used. */
  #used = 0;
  #hash = 0;
  #fits = true;
  #sibling: Alternative | undefined;
  #free: Alternative | undefined;
  #costly: Alternative | undefined;

  constructor(
    private readonly path: Path,
    private readonly luck: Luck,
  ) {}

  /** Once the run has ended: whether the code offered what it did when this path was found. */
  get fits(): boolean {
    return this.#fits && this.#used === this.path.departures.length;
  }

  added(step: Step): void {
    const { actor, point, name, nth } = step.choice;
    if (point === "start" && step.task.role === "actor") this.actors++;
    this.#since.set(step, this.#steps);
    this.#hash = mixText(mixText(mix(this.#hash, 8 * nth + point.length), actor), name);
  }

  pick(ready: readonly Step[]): Step {
    const step = ready.length === 1 ? ready[0]! : this.#choose(ready);
    this.#since.delete(step);
    this.#current = step.task;
    this.taken.push(step.choice);
    if (step.canOverlap) this.overlappable.push(step.choice);
    this.#steps++;
    return step;
  }

  strike(step: Step, allowed: readonly string[]): FaultChoice | undefined {
    if (this.luck.faults) return this.luck.faults(step, allowed);
    const fault = allowed[this.#decide(allowed.length, -1, () => true)];
    return fault === undefined ? undefined : { fault, amount: this.luck.amountFor(step.choice) };
  }

  random(choice: Choice): number {
    return this.luck.amountFor(choice);
  }

  /** Once the run has ended: adds the paths that it leaves. */
  extend({ due, later }: Frontier): void {
    if (!this.fits) return;
    const { draw, departures } = this.path;
    const leave = (stack: Frontier["due"], stem: number[], isCostly: boolean, next: Alternative | undefined): void =>
      next && pushPath(stack, { draw, departures: [...stem, next.decision, next.option], isCostly, hash: next.hash });
    leave(due, departures.slice(0, -2), this.path.isCostly, this.#sibling);
    leave(due, departures, false, this.#free);
    leave(later, departures, true, this.#costly);
  }

  /** By default an actor goes on while it can, and then the step that has waited longest does. */
  #choose(ready: readonly Step[]): Step {
    let [oldest, own]: (Step | undefined)[] = [];
    for (const step of this.#since.keys()) {
      if (step.slot < 0) this.#since.delete(step);
      else {
        oldest ??= step;
        if (step.task !== this.#current) continue;
        own = step;
        break;
      }
    }
    const yields = this.#steps - Math.max(this.#since.get(oldest!)!, this.#lastYield) >= PATIENCE;
    if (yields) this.#lastYield = this.#steps;
    const isCostly = (slot: number): boolean => yields || (own !== undefined && ready[slot]!.task !== own.task);
    return ready[this.#decide(ready.length, ((!yields && own) || oldest!).slot, isCostly)]!;
  }

  #decide(options: number, usual: number, isCostly: (option: number) => boolean): number {
    const { departures } = this.path;
    const decision = this.#decision++;
    const hash = (this.#hash = mix(this.#hash, options));
    const lastBelow = (bound: number, costly: boolean): Alternative | undefined => {
      for (let option = bound - 1; option >= 0; option--) {
        if (option !== usual && isCostly(option) === costly) return { decision, option, hash };
      }
      return undefined;
    };
    if (this.#used === departures.length) {
      this.#free = lastBelow(options, false) ?? this.#free;
      this.#costly = lastBelow(options, true) ?? this.#costly;
      return usual;
    }
    const departs = departures[this.#used] === decision;
    const option = departures[this.#used + 1]!;
    if (departs && option >= options) this.#fits = false;
    if (!this.#fits) return usual;
    if (this.#used === departures.length - 2) {
      this.#sibling = lastBelow(departs ? option : options, this.path.isCostly) ?? this.#sibling;
      if (departs) this.#fits = hash === this.path.hash;
    }
    if (!departs) return usual;
    this.#used += 2;
    return option;
  }
}
