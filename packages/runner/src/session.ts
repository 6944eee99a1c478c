/** The state that runs share. There is one session in a process at a time, since it takes over the globals. */
import type { IncidentName, Run } from "#evidence";
import type { RunJudgement } from "#oracle";
import type { Host } from "./host.js";
import { patchCloning } from "./node/cloning.js";
import { carryContexts } from "./node/context.js";
import { Execution, type RunPlan } from "./run/execution.js";
import { Resources } from "./run/resources.js";
import type { Scenario } from "./scenario.js";
import { installSources } from "./sources/install.js";
import { currentScope, outside, scopeOf, setActiveRun } from "./sources/scope.js";
import { beginSockets } from "./sources/sockets/source.js";
import { Scripted } from "./strategies/scripted.js";
import { epochOf } from "./trial/epoch.js";
import { judged } from "./trial/judging.js";
import { execute } from "./trial/phases.js";
import { withoutProxies } from "./world/proxy.js";

/** A run with its judgements, in the order of the scenario's claims. */
export interface Trial {
  run: Run;
  judgements: RunJudgement[];
  fingerprint: number;
  choices: number;
  faults: number;
  /** It used `world.random`, whose numbers are no part of its schedule. */
  drewNumbers: boolean;
  valuesVary: boolean;
  notes: readonly string[];
}

/** `linearizable` has a budget of its own, in steps. */
const LONG_JUDGING_MS = 3_600_000;

let installed = false;

/** Makes time, chance and I/O known to the kernel. Call it before the code under test loads. */
export function installGlobals(): void {
  if (installed) return;
  installed = true;
  installSources();
  patchCloning(withoutProxies);
}

/** Wall time that a scenario's claims may take over these events. */
export function judgingTime({ claims, timeout }: Pick<Scenario, "claims" | "timeout">, events: number): number {
  for (const name in claims) if (claims[name]!.predicate === "linearizable") return LONG_JUDGING_MS;
  return timeout + events;
}

export class Session {
  /** Once set, no further run should start. */
  interrupted = false;
  /** A run timed out, and what it left running may disturb later ones. */
  isSpoilt = false;
  /** Gives the present job's result as it stands, if its run has to be abandoned. */
  whenAbandoned: ((trial: Trial) => unknown) | undefined;
  readonly resources = new Resources();
  #active: Execution | undefined;
  #stopCarrying: (() => void) | undefined;
  /** Errors that came between runs. The next run takes them. */
  readonly #strays: ((run: Execution) => void)[] = [];
  readonly #restoreListeners: (() => void)[];

  constructor(readonly host: Host) {
    installGlobals();
    this.#restoreListeners = [
      takeOver("uncaughtException", (error) => {
        const scope = currentScope();
        this.#report((run) => run.uncaught(error, scope?.task));
      }),
      takeOver("unhandledRejection", (error, promise) => {
        const scope = scopeOf(promise as object);
        if (scope?.run.wasCutShort) return;
        // A background task's wait ends in an `AbortError` when the actors do.
        if (scope?.task.role === "background" && !(scope.run as Execution).faults.isOpen) return;
        this.#report((run) => run.uncaught(error, scope?.task, "nothing handled a rejection", "unhandled-rejection"));
      }),
    ];
  }

  /** Makes one run, and judges it. If a driver's review doubts it, it is made again, and the last one counts. */
  async trial(scenario: Scenario, plan: RunPlan): Promise<Trial> {
    if (this.#active) throw new Error("two scenarios cannot run at once in one process");
    this.#stopCarrying ??= carryContexts();
    const execution = (this.#active = new Execution(
      scenario,
      plan,
      epochOf(scenario, plan.origin),
      this.host,
      this.resources,
    ));
    if (execution.isVirtual) setActiveRun(execution);
    beginSockets(execution);
    let trial: Trial;
    try {
      if (this.#strays.length > 0) for (const report of this.#strays.splice(0)) report(execution);
      trial = this.#judge(execution, await outside(() => execute(execution, scenario)));
    } finally {
      this.isSpoilt ||= execution.timedOut;
      this.#active = undefined;
      setActiveRun(undefined);
    }
    if (!execution.reviews || this.interrupted) return trial;
    const failed = Object.keys(scenario.claims).filter((_, at) => trial.judgements[at]!.verdict === "FAIL");
    if (!execution.reviews.map((review) => review(failed)).includes(true)) return trial;
    const strategy = new Scripted((plan.strategy.script && plan.strategy.followed) ?? trial.run.schedule);
    return this.trial(scenario, { ...plan, input: plan.newInput?.() ?? plan.input, strategy });
  }

  /** Cuts the present run short. Its clean-ups still run. */
  interrupt(): void {
    this.interrupted = true;
    const run = this.#active;
    if (run && run.phase !== "cleanup" && !run.wasCutShort) run.cutShort("interrupted", "the run was interrupted");
  }

  /**
   * For a process that is about to die: ends the present run where it stands, with no clean-up, and returns the
   * result of the job that it was part of. Returns `undefined` if no run is under way.
   */
  abandon(name: IncidentName, message: string): unknown {
    const execution = this.#active;
    if (!execution || execution.phase === "ended") return undefined;
    const culprit = execution.scopeFor().task.name;
    return outside(() => {
      execution.cutShort(name, `${culprit === "world" ? "the scenario" : culprit} ${message}`);
      return this.whenAbandoned?.(this.#judge(execution, execution.end()));
    });
  }

  /** After `abandon`: starts every clean-up. Only what each does before its first `await` gets done. */
  cleanUpNow(): void {
    for (const cleanUp of [...this.resources.cleanUps, ...(this.#active?.cleanUps ?? [])].reverse())
      void (async () => cleanUp())().catch(() => undefined);
  }

  /** Disposes of the shared resources, and gives the process back. Returns what went wrong. */
  async close(): Promise<string[]> {
    const troubles = await this.resources.dispose();
    this.#stopCarrying?.();
    this.#stopCarrying = undefined;
    for (const restore of this.#restoreListeners) restore();
    return troubles;
  }

  #judge({ settings, kernel, faults: struck, drewNumbers, valuesVary, notes }: Execution, run: Run): Trial {
    const scenario = settings as Scenario;
    setActiveRun(undefined);
    this.host.allow?.(judgingTime(scenario, run.events.length));
    const { run: kept, judgements } = judged(scenario.claims, run);
    const faults = struck.all + struck.asked;
    return {
      run: kept,
      judgements,
      fingerprint: kernel.schedule.fingerprint,
      choices: kernel.choices,
      faults,
      drewNumbers,
      valuesVary,
      notes,
    };
  }

  #report(report: (run: Execution) => void): void {
    if (this.#active && this.#active.phase !== "ended") report(this.#active);
    else this.#strays.push(report);
  }
}

/** Makes `listener` the only one for a process event. Returns a function that undoes that. */
function takeOver(event: string, listener: (error: unknown, more: unknown) => void): () => void {
  const emitter: NodeJS.EventEmitter = process;
  const before = emitter.rawListeners(event) as (typeof listener)[];
  emitter.removeAllListeners(event).on(event, listener);
  return () => {
    emitter.off(event, listener);
    for (const each of before) emitter.on(event, each);
  };
}
