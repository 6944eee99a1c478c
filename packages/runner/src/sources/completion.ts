import type { AsyncResource } from "node:async_hooks";
import type { Call } from "#evidence";
import { Step, type Work } from "../kernel/step.js";
import { capture, isDead, type Scope } from "./scope.js";

/** Something that has come from real work, such as a hash or a child's exit. Telling its receiver is one step. */
export class Completion implements Work {
  readonly step: Step;
  readonly #event: Call;
  readonly #context: AsyncResource;
  #deliver: (() => void) | undefined;

  constructor(
    private readonly scope: Scope,
    name: string,
    input: unknown[],
    /** What a peer sends may be for any task, so it outlives the one that asked. */
    readonly mortal: boolean,
  ) {
    const { run, task, call } = scope;
    const { recorder } = run;
    this.#event = recorder.begin("call", name, task.name, input) as Call;
    recorder.markIo(this.#event, call?.eventId);
    if (recorder.locates) recorder.locate(this.#event, scope.source);
    this.#context = capture(scope);
    this.step = new Step(task, "reply", name, task.nth(name), this);
    Object.assign(this.step, { phase: "poll", askedIn: run.kernel.stamp, isIo: true, isArrival: true });
    run.didIo = true;
    run.countUnfinished(task, 1, true);
  }

  get eventId(): number {
    return this.#event.id;
  }

  /** `deliver` tells the receiver. */
  offer(deliver: () => void): void {
    this.#deliver = deliver;
    this.scope.run.kernel.offer(this.step);
  }

  dropped(): void {
    this.scope.run.countUnfinished(this.scope.task, -1, true);
  }

  fire(): void {
    const { run } = this.scope;
    const deliver = this.#deliver;
    this.#deliver = undefined;
    if (!deliver) return;
    if (!isDead(this.scope)) run.recorder.end(this.#event, "ok", undefined);
    run.runIn(this.#context, deliver);
    this.dropped();
  }
}
