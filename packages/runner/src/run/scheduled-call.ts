import type { AsyncResource } from "node:async_hooks";
import type { Action, Call, Choice, Outcome } from "#evidence";
import { type Habit, habitOf } from "../io/habits.js";
import type { RealCall } from "../io/watch.js";
import { isThenable } from "./act.js";
import type { Channel } from "./channel.js";
import { classified, noteError, outcomeBehind } from "./outcomes.js";
import { capture, isDead, type Scope } from "./scope.js";
import { NO_FAULTS, Step, type Work } from "./step.js";
import type { Task } from "./task.js";

/** A fault of a driver's own, such as a torn write. */
export interface Strike {
  fault: string;
  /** Its share of its greatest size: at least 0 and at most 1. */
  amount: number;
}

export interface CallSpec<T> {
  /** The event's name, and the step's. */
  name: string;
  input: unknown;
  /** With the name of a driver, it is recorded as an action; without, as a call. */
  via?: string;
  /** Does the real thing. There is no event when the call passes straight through. */
  effect(strike: Strike | undefined, event: Action | Call | undefined): T;
  /** What to record of the result, if not the result itself. */
  output?(result: Awaited<T>): unknown;
  classify?: ((error: unknown) => Outcome | undefined) | undefined;
  /** Narrows the channel's faults to those that make sense for this call. */
  faults?: readonly string[] | undefined;
  /** One task's calls over the same connection go one after another. */
  connection?: object | undefined;
  /** Where it was made, for a call that has no frame of its caller's on the stack. */
  source?: string | undefined;
  /** A message: once sent, it outlives its sender, and its reply is no step. */
  oneWay?: boolean;
  /** It waits on real I/O that the scheduler cannot see. */
  real?: boolean;
  /** When it aborts, the caller is answered at once with its reason. The call may still take effect. */
  signal?: AbortSignal | undefined;
  /** Is given a function that takes the call back, and says whether it was in time. */
  made?: ((withdraw: () => boolean) => void) | undefined;
}

/** Each task's latest call over each connection. */
const latest = new WeakMap<Task, Map<object, ScheduledCall>>();

const MAX_DELAY_MS = { virtual: 60_000, real: 1000 };

/** One controlled call, from the moment it is made, through its effect, to its reply. */
export class ScheduledCall implements Work, RealCall {
  readonly task: Task;
  readonly mortal: boolean;
  readonly event: Action | Call;
  /** The effect has ended. */
  arrived = false;
  /** As the schedule has it. */
  readonly #name: string;
  readonly #nth: number;
  readonly #context: AsyncResource;
  #outcome: Outcome = "unknown";
  #value: unknown;
  #delayed = false;
  #open = false;
  #answered = false;
  /** The next call over the same connection. */
  #follower: ScheduledCall | undefined;
  #firstStep: Step | undefined;
  #blow: Strike | undefined;

  constructor(
    private readonly channel: Channel,
    private readonly scope: Scope,
    private readonly spec: CallSpec<unknown>,
    private readonly resolve: ((value: unknown) => void) | undefined,
    private readonly reject: ((error: unknown) => void) | undefined,
  ) {
    const { run, task, act } = scope;
    this.task = task;
    this.mortal = scope.call === undefined && !spec.oneWay;
    this.#name = run.recorder.masked(spec.name);
    this.#nth = task.nth(this.#name);
    this.#context = capture({ run, task, act, call: this });
    this.event = run.recorder.begin(spec.via ? "action" : "call", spec.name, task.name, spec.input, spec.via);
    if (spec.source) this.event.source ??= spec.source;
  }

  get control(): string {
    return this.channel.name;
  }

  get patience(): number | undefined {
    return this.channel.options.patience;
  }

  get waiters(): RealCall["waiters"] {
    return this.channel.waiters;
  }

  get habit(): Habit {
    return habitOf(this.scope.run.scenario, this.spec.name, this.#subject);
  }

  get #subject(): unknown {
    const { input } = this.spec;
    return Array.isArray(input) ? input[0] : undefined;
  }

