/** The parts from which a driver is built. A driver is a function over `world`, and needs nothing else. */
import type { Action, Event, Outcome, RawHeaders } from "#evidence";
import type { StepSource } from "../kernel/source.js";
import { Step } from "../kernel/step.js";
import { noteError } from "../record/outcomes.js";
import type { Execution, Review } from "../run/execution.js";
import { Channel } from "../sources/channel.js";
import { FAULT_NAMES, type FaultOptions } from "../sources/faults.js";
import { RealWork } from "../sources/real-work.js";
import { capture, currentScope, isDead, isScheduled, outside, type RunContext } from "../sources/scope.js";
import { answerFetch } from "../sources/sockets/in-process.js";

/** Milliseconds for which a wait for a peer holds back the next step. */
const PEER_PATIENCE_MS = 100;

/** Wall time for making a resource, such as a database server. It is not taken from the run's. */
export const RESOURCE_TIMEOUT_MS = 120_000;

/** Recorded beside the faults that they end, and not counted among them. */
const RECOVERIES = new Set(["heal", "restart", "resume"]);

export class Driver {
  readonly #run: Execution;

  constructor(run: Execution) {
    this.#run = run;
  }

  /** For a driver that is a source of steps. */
  get run(): RunContext {
    return this.#run;
  }

  /** The same object in each of a scenario's runs. */
  get scenario(): { readonly name: string } {
    return this.#run.settings;
  }

  get time(): "virtual" | "real" {
    return this.#run.settings.time;
  }

  get phase(): Execution["phase"] {
    return this.#run.phase;
  }

  /** Whether the calling code is making a `world.once` resource, which will outlive this run. */
  get shared(): boolean {
    return this.#run.resources.making > 0 && currentScope() === undefined;
  }

  /** Cleans up after the run or, if `shared`, after the resource. */
  defer(cleanUp: () => unknown): void {
    if (this.shared) this.#run.resources.cleanUps.push(cleanUp);
    // A `setup` that outlived its timeout may still acquire things.
    else if (this.phase === "ended") void Promise.resolve().then(cleanUp).catch(ignore);
    else this.#run.cleanUps.push(cleanUp);
  }

  /** Ends the run with no verdict on the system, for want of something such as a program. */
  giveUp(message: string): never {
    if (this.phase === "actors") this.cutShort(message);
    throw new Error(message);
  }

