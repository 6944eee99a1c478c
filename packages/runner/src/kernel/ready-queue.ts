/**
 * The steps that may go next, kept to the orders that Node's event loop can give. A turn of that loop runs timers, then
 * callbacks of I/O, then all the immediates that are set by then. So:
 *
 * - immediates run in the order in which they were set, and nothing comes between those that wait together;
 * - once a callback of I/O has left an immediate waiting, no timer fires before it, nor does any I/O that was asked for
 *   since then call back.
 */
import type { Step } from "./step.js";
import type { Strategy } from "./strategy.js";

export class ReadyQueue {
  /** What a strategy chooses among. */
  readonly steps: Step[] = [];
  /** These go first, in order. */
  readonly forced: Step[] = [];
  /** How many of `steps` are starts, and how many are I/O or immediates. */
  starts = 0;
  io = 0;
  /** Only the first is among `steps`. */
  #immediates: Step[] = [];
  /** The stamp of the first callback of I/O that left an immediate waiting, and the steps that must wait for that. */
  #barredFrom = Infinity;
  #barred: Step[] = [];

  constructor(private readonly strategy: Strategy) {}

  /** Whether anything is left that Node would run before it next waits. */
  get isLingering(): boolean {
    return this.forced.length > 0 || this.#immediates.length > 0;
  }

  add(step: Step): void {
    if (step.isForced) return void this.forced.push(step);
    if (step.phase !== undefined) {
      if (step.phase === "check" && this.#immediates.push(step) > 1) return;
      if (this.#isBarred(step)) return void this.#barred.push(step);
    }
    this.#list(step);
  }

  /** Takes a step that is about to be released. */
  take(step: Step): void {
    this.#unlist(step);
    if (step.phase !== "check") return;
    this.forced.unshift(...this.#immediates.splice(0).slice(1));
    this.#unbar();
  }

  /** Takes a step back, wherever it waits. */
  remove(step: Step): void {
    const wasListed = step.slot >= 0;
    this.#unlist(step);
    for (const list of [this.forced, this.#immediates, this.#barred]) {
      const at = list.lastIndexOf(step);
      if (at >= 0) list.splice(at, 1);
    }
    if (!wasListed || step.phase !== "check") return;
    if (this.#immediates[0]) this.#list(this.#immediates[0]);
    else this.#unbar();
  }

  all(): Step[] {
    return [...this.steps, ...this.forced, ...this.#immediates.slice(1), ...this.#barred];
  }

  /** Hears that a callback of I/O has come to rest. */
  polled(stamp: number): void {
    if (this.#immediates.length === 0 || this.#barredFrom < Infinity) return;
    this.#barredFrom = stamp;
    this.#barred = this.steps.filter((step) => this.#isBarred(step));
    for (const step of this.#barred) this.#unlist(step);
  }

  #isBarred({ phase, askedIn }: Step): boolean {
    return this.#barredFrom < Infinity && (phase === "timers" || (phase === "poll" && askedIn >= this.#barredFrom));
  }

  #unbar(): void {
    this.#barredFrom = Infinity;
    for (const step of this.#barred.splice(0)) this.#list(step);
  }

  #list(step: Step): void {
    step.slot = this.steps.push(step) - 1;
    if (step.choice.point === "start") this.starts++;
    else if (step.isIo) this.io++;
    this.strategy.added?.(step);
  }

  #unlist(step: Step): void {
    if (step.slot < 0) return;
    const last = this.steps.pop()!;
    if (last !== step) this.steps[(last.slot = step.slot)] = last;
    step.slot = -1;
    if (step.choice.point === "start") this.starts--;
    else if (step.isIo) this.io--;
  }
}
