/** One run, from `setup` to its clean-ups. */
import { BadInput, encode, type IncidentName, isBadInput, messageOf, type Origin, type Run } from "#evidence";
import type { Host } from "../host.js";
import type { Scenario } from "../scenario.js";
import type { Strategy } from "../strategies/strategy.js";
import type { VirtualTimer } from "../time/timer.js";
import type { Resources } from "../world/resources.js";
import type { World } from "../world/types.js";
import { isThenable, recordingFor } from "./act.js";
import { startActors, waitersAmong } from "./actors.js";
import { concealedSchedule, followAlias } from "./aliases.js";
import type { Channel } from "./channel.js";
import { clearDeadline, postponeDeadline, setDeadline } from "./deadline.js";
import { isInjected } from "./outcomes.js";
import { Recorder } from "./recorder.js";
import { Scheduler } from "./scheduler.js";
import { currentScope, type Scope, within } from "./scope.js";
import { NO_FAULTS, Step } from "./step.js";
import { Task } from "./task.js";

export interface RunPlan {
  origin: Origin;
  /** What the scenario is given. */
  input: unknown;
  /** A snapshot of it. */
  recordedInput: unknown;
  strategy: Strategy;
  /** Whether events get their source lines. */
  sources: boolean;
}

/** A live run is never run again for its source lines, so its first events always get them. */
const LIVE_SOURCES = 200;
/** A run that blocks again and again must still time out. */
const MOST_EXCUSED_MS = 30_000;
const noFaults = (): readonly string[] => NO_FAULTS;
/** What `fc.pre` throws says nothing against the system. */
const isPrecondition = (error: unknown): boolean =>
  error instanceof Error && Reflect.get(error, "footprint") === Symbol.for("fast-check/PreconditionFailure");

export class Execution {
  phase: "setup" | "actors" | "inspect" | "cleanup" | "ended" = "setup";
  readonly origin: Origin;
  readonly scheduler: Scheduler;
  readonly recorder: Recorder;
  readonly channels: Channel[] = [];
  /** Faults so far: all that were chosen, those out of the scenario's budget, and those that it asked for itself. */
  readonly struck = { all: 0, shared: 0, asked: 0 };
  wasCutShort = false;
  timedOut = false;
  drewNumbers = false;
  /** What answers global `fetch`, if a driver has taken it over. */
  fetch: typeof fetch | undefined;
  readonly cleanUps: (() => unknown)[] = [];
  /** What to do as the actors start, and as they end. */
  readonly atStart: (() => void)[] = [];
  readonly atEnd: (() => void)[] = [];
  readonly #running = new Set<Task>();
  /** The scenario's own code, and whatever runs in no scope. */
  readonly #own = new Task("world", "scenario", 0);
  readonly #tasks = [this.#own];
  #timersById: Map<number, VirtualTimer> | undefined;
  /** Actors, and calls of theirs, that have not ended. */
  #unfinished = 0;
  #excused = 0;
  #hasGap = false;
  /** What the last piece of the scenario's own code returned. */
  #ownResult: unknown;
  #badInput: unknown;

  constructor(
    readonly scenario: Scenario,
    readonly plan: RunPlan,
    readonly host: Host,
    readonly resources: Resources,
  ) {
    const { origin, recordedInput } = plan;
    const isLive = scenario.time === "real";
    this.origin = origin;
    this.scheduler = new Scheduler(this, plan.strategy);
    this.recorder = new Recorder({
      clock: this.scheduler.clock,
      root: host.root,
      sources: isLive ? LIVE_SOURCES : plan.sources ? 100 * LIVE_SOURCES : 0,
      journal: isLive ? host.journal?.({ origin, clock: "real", input: recordedInput }) : undefined,
    });
  }