  /** The same, for a callback that has no caller to throw to. */
  cutShort(message: string): void {
    if (!this.#run.wasCutShort) this.#run.cutShort("setup-error", message);
  }

  /** Adds a source of steps to the run. */
  watch(source: StepSource): void {
    this.#run.addSource(source, source);
  }

  /** Declares a control. `known` lists the faults that its options may name, the driver's own included. */
  channel(
    name: string,
    options: FaultOptions<string> = {},
    known: readonly string[] = FAULT_NAMES,
  ): Pick<Channel, "call" | "schedules" | "reached"> {
    const channel = new Channel(this.#run, this.#run.faults, name, options, known);
    this.#run.budgets.push(channel);
    return channel;
  }

  /** Runs a function in real time, unseen by the scheduler. Transports belong there. */
  outside<T>(fn: () => T): T {
    return outside(fn);
  }

  /** Makes a function run as the present actor, in its present call, whoever calls it. */
  bind<A extends unknown[], T>(fn: (...args: A) => T): (...args: A) => T {
    const context = capture(this.#run.scopeFor());
    return (...args) => context.runInAsyncScope(fn, undefined, ...args);
  }

  /** While the probe says true, no step is released and the clock stands. Call `wake` when it may have changed. */
  busy(probe: () => boolean): void {
    if (this.time === "virtual") this.#run.source(RealWork).addProbe(probe);
  }

  /** Until the work has settled, no step is released and the clock stands. */
  hold<T>(work: Promise<T>): Promise<T> {
    if (this.time === "real") return work;
    const end = this.#run.source(RealWork).begin(Infinity);
    work.then(end, end);
    return work;
  }

  /**
   * Does slow work of `setup` in real time, such as a restart, with a resource's time limit in place of the run's.
   * `renew` starts that limit again.
   */
  async untimed<T>(work: (renew: () => void) => Promise<T>): Promise<T> {
    const run = this.#run;
    const renew = (): void => {
      if (run.phase === "setup") run.allow(Math.max(run.settings.timeout, RESOURCE_TIMEOUT_MS));
    };
    renew();
    try {
      return await this.hold(outside(() => work(renew)));
    } finally {
      if (run.phase === "setup") run.allow(run.settings.timeout);
    }
  }

  /** Has a say once the run is judged, for a system that earlier runs may have left their mark on. */
  review(review: Review): void {
    (this.#run.reviews ??= []).push(review);
  }

  /** Says that the system has a clock and chance of its own. Two runs then differ only if their steps do. */
  valuesVary(): void {
    this.#run.valuesVary = true;
  }

  /** Says that the caller waits for a peer that may never answer. Meanwhile the clock is no faster than real time. */
  wait<T>(work: Promise<T>): Promise<T> {
    if (this.time === "real") return work;
    this.#run.scopeFor().act?.markEffect();
    return work.finally(this.#run.source(RealWork).begin(PEER_PATIENCE_MS));
  }

  /** A step of the caller's, if another task could go first. It follows a wait for a peer that is no call. */
  async yield(name: string): Promise<void> {
    const scope = this.#run.scopeFor();
    const { task, run } = scope;
    if (!isScheduled(scope) || !run.kernel.hasRivalOf(task)) return;
    await new Promise((fire) =>
      run.kernel.offer(new Step(task, "reply", name, task.nth(name), { mortal: true, fire })),
    );
  }

  wake(): void {
    this.#run.kernel.changed();
  }

  /** Records the start of an action that is no scheduling point. Until `end`, its outcome is unknown. */
  begin<I>(via: string, name: string, input: I): Action<I> {
    const { act, task } = this.#run.scopeFor();
    act?.markEffect();
    return this.#run.recorder.begin("action", name, task.name, input, via) as Action<I>;
  }

  /** `value` is the output if the outcome is `ok`, and else the error. */
  end(action: Action, outcome: Outcome, value: unknown): void {
    if (outcome !== "ok") noteError(value, outcome, false);
    this.#run.recorder.end(action, outcome, value);
  }

  /** Changes a recorded event, such as a response whose body arrives later. */
  amend<E extends Event>(event: E, changes: Partial<E>): void {
    this.#run.recorder.amend(event, changes);
  }

  /** Records an observation under another name than the present actor's, such as a process's. */
  observe(actor: string, name: string, value: unknown): Event {
    return this.#run.recorder.observe(name, actor, value);
  }

  /** Records a fault that the scenario asked for, such as a partition. */
  fault(name: string, target: string, value?: unknown): void {
    if (!RECOVERIES.has(name)) this.#run.faults.asked++;
    this.#run.recorder.fault(name, this.#run.scopeFor().task.name, target, value);
  }

  /** How many faults the scenario has asked for so far. */
  get faultsStruck(): number {
    return this.#run.faults.asked;
  }

  /** Adds a sentence to what the search reports. */
  note(text: string): void {
    this.#run.notes.push(text);
  }

  /** Records that events are missing. No claim can then pass. */
  gap(message: string): void {
    this.#run.gap(message);
  }

  /** Records that asynchronous work went around the scheduler. */
  uncontrolled(message: string): void {
    const scope = this.#run.scopeFor();
    if (!isDead(scope)) this.#run.recorder.incident("uncontrolled", scope.task.name, message);
  }

  /** Names text that differs between equal runs, such as an address. The evidence digest sees the label instead. */
  ambient(label: string, text: string): void {
    this.#run.recorder.ambient.push([label, text]);
    if (this.shared) this.#run.resources.ambient.push([label, text]);
  }

  /** Replaces the values of the secret headers. Their tokens become secrets everywhere else too. */
  concealHeaders(headers: RawHeaders): RawHeaders {
    return this.#run.recorder.secrets.concealHeaders(headers);
  }

  /** Learns the credentials in a value that is not recorded, such as a process's environment. */
  findSecrets(value: unknown): void {
    this.#run.recorder.secrets.findIn(value);
  }

  /** Answers global `fetch` until the run ends. */
  takeOverFetch(answer: typeof fetch): void {
    answerFetch((this.#run.fetch = answer));
    this.#run.cleanUps.unshift(() => answerFetch(undefined));
  }

  /** Crashes the actor or background task that is calling. An actor's result is then `undefined`. */
  crashCaller(): void {
    this.#run.crash(this.#run.scopeFor().task);
  }

  /** Calls `undo` if the calling task crashes. Returns a function that takes the request back. */
  onCrash(undo: () => void): () => void {
    const undos = (this.#run.scopeFor().task.atCrash ??= new Set());
    undos.add(undo);
    return () => void undos.delete(undo);
  }

  /** Has a process group killed if this process dies. Returns a function to call once the group is gone. */
  ownProcessGroup(pid: number): () => void {
    return this.#run.host.ownProcessGroup?.(pid) ?? ignore;
  }
}

const ignore = (): void => undefined;
