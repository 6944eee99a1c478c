import { type FaultAccount, FaultBudget, type FaultOptions } from "./faults.js";
import { type CallSpec, ScheduledCall } from "./scheduled-call.js";
import { isDead, outside, type RunContext, type Scope } from "./scope.js";

/** The way by which one control's or one driver's calls reach the kernel. */
export class Channel extends FaultBudget {
  constructor(
    private readonly run: RunContext,
    account: FaultAccount,
    name: string,
    options: FaultOptions<string>,
    known: readonly string[],
  ) {
    super(account, name, options, known);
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