  make(): void {
    const { run, act, call } = this.scope;
    this.#open = true;
    act?.count(1);
    run.countUnfinished(this.task, 1);
    // The outer call now waits for the scheduler, not for the world.
    if (call) run.scheduler.realCalls.forget(call);
    if (this.resolve) this.spec.signal?.addEventListener("abort", this);
    const ahead = this.resolve && this.#queue();
    if (ahead) ahead.#follower = this;
    else run.scheduler.add((this.#firstStep = this.#step("call")));
  }

  /** Undoes `make`, if the call still waits for its first step and nothing has been recorded since. */
  withdraw(): boolean {
    const { run, act } = this.scope;
    const step = this.#firstStep;
    if (!step || step.slot < 0 || !run.recorder.retract(this.event)) return false;
    run.scheduler.remove(step);
    this.task.counts.set(this.#name, this.#nth - 1);
    act?.count(-1);
    this.#close();
    return true;
  }

  /** The callee has died: no answer will come, and the run does not wait for one. */
  forsake(): void {
    if (!this.arrived) this.#close();
  }

  /** Joins the queue of its connection. Returns the call ahead of it, if that has not ended. */
  #queue(): ScheduledCall | undefined {
    const { connection } = this.spec;
    if (!connection) return undefined;
    const calls = latest.get(this.task) ?? latest.set(this.task, new Map()).get(this.task)!;
    const ahead = calls.get(connection);
    // A call made inside another would wait for it for ever.
    if (ahead && ahead === this.scope.call) return undefined;
    calls.set(connection, this);
    return ahead && ahead.#open ? ahead : undefined;
  }

  /** Hears the signal abort. */
  handleEvent(): void {
    const reason: unknown = this.spec.signal!.reason;
    noteError(reason, "unknown", false);
    this.#answer("unknown", reason);
  }

  faultsAt({ choice }: Step): readonly string[] {
    const allowed = this.channel.faults;
    if (allowed.length === 0 || !this.resolve || this.#answered) return NO_FAULTS;
    return allowed.filter((fault) => {
      if (this.spec.faults?.includes(fault) === false) return false;
      return fault === "delay" ? !this.#delayed : (fault === "lose-reply") === (choice.point === "reply");
    });
  }

  fire({ choice }: Step): void {
    if (choice.fault !== undefined) this.#strike(choice, choice.fault);
    else if (choice.point === "call") this.#takeEffect(undefined);
    else this.#reply(this.#outcome, this.#value);
  }

  /** Lets the reply be chosen. */
  deliver(): void {
    if (this.resolve && !this.#answered && !this.spec.oneWay) this.scope.run.scheduler.add(this.#step("reply"));
    else this.#reply(this.#outcome, this.#value);
  }

  markFor(point: "blocked" | "unblocked" | "reply"): Choice {
    return { actor: this.task.stepName, point, name: this.#name, nth: this.#nth };
  }

  #step(point: "call" | "reply"): Step {
    return new Step(this.task, point, this.#name, this.#nth, this, this.#subject);
  }

  #strike({ point, amount = 1 }: Choice, fault: string): void {
    const { run } = this.scope;
    const { maxDelay = MAX_DELAY_MS[run.scenario.time] } = this.channel.options;
    const delay = fault === "delay" ? Math.min(maxDelay, Math.ceil(amount * maxDelay)) : undefined;
    this.channel.spendFault();
    run.recorder.fault(fault, this.task.name, this.spec.name, delay, this.event);

    if (delay !== undefined) {
      this.#delayed = true;
      run.scheduler.addAfter(delay, this.#step(point as "call" | "reply"));
    } else if (fault === "reject" || fault === "lose-reply") this.#inject(fault);
    else if (fault === "drop") this.#close();
    else if (fault === "duplicate") {
      const copy = this.#context.runInAsyncScope(
        () =>
          new ScheduledCall(
            this.channel,
            { ...this.scope, act: undefined, call: this },
            this.spec,
            undefined,
            undefined,
          ),
      );
      copy.make();
      this.#takeEffect(undefined);
    } else this.#takeEffect({ fault, amount });
  }

  #inject(fault: "reject" | "lose-reply"): void {
    const { name } = this.spec;
    const [outcome, code, message] =
      fault === "reject"
        ? (["refused", "ECONNREFUSED", `${name} was rejected`] as const)
        : (["unknown", "ECONNRESET", `the reply to ${name} was lost`] as const);
    const error =
      this.channel.options.error?.(fault, name) ??
      Object.assign(new Error(`${message} (an injected fault)`), { name: "InjectedFault", code });
    noteError(error, outcome, true);
    this.#reply(outcome, error);
  }

  #takeEffect(strike: Strike | undefined): void {
    const { run } = this.scope;
    this.#blow = strike;
    this.event.effect = run.recorder.place();
    if (!run.scheduler.realCalls.postpones(this)) this.send();
  }

  send(): void {
    const { realCalls } = this.scope.run.scheduler;
    const strike = this.#blow;
    realCalls.begin(this);
    if (this.spec.real) realCalls.watch(this);
    const fail = (error: unknown): void => {
      const outcome =
        classified(this.spec.classify, error) ?? (outcomeBehind(error) === "unknown" ? "unknown" : "error");
      noteError(error, outcome, strike !== undefined);
      this.#arrive(outcome, error);
    };
    this.#context.runInAsyncScope(() => {
      try {
        const result = this.spec.effect(strike, this.event);
        if (isThenable(result)) Promise.resolve(result).then((value) => this.#arrive("ok", value), fail);
        else this.#arrive("ok", result);
      } catch (error) {
        fail(error);
      }
    });
  }

  #arrive(outcome: Outcome, value: unknown): void {
    this.arrived = true;
    this.#outcome = outcome;
    this.#value = value;
    if (!this.scope.run.scheduler.realCalls.holds(this)) this.deliver();
  }

  #reply(outcome: Outcome, value: unknown): void {
    this.#answer(outcome, value);
    this.#close();
  }

  #answer(outcome: Outcome, value: unknown): void {
    const { scope, spec } = this;
    if (this.#answered || isDead(scope)) return;
    this.#answered = true;
    spec.signal?.removeEventListener("abort", this);
    scope.act?.count(-1);
    if (outcome !== "refused") scope.act?.markEffect();
    scope.run.recorder.end(this.event, outcome, outcome === "ok" && spec.output ? spec.output(value) : value);
    if (outcome === "ok") this.resolve?.(value);
    else this.reject?.(value);
  }

  /** The run no longer waits for this call. */
  #close(): void {
    if (this.#open) this.scope.run.countUnfinished(this.task, -1);
    this.#open = false;
    const follower = this.#follower;
    this.#follower = undefined;
    if (follower) this.scope.run.scheduler.add(follower.#step("call"));
  }
}
