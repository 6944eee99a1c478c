/** Waits that cannot be steps: a native addon's work, a watcher, a datagram. */
import type { StepSource } from "../kernel/source.js";
import { beforeCallback } from "../node/context.js";
import { RealWork } from "./real-work.js";
import { isDead, isScheduled, type RunContext, type Scope } from "./scope.js";

/** These call back whenever they like, and nothing is owed by them. */
const LISTENERS: Record<string, string> = {
  FSEVENTWRAP: "fs.watch",
  STATWATCHER: "fs.watchFile",
  UDPWRAP: "a UDP socket",
};

/** Makes the run INCONCLUSIVE if the wait hid an order. Inside a controlled call, the call's own steps stand for it. */
export function reportUnscheduled(scope: Scope, what: string, line: string | undefined): void {
  const { run, task, call } = scope;
  if (!isScheduled(scope) || isDead(scope) || call || !run.kernel.hasRivalOf(task)) return;
  const { reported } = run.source(Unscheduled);
  const message = `${task.name} waited for ${what}${line ? ` at ${line}` : ""}, which cannot be scheduled, while another task could have run: make that call through world.control`;
  if (reported.has(message)) return;
  reported.add(message);
  run.recorder.incident("uncontrolled", task.name, message, { source: line });
}

export class Unscheduled implements StepSource {
  readonly reported = new Set<string>();
  /** What ends each wait, and the phase that began it. */
  readonly #waits = new Map<() => void, RunContext["phase"] | undefined>();

  constructor(private readonly run: RunContext) {}

  /** Hears of a resource that no source knows. */
  watch(id: number, type: string, scope: Scope): void {
    const listener = LISTENERS[type];
    const line = this.run.recorder.callerLine();
    const done = listener ? undefined : this.run.source(RealWork).begin();
    const end = (): void => {
      this.#waits.delete(end);
      stop();
      done?.();
    };
    const stop = beforeCallback(id, () => {
      reportUnscheduled(scope, listener ?? `the native work ${type}`, line);
      if (!listener) end();
    });
    scope.act?.markEffect();
    this.#waits.set(end, listener ? undefined : this.run.phase);
  }

  /** An addon may make a resource that never calls back. The next phase does not wait for it. */
  status(): "quiet" {
    for (const [end, phase] of this.#waits) if (phase !== undefined && phase !== this.run.phase) end();
    return "quiet";
  }

  close(): void {
    for (const end of this.#waits.keys()) end();
  }
}
