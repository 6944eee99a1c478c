/** The state of one run: its tasks, its phase, its record, and the rules that its kernel follows. */
import type { AsyncResource } from "node:async_hooks";
import {
  BadInput,
  encode,
  type Epoch,
  type IncidentName,
  isBadInput,
  messageOf,
  type Origin,
  type Run,
} from "#evidence";
import type { Host } from "../host.js";
import { Kernel } from "../kernel/kernel.js";
import type { StepSource } from "../kernel/source.js";
import { Step } from "../kernel/step.js";
import type { Strategy } from "../kernel/strategy.js";
import type { RunRules } from "../kernel/surroundings.js";
import { Task } from "../kernel/task.js";
import { real } from "../node/real.js";
import { platform } from "../node/turns.js";
import { concealedSchedule, followAlias } from "../record/aliases.js";
import { isLibrarys } from "../record/lines.js";
import { isInjected } from "../record/outcomes.js";
import { Recorder } from "../record/recorder.js";
import { isThenable } from "../shapes.js";
import { type FaultAccount, FaultBudget, IO_FAULTS, type IoFaults } from "../sources/faults.js";
import { capture, currentScope, outside, type RunContext, type Scope, scopeOf } from "../sources/scope.js";
import { VirtualTimer } from "../sources/timers.js";
import { clearDeadline, postponeDeadline, setDeadline } from "./deadline.js";
import { awaitDeadlock, waitersAmong } from "./deadlock.js";
import type { Resources } from "./resources.js";

export interface RunPlan {
  origin: Origin;
  /** What the scenario is given. */
  input: unknown;
  /** A snapshot of it. */
  recordedInput: unknown;
  /** Another copy, for making the run again. */
  newInput?: () => unknown;
  strategy: Strategy;
  /** Whether events get their source lines. */
  sources: boolean;
}

/** Is given the claims that a run failed. Says whether to discard that run, and make it again in the same order. */
export type Review = (failed: string[]) => boolean;

/** The part of a scenario that governs each of its runs. */
export interface RunSettings {
  name: string;
  time: "virtual" | "real";
  timeout: number;
  maxFaults?: number;
  faults?: IoFaults;
  maxDelay?: number;
}

/** A live run is never run again for its source lines, so its first events always get them. */
const LIVE_SOURCES = 200;
/** A run that blocks again and again must still time out. */
const MOST_EXCUSED_MS = 30_000;
/** What `fc.pre` throws says nothing against the system. */
const isPrecondition = (error: unknown): boolean =>
  error instanceof Error && Reflect.get(error, "footprint") === Symbol.for("fast-check/PreconditionFailure");

export class Execution implements RunContext, RunRules {
  phase: RunContext["phase"] = "setup";
  /** The actors have ended, and the timers that they left are firing. The phase is `actors` again meanwhile. */
  isSettling = false;
  readonly origin: Origin;
  readonly isVirtual: boolean;
  readonly locates: boolean;
  readonly realStart = real.now();
  readonly kernel: Kernel;
  readonly recorder: Recorder;
  /** Its controls and drivers, and the kinds of I/O on which it allows faults. */
  readonly budgets: FaultBudget[] = [];
  readonly faults: FaultAccount;
  /** What the search should say of it. */
  readonly notes: string[] = [];
  /** Actors, and calls of theirs, that have not ended. */
  unfinished = 0;
  wasCutShort = false;
  timedOut = false;
  drewNumbers = false;
  didIo = false;
  /** The system has a clock and chance of its own, so that equal runs have equal steps and other values. */
  valuesVary = false;
  /** What `driver.review` was given. */
  reviews: Review[] | undefined;
  fetch: typeof fetch | undefined;
  /** What to throw, if the scenario has misused the API. */
  badInput: unknown;
  readonly cleanUps: (() => unknown)[] = [];
  /** What to do as the actors start, and as they end. */
  readonly atStart: (() => void)[] = [];
  readonly atEnd: (() => void)[] = [];
  /** The scenario's own code, and calls made by code in no scope. */
  readonly own = new Task("world", "scenario", 0);
  readonly #running = new Set<Task>();
  readonly #tasks = [this.own];
  #sources: Map<unknown, StepSource> | undefined;
  #ioBudgets: Map<string, FaultBudget> | undefined;
  #moduleScope: Scope | undefined;
  #excused = 0;
  #hasGap = false;

  constructor(
    readonly settings: RunSettings,
    readonly plan: RunPlan,
    readonly epoch: Epoch,
    readonly host: Host,
    readonly resources: Resources,
  ) {
    const { recordedInput: input } = plan;
    const isLive = settings.time === "real";
    const { seed, index, shrinks } = plan.origin;
    const origin = (this.origin = isLive ? plan.origin : { seed, index, shrinks, epoch });
    this.isVirtual = !isLive;
    this.locates = plan.sources;
    this.faults = { most: settings.maxFaults, isOpen: false, all: 0, shared: 0, asked: 0 };
    this.kernel = new Kernel(this, plan.strategy, platform);
    this.recorder = new Recorder({
      clock: this.kernel,
      root: host.root,
      sources: isLive ? LIVE_SOURCES : plan.sources ? 100 * LIVE_SOURCES : 0,
      journal: isLive ? host.journal?.({ origin, clock: "real", input }) : undefined,
    });
    for (const kind in isLive ? undefined : settings.faults) this.budgets.push(this.faultsOn(kind));
  }

