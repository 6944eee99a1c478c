/** Timers and immediates that a run's tasks set. Each callback is a step. */
import type { AsyncResource } from "node:async_hooks";
import { Step, type Work } from "../kernel/step.js";
import type { Callable } from "../shapes.js";
import { capture, isAtomic, isScheduled, type RunContext, type Scope, virtualScope } from "./scope.js";

const LONGEST_DELAY = 2 ** 31 - 1;
/** Far above the ids that Node gives its own timers. */
const FIRST_ID = 2 ** 40;

/** A delay as Node takes it. */
export function delayOf(given: unknown): number {
  const milliseconds = Number(given);
  return milliseconds >= 1 && milliseconds <= LONGEST_DELAY ? Math.trunc(milliseconds) : 1;
}

/** The timers that code has turned into numbers. */
export class TimerIds {
  readonly byId = new Map<number, VirtualTimer>();
}

/** The timers that `atomic` calls wait for. The clock moves to them before another step may go. */
class AtomicWaits {
  readonly timers = new Set<VirtualTimer>();

  constructor({ kernel }: RunContext) {
    kernel.isUrgent = () => [...this.timers].some(({ scope, isPending }) => isPending && isAtomic(scope));
  }
}

/** It has the methods that Node's `Timeout` and `Immediate` share. */
export abstract class VirtualCallback implements Work {
  #context: AsyncResource;
  readonly #callback: Callable;
  #step: Step | undefined;
  #hasRef = true;

  constructor(
    public scope: Scope,
    callback: Callable,
  ) {
    // Code may log or copy a timer, and must not find the whole run in it.
    Object.defineProperty(this, "scope", { enumerable: false });
    this.#context = capture(scope);
    this.#callback = callback;
  }

  get mortal(): boolean {
    return this.scope.call === undefined;
  }

  get isPending(): boolean {
    return this.#step !== undefined && !this.#step.isOver;
  }

  fire(): void {
    this.scope.run.runIn(this.#context, () => this.#callback.call(this), "a timer threw");
  }

  ref(): this {
    this.#hasRef = true;
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    return this;
  }

  hasRef(): boolean {
    return this.#hasRef;
  }

  [Symbol.dispose](): void {
    this.withdraw();
  }

  /** A module may keep a timer from one run, and refresh it in the next. */
  protected joinPresentRun(): void {
    const scope = virtualScope();
    if (!scope) return;
    this.withdraw();
    this.scope = scope;
    this.#context = capture(scope);
  }

  protected withdraw(): void {
    if (this.#step) this.scope.run.kernel.withdraw(this.#step);
  }

  protected newStep(name: string, isCounted: boolean): Step {
    const { task } = this.scope;
    this.withdraw();
    return (this.#step = new Step(task, "timer", name, isCounted ? task.nth(name) : 0, this));
  }
}

/** What `setImmediate` returns on virtual time. */
export class VirtualImmediate extends VirtualCallback {
  constructor(scope: Scope, callback: Callable) {
    super(scope, callback);
    const isChoice = isScheduled(scope);
    const step = this.newStep("immediate", isChoice);
    step.phase = "check";
    step.isIo = true;
    step.isForced = !isChoice;
    scope.run.kernel.offer(step);
  }
}

/** What `setTimeout` and `setInterval` return on virtual time. */
export class VirtualTimer extends VirtualCallback {
  readonly #delay: number;
  readonly #repeats: boolean;
  #closed = false;
  #id: number | undefined;

  constructor(scope: Scope, callback: Callable, delay: unknown, repeats: boolean) {
    super(scope, callback);
    this.#delay = delayOf(delay);
    this.#repeats = repeats;
    if (isAtomic(scope) && !repeats) scope.run.source(AtomicWaits).timers.add(this);
    this.refresh();
  }

  /** Whether a process would stay alive for it to fire once more, and then end. */
  get isLeftover(): boolean {
    const { task, isLoading } = this.scope;
    return !this.#repeats && this.hasRef() && task.role !== "background" && !isLoading;
  }

  override fire(): void {
    // Node sets an interval again after its callback, so a timer of the same delay that this sets comes first.
    const next = this.#repeats ? this.#timerStep() : undefined;
    super.fire();
    if (next && !next.isOver) this.scope.run.kernel.offer(next);
  }

  refresh(): this {
    if (this.scope.run.phase === "ended") this.joinPresentRun();
    if (!this.#closed) this.scope.run.kernel.offer(this.#timerStep());
    return this;
  }

  close(): this {
    this.#closed = true;
    this.withdraw();
    return this;
  }

  [Symbol.toPrimitive](): number {
    const { byId } = this.scope.run.source(TimerIds);
    byId.set((this.#id ??= FIRST_ID + byId.size), this);
    return this.#id;
  }

  override [Symbol.dispose](): void {
    this.close();
  }

  #timerStep(): Step {
    const step = this.newStep("timer", true);
    step.phase = "timers";
    step.delay = this.#delay;
    step.isForced = isAtomic(this.scope);
    return step;
  }
}
