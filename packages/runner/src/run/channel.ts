import { BadInput } from "#evidence";
import { isCount } from "../scenario.js";
import type { FaultName, FaultOptions } from "../world/types.js";
import type { Execution } from "./execution.js";
import { type CallSpec, ScheduledCall } from "./scheduled-call.js";
import { isDead, outside, type Scope } from "./scope.js";
import { NO_FAULTS } from "./step.js";

export const FAULT_NAMES: readonly FaultName[] = ["reject", "lose-reply", "delay", "drop", "duplicate"];

/** The way by which one control's or one driver's calls reach the scheduler. */
export class Channel {
  /** Whether a call came through while the actors ran. */
  reached = false;
  /** The option of that name, or what a known client library offers in its place. */
  waiters: FaultOptions["waiters"];
  #struck = 0;

  constructor(
    private readonly run: Execution,
    readonly name: string,
    readonly options: FaultOptions<string>,
    known: readonly string[],
  ) {
    if (typeof name !== "string" || name === "") throw new BadInput("a control or a driver needs a name");
    const { faults = NO_FAULTS, maxDelay = 0, maxFaults = 0, patience = 0, waiters } = options;
    const stray: unknown = Array.isArray(faults) ? faults.find((fault) => !known.includes(fault)) : faults;
    if (stray !== undefined) {
      throw new BadInput(`"${name}": faults is a list of ${known.join(", ")}, and got "${String(stray)}"`);
    }
    if (!Number.isFinite(maxDelay) || maxDelay < 0) throw new BadInput(`"${name}": maxDelay must be 0 ms or more`);
    if (!Number.isFinite(patience) || patience < 0) throw new BadInput(`"${name}": patience must be 0 ms or more`);
    if (waiters !== undefined && typeof waiters !== "function")
      throw new BadInput(`"${name}": waiters must be a function`);
    this.waiters = waiters;
    if (!isCount(maxFaults)) throw new BadInput(`"${name}": maxFaults must be a whole number of 0 or more`);
  }

  /** Whether a call made now would be scheduled. In `setup` and `inspect` it passes straight through. */
  get schedules(): boolean {
    return this.#schedules(this.run.scopeFor());
  }

  /** Makes a call with two scheduling points, and records it. */
  call<T>(spec: CallSpec<T>): Promise<Awaited<T>> {
    const scope = this.run.scopeFor();
    if (!this.#schedules(scope)) return passThrough(scope, spec);
    return new Promise((resolve, reject) => {
      if (isDead(scope)) return;
      const { reached } = this;
      this.reached = true;
      const call = new ScheduledCall(this, scope, spec as CallSpec<unknown>, resolve as () => void, reject);
      call.make();
      if (spec.made) spec.made(this.#withdrawal(call, reached));
    });
  }

  #withdrawal(call: ScheduledCall, wasReached: boolean): () => boolean {
    return () => {
      if (!call.withdraw()) return false;
      this.reached = wasReached;
      return true;
    };
  }

  /** The faults that the budgets still allow. */
  get faults(): readonly string[] {
    const { faults, maxFaults } = this.options;
    if (faults === undefined || this.run.phase !== "actors") return NO_FAULTS;
    const { struck, scenario } = this.run;
    const withinOwn = maxFaults === undefined ? struck.shared < (scenario.maxFaults ?? 1) : this.#struck < maxFaults;
    return withinOwn && struck.all < (scenario.maxFaults ?? Infinity) ? faults : NO_FAULTS;
  }

  spendFault(): void {
    this.#struck++;
    this.run.struck.all++;
    if (this.options.maxFaults === undefined) this.run.struck.shared++;
  }

  /** What a background task or a dead one calls later is held, not passed: it must not change what `inspect` sees. */
  #schedules({ task }: Scope): boolean {
    const { phase } = this.run;
    return phase === "actors" || (phase !== "ended" && (task.role === "background" || task.dead));
  }
}

async function passThrough<T>({ run }: Scope, spec: CallSpec<T>): Promise<Awaited<T>> {
  const effect = (): T => spec.effect(undefined, undefined);
  return await (run.phase === "ended" ? outside(effect) : effect());
}