  get moduleScope(): Scope | undefined {
    if (this.resources.making > 0) return undefined;
    // Its number is no actor's, so that the others' do not depend on whether it is there.
    return (this.#moduleScope ??= {
      run: this,
      task: new Task("module", "module", 0),
      act: undefined,
      call: undefined,
    });
  }

  get progress(): number {
    return this.recorder.count + this.#tasks.length - this.#running.size;
  }

  source<S extends object>(Source: new (run: RunContext) => S): S {
    return (this.#sources?.get(Source) ?? this.addSource(Source, new Source(this) as StepSource)) as S;
  }

  addSource(key: unknown, source: StepSource): StepSource {
    (this.#sources ??= new Map()).set(key, source);
    this.kernel.watch(source);
    return source;
  }

  faultsOn(kind: string): FaultBudget {
    const budgets = (this.#ioBudgets ??= new Map<string, FaultBudget>());
    if (!budgets.has(kind)) {
      const key = kind as keyof IoFaults;
      const { faults, maxDelay } = this.settings;
      budgets.set(kind, new FaultBudget(this.faults, kind, { faults: faults?.[key], maxDelay }, IO_FAULTS[key]));
    }
    return budgets.get(kind)!;
  }

  fateOf({ task, work, phase }: Step): ReturnType<RunRules["fateOf"]> {
    if (task.dead && (work.mortal || this.wasCutShort)) return "drop";
    if (this.phase === "actors" && !this.isSettling) return "run";
    if (this.phase === "ended") return "drop";
    if (task.role === "background") return phase === "timers" ? "drop" : phase === "check" ? "force" : "park";
    if (!this.isSettling || phase !== "timers") return "run";
    return work instanceof VirtualTimer && work.isLeftover ? "force" : "park";
  }

  stalled(): () => void {
    if (!this.isSettling) return awaitDeadlock(this);
    this.kernel.halt();
    return () => undefined;
  }

  overran(limit: number): void {
    if (!this.wasCutShort) this.cutShort("step-limit", `the run was still going after ${limit} steps`);
  }

  /** Closes the record at once. */
  end(): Run {
    const { recorder, kernel, origin } = this;
    const input = this.plan.recordedInput;
    this.phase = "ended";
    clearDeadline();
    if (this.#sources) outside(() => this.#sources!.forEach((source) => source.close?.()));
    // Reading a long run back from disk is our own work, and has no time limit.
    if (!this.isVirtual) this.host.allow?.(0);
    const events = recorder.close();
    const secrets = recorder.secretCount;
    if (secrets > 0 && !Buffer.from(encode(recorder.secrets.redact(input))).equals(encode(input))) {
      throw new BadInput(`scenario "${this.settings.name}": its input holds a secret, which a receipt cannot keep`);
    }
    return {
      origin,
      clock: this.settings.time,
      input,
      schedule: secrets > 0 ? concealedSchedule(kernel, recorder, this.#tasks) : kernel.schedule.choices,
      events,
      complete: !this.wasCutShort && !this.#hasGap && !recorder.isFull,
      endTime: kernel.now,
      controls: this.budgets.map(({ name, reached }) => [recorder.masked(name), reached]),
      secrets,
      ambient: recorder.ambient,
    };
  }

  /** Gives the run this much wall time from now. */
  allow(milliseconds: number): void {
    if (this.host.isDebugged) return;
    this.host.allow?.(milliseconds);
    const expire = (): void => this.#stuck("timeout", `the run did not end within ${milliseconds} ms`);
    setDeadline(milliseconds, expire);
  }

  /** Adds to the run's wall time what was spent on making sure that nothing will come. */
  excuse(milliseconds: number): void {
    if ((this.#excused += milliseconds) > MOST_EXCUSED_MS) return;
    const left = postponeDeadline(milliseconds);
    if (left !== undefined) this.host.allow?.(Math.max(left, 1));
  }

  /** Moves to a phase. The actors' background tasks stop as the first one after theirs begins. */
  enter(phase: "actors" | "inspect" | "cleanup"): void {
    const wasSettling = this.isSettling;
    this.isSettling = phase === "actors" && this.phase === "inspect";
    this.faults.isOpen = phase === "actors" && !this.isSettling;
    this.phase = phase;
    if (phase === "actors") return void (this.isSettling || this.atStart.forEach((start) => start()));
    if (wasSettling || this.atEnd.length > 0) this.kernel.sweep();
    for (const stop of this.atEnd.splice(0)) stop();
  }

  newTask(name: string, role: Task["role"], counts?: Task["counts"]): Task {
    const task = new Task(this.recorder.masked(name), role, this.#tasks.length, counts);
    this.#tasks.push(task);
    if (this.plan.strategy.followed) followAlias(task, this.#tasks, this.plan.strategy.followed);
    return task;
  }

  scopeFor(task = this.own): Scope {
    const scope = scopeOf();
    return scope?.run === this && this.phase !== "ended" && scope.task.role !== "module"
      ? scope
      : { run: this, task, act: undefined, call: undefined };
  }

  /** Makes the start of a task a step. */
  start(task: Task, body: () => unknown, ended: (result: unknown) => void): void {
    const end = (result: unknown): void => {
      this.#running.delete(task);
      ended(result);
    };
    const threw = (error: unknown): void => {
      const wasStopped = task.role === "background" && (this.phase !== "actors" || this.isSettling);
      const isFault = isInjected(error) || (task.wasStruck && isLibrarys(error));
      if (!wasStopped && !isFault) this.uncaught(error, task, `${task.name} threw`);
      end(undefined);
    };
    const context = this.contextFor(task);
    const fire = (): void => callIn(context, body, end, threw);
    const step = new Step(task, "start", "start", task.nth("start"), { mortal: true, fire });
    step.canOverlap = true;
    this.#running.add(task);
    this.kernel.offer(step);
  }

  /** Each task has a context of its own, so that what one gives to `AsyncLocalStorage.enterWith` reaches no other. */
  contextFor(task: Task): AsyncResource {
    return capture({ run: this, task, act: undefined, call: undefined });
  }

  runIn(context: AsyncResource, fn: () => void, what?: string): void {
    try {
      context.runInAsyncScope(fn);
    } catch (error) {
      if (this.phase === "ended") throw error;
      const { task } = context.runInAsyncScope(currentScope) ?? this.scopeFor();
      // A timer has no caller that could have dealt with a fault, but a callback of I/O may pass one on.
      if (what !== undefined || !isInjected(error)) this.uncaught(error, task, what);
    }
  }

  countUnfinished(task: Task, change: number, isBrief = false): void {
    if (task.dead || (task.role !== "actor" && !(isBrief && task.role !== "background"))) return;
    task.unfinished += change;
    if ((this.unfinished += change) === 0) this.kernel.changed();
  }

  crash(task: Task): void {
    if (task.dead || task.role === "scenario" || task.role === "module") return;
    this.countUnfinished(task, -task.unfinished);
    this.#running.delete(task);
    task.dead = true;
    this.kernel.sweep();
    for (const undo of task.atCrash ?? []) undo();
  }

  /** Records an error that nothing caught. Once the run is being torn down, it is no longer the system's fault. */
  uncaught(
    error: unknown,
    task = this.own,
    what = "nothing caught an error",
    name: IncidentName = "uncaught-error",
  ): void {
    if (this.wasCutShort || task.dead) return;
    if (isBadInput(error)) return this.misused(error);
    if (isPrecondition(error))
      return this.misused(new BadInput("fc.pre() cannot skip a run: filter the input instead"));
    const incident = this.phase === "cleanup" ? "cleanup-error" : name;
    this.recorder.incident(incident, task.name, `${what}: ${messageOf(error)}`, { error });
  }

  /** Records that events are missing. */
  gap(message: string): void {
    this.#hasGap = true;
    this.recorder.incident("gap", this.scopeFor().task.name, message);
  }

  /** Ends the present phase early. The clean-ups still run. */
  cutShort(name: IncidentName, message: string, more?: Parameters<Recorder["incident"]>[3]): void {
    this.recorder.incident(name, this.own.name, message, more);
    this.timedOut ||= name === "timeout";
    if (this.phase !== "cleanup") this.#abandonTasks();
    this.kernel.halt();
  }

  deadlocked(): void {
    if (this.phase === "actors") return this.#stuck("deadlock", "deadlock");
    this.#stuck(`${this.phase}-error` as IncidentName, `${this.phase} waits for something that nothing can bring`);
  }

  /** Ends the run with no verdict. */
  misused(error: Error): void {
    this.badInput ??= error;
    this.#abandonTasks();
    this.kernel.halt();
  }

  #stuck(name: IncidentName, what: string): void {
    if (this.phase !== "actors") return this.cutShort(name, name === "timeout" ? `${what}, in ${this.phase}` : what);
    const { names, concerns } = waitersAmong(this.#running, this.recorder.unended);
    this.cutShort(name, `${what}: ${names} still waited`, { concerns });
  }

  #abandonTasks(): void {
    this.wasCutShort = true;
    for (const task of this.#tasks) task.dead = task !== this.own;
    this.kernel.sweep();
  }
}

/** Calls a piece of users' code, which may be asynchronous. */
export function callIn(
  context: AsyncResource,
  body: () => unknown,
  ended: (result: unknown) => void,
  threw: (error: unknown) => void,
): void {
  context.runInAsyncScope(() => {
    try {
      const result = body();
      if (isThenable(result)) Promise.resolve(result).then(ended, threw);
      else ended(result);
    } catch (error) {
      threw(error);
    }
  });
}