  /** The timers that code has turned into numbers. */
  get timersById(): Map<number, VirtualTimer> {
    return (this.#timersById ??= new Map());
  }

  /** Throws `BadInput` if the scenario misuses the API. Anything else that goes wrong is an incident in the run. */
  async execute(world: World): Promise<Run> {
    const { scenario, plan } = this;
    const { input } = plan;
    this.allow(scenario.timeout);
    await this.#runOwn("setup-error", "setup", () => scenario.setup(world));
    const system = this.#ownResult;
    if (!this.wasCutShort) {
      const results = startActors(this, system, world);
      if (!this.wasCutShort) await this.scheduler.drive(() => this.#unfinished === 0);
      this.#enter("inspect");
      if (!this.wasCutShort && scenario.inspect) {
        const context = { system, input, results, ...recordingFor(this, this.#own) };
        await this.#runOwn("inspect-error", "inspect", () => scenario.inspect!(context));
      }
    }
    this.#enter("cleanup");
    for (let cleanUp = this.cleanUps.pop(); cleanUp; cleanUp = this.cleanUps.pop()) {
      this.allow(Math.max(scenario.timeout, 2000));
      await this.#runOwn("cleanup-error", "a clean-up", cleanUp);
    }
    if (this.#badInput) {
      this.end();
      throw this.#badInput;
    }
    return this.end();
  }

  /** Closes the record at once. */
  end(): Run {
    const { recorder, scheduler, origin } = this;
    const input = this.plan.recordedInput;
    this.phase = "ended";
    clearDeadline();
    scheduler.traffic.close();
    // Reading a long run back from disk is our own work, and has no time limit.
    if (this.scenario.time === "real") this.host.allow?.(0);
    const events = recorder.close();
    const secrets = recorder.secretCount;
    if (secrets > 0 && !Buffer.from(encode(recorder.secrets.redact(input))).equals(encode(input))) {
      throw new BadInput(`scenario "${this.scenario.name}": its input holds a secret, which a receipt cannot keep`);
    }
    return {
      origin,
      clock: this.scenario.time,
      input,
      schedule: secrets > 0 ? concealedSchedule(this, this.#tasks) : scheduler.schedule,
      events,
      complete: !this.wasCutShort && !this.#hasGap && !recorder.isFull,
      endTime: scheduler.clock.now,
      controls: this.channels.map(({ name, reached }) => [recorder.masked(name), reached]),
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

  /** Adds to the run's wall time what was spent on making sure that a call is blocked. */
  excuse(milliseconds: number): void {
    if ((this.#excused += milliseconds) > MOST_EXCUSED_MS) return;
    const left = postponeDeadline(milliseconds);
    if (left !== undefined) this.host.allow?.(Math.max(left, 1));
  }

  newTask(name: string, role: Task["role"], counts?: Task["counts"]): Task {
    const task = new Task(this.recorder.masked(name), role, this.#tasks.length, counts);
    this.#tasks.push(task);
    if (this.plan.strategy.followed) followAlias(task, this.#tasks, this.plan.strategy.followed);
    return task;
  }

  /** The scope of the running code if it is this run's, and else a plain one for `task`. */
  scopeFor(task = this.#own): Scope {
    const scope = currentScope();
    return scope?.run === this ? scope : { run: this, task, act: undefined, call: undefined };
  }

  /** Makes the start of a task a step. */
  start(task: Task, body: () => unknown, ended: (result: unknown) => void): void {
    const end = (result: unknown): void => {
      this.#running.delete(task);
      ended(result);
    };
    const threw = (error: unknown): void => {
      const wasStopped = task.role === "background" && this.phase !== "actors";
      if (!wasStopped && !isInjected(error)) this.uncaught(error, task, `${task.name} threw`);
      end(undefined);
    };
    const fire = (): void => this.#call(task, body, end, threw);
    this.#running.add(task);
    this.scheduler.add(new Step(task, "start", "start", task.nth("start"), { mortal: true, faultsAt: noFaults, fire }));
  }

  /** The run waits for what living actors have begun. */
  countUnfinished(task: Task, change: number): void {
    if (task.role !== "actor" || task.dead) return;
    task.unfinished += change;
    if ((this.#unfinished += change) === 0) this.scheduler.wake();
  }

  /** Stops a task where it stands. */
  crash(task: Task): void {
    if (task.dead || task.role === "scenario") return;
    this.countUnfinished(task, -task.unfinished);
    this.#running.delete(task);
    task.dead = true;
    this.scheduler.sweep();
    for (const undo of task.atCrash ?? []) undo();
  }

  /** Records an error that nothing caught. Once the run is being torn down, it is no longer the system's fault. */
  uncaught(
    error: unknown,
    task = this.#own,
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
    this.recorder.incident(name, this.#own.name, message, more);
    this.timedOut ||= name === "timeout";
    if (this.phase !== "cleanup") this.#abandonTasks();
    this.scheduler.halt();
  }

  deadlocked(): void {
    const name = this.phase === "actors" ? "deadlock" : (`${this.phase}-error` as IncidentName);
    this.#stuck(
      name,
      this.phase === "actors" ? "deadlock" : `${this.phase} waits for something that nothing can bring`,
    );
  }

  #stuck(name: IncidentName, what: string): void {
    if (this.phase !== "actors") return this.cutShort(name, name === "timeout" ? `${what}, in ${this.phase}` : what);
    const { names, concerns } = waitersAmong(this.#running, this.recorder.unended);
    this.cutShort(name, `${what}: ${names} still waited`, { concerns });
  }

  /** Ends the run with no verdict: `execute` throws this error. */
  misused(error: Error): void {
    this.#badInput ??= error;
    this.#abandonTasks();
    this.scheduler.halt();
  }

  #abandonTasks(): void {
    this.wasCutShort = true;
    for (const task of this.#tasks) task.dead = task !== this.#own;
    this.scheduler.sweep();
  }

  #enter(phase: "inspect" | "cleanup"): void {
    this.phase = phase;
    if (this.atEnd.length > 0) this.scheduler.sweep();
    for (const stop of this.atEnd.splice(0)) stop();
  }

  /** Runs a piece of the scenario's own code to its end, with timers firing as it needs them. */
  #runOwn(incident: IncidentName, what: string, body: () => unknown): Promise<void> {
    const { phase } = this;
    let done = false;
    const driving = this.scheduler.drive(() => done);
    const ended = (result: unknown): void => {
      done = true;
      this.#ownResult = result;
      this.scheduler.wake();
    };
    this.#call(this.#own, body, ended, (error) => {
      if (this.phase !== phase) return;
      if (isBadInput(error)) this.misused(error);
      else this.cutShort(incident, `${what} threw: ${messageOf(error)}`, { error });
    });
    return driving;
  }

  #call(task: Task, body: () => unknown, ended: (result: unknown) => void, threw: (error: unknown) => void): void {
    within({ run: this, task, act: undefined, call: undefined }, () => {
      try {
        const result = body();
        if (isThenable(result)) Promise.resolve(result).then(ended, threw);
        else ended(result);
      } catch (error) {
        threw(error);
      }
    });
  }
}
