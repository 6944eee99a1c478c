/**
 * Timers that outlive runs: those that a module sets as it loads, or a `world.once` resource as it is made. Each is a
 * real timer between runs. Inside a run it keeps virtual time, counted from the run's start, so that a batcher's 5 ms
 * come before an actor's timeout of 30 s.
 */
import { IDLE_MS } from "../kernel/kernel.js";
import { Step, type Work } from "../kernel/step.js";
import { real } from "../node/real.js";
import type { Callable } from "../shapes.js";
import { activeRun, capture, outside, type RunContext } from "./scope.js";

type Timeout = NodeJS.Timeout & { _destroyed: boolean; _idleTimeout: number; _onTimeout: unknown };

const LEAST_PRUNED = 64;

const timers = new Set<ModuleTimer>();
let pruneAt = LEAST_PRUNED;

class ModuleTimer implements Work {
  readonly mortal = false;
  readonly timeout: Timeout;
  readonly #context = capture(undefined);
  #held: { run: RunContext; step: Step } | undefined;

  constructor(
    private readonly callback: Callable,
    delay: unknown,
    private readonly repeats: boolean,
  ) {
    const set = repeats ? real.setInterval : real.setTimeout;
    const timeout = (this.timeout = outside(() => set(() => this.#firedReally(), delay as number)) as Timeout);
    const { refresh } = timeout;
    Object.defineProperty(timeout, "refresh", { value: () => (refresh.call(timeout), this.#watch(), timeout) });
    this.#watch();
  }

  /** The run does not wait for it, so it shows no life. */
  hasRef(): boolean {
    return false;
  }

  /** Sets its twin on a run's clock. */
  join(run: RunContext): void {
    const { kernel, moduleScope } = run;
    if (this.#held?.run === run) kernel.withdraw(this.#held.step);
    if (!moduleScope) return;
    const step = new Step(moduleScope.task, "timer", "timer", 0, this);
    const delay = this.timeout._idleTimeout;
    step.phase = "timers";
    step.isForced = true;
    // While a task sleeps for a day, a timer of 5 ms that has long woken nobody need not fire 17 million times.
    step.delay = Math.max(delay, kernel.clock.now - kernel.lastMove > IDLE_MS ? timeToNextTask(run) - delay : 0);
    this.#held = { run, step };
    kernel.offer(step);
  }

  fire(): void {
    const { timeout } = this;
    const { run } = this.#held!;
    this.#held = undefined;
    if (timeout._destroyed) return;
    if (!this.repeats) {
      // It is put out as if it had fired, so that `refresh` can still bring it back.
      const { _idleTimeout, _onTimeout } = timeout;
      real.clearTimeout(timeout);
      Object.assign(timeout, { _idleTimeout, _onTimeout });
      timers.delete(this);
    }
    run.runIn(this.#context, () => this.callback.call(timeout), "a timer threw");
    if (this.repeats && !timeout._destroyed) this.join(run);
  }

  get isHeld(): boolean {
    return this.#held !== undefined && this.#held.run === activeRun();
  }

  #watch(): void {
    if (this.timeout._destroyed) return;
    if (timers.add(this).size >= pruneAt) prune();
    const run = activeRun();
    if (run) this.join(run);
  }

  #firedReally(): void {
    // A resource that is being made lives in real time, and may be waiting for it.
    if (this.isHeld && activeRun()!.moduleScope)
      return void (this.repeats || Object.getPrototypeOf(this.timeout).refresh.call(this.timeout));
    this.#context.runInAsyncScope(this.callback, this.timeout);
  }
}

function timeToNextTask({ kernel: { clock } }: RunContext): number {
  const others = [...clock.pending.keys()].filter(({ work }) => !(work instanceof ModuleTimer));
  return others.length > 0 ? others.reduce((least, { at }) => Math.min(least, at), Infinity) - clock.now : 0;
}

function prune(): void {
  for (const timer of timers) if (timer.timeout._destroyed) timers.delete(timer);
  pruneAt = Math.max(LEAST_PRUNED, 2 * timers.size);
}

export const setModuleTimer = (callback: Callable, delay: unknown, repeats: boolean): NodeJS.Timeout =>
  new ModuleTimer(callback, delay, repeats).timeout;

/** Puts the pending timers on a run's clock, as it begins and once it has made a resource. */
export function adoptModuleTimers(run: RunContext): void {
  if (timers.size === 0) return;
  prune();
  for (const timer of timers) if (!timer.isHeld) timer.join(run);
}
