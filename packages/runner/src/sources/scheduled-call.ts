import type { AsyncResource } from "node:async_hooks";
import type { Access, Action, Call, Choice, Outcome } from "#evidence";
import { NO_FAULTS, Step, type Work } from "../kernel/step.js";
import type { Task } from "../kernel/task.js";
import { classified, noteError, outcomeBehind } from "../record/outcomes.js";
import { isThenable } from "../shapes.js";
import type { FaultBudget } from "./faults.js";
import { guessAccess } from "./guess.js";
import { RealWork } from "./real-work.js";
import { capture, isAtomic, isDead, type OpenCall, type Scope } from "./scope.js";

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
  /** It is real I/O that nobody wrapped. */
  io?: boolean;
  /** It is sure to end soon, so the run waits for it whoever makes it. */
  isBrief?: boolean;
  /** What it touches, if that is known. If not, it is guessed. */
  access?: readonly Access[] | undefined;
  /** What tells it from like calls, if not its first argument. */
  subject?: unknown;
  /** Does the real thing. There is no event when the call passes straight through. */
  effect(strike: Strike | undefined, event: Action | Call | undefined): T;
  /** What to record of the result, if not the result itself. */
  output?(result: Awaited<T>): unknown;
  /** What to give the caller, if not the result itself. */
  present?: ((result: unknown) => unknown) | undefined;
  classify?: ((error: unknown) => Outcome | undefined) | undefined;
  /** Narrows the allowed faults to those that make sense for this call. */
  faults?: readonly string[] | undefined;
  /** Makes the error of a `reject` or a `lose-reply`, unless the user's option does. */
  error?(fault: string): object;
  /** One task's calls over the same connection go one after another. */
  connection?: object | undefined;
  /** The calls of one lane keep their order, among their effects and among their replies. */
  lane?: object | undefined;
  /** Among its control's calls that have this, callers hear in the order in which the effects ended. */
  repliesInTurn?: boolean | undefined;
  /** Which of its steps may overlap others. With `both`, they may also be taken at once, as with no control. */
  overlaps?: "effect" | "both" | undefined;
  /** What it waits for inside is no step. */
  atomic?: boolean | undefined;
  /** Where it was made, for a call that has no frame of its caller's on the stack. */
  source?: string | undefined;
  /** A message: once sent, it outlives its sender, and its reply is no step. */
  oneWay?: boolean;
  /** It waits on real I/O that no source sees. Other steps go on once it has outlasted its `patience`. */
  real?: boolean;
  /** When it aborts, the caller is answered at once with its reason. The call may still take effect. */
  signal?: AbortSignal | undefined;
  /** Is given a function that takes the call back, and says whether it was in time. */
  made?: ((withdraw: () => boolean) => void) | undefined;
}

/** Each task's latest call over each connection, and the latest call of each lane. */
const latest = new WeakMap<Task, Map<object, ScheduledCall>>();
const lanes = new WeakMap<object, ScheduledCall>();
/** Each control's latest reply of those that go in turn. */
const latestReplies = new WeakMap<FaultBudget, Step>();

/** One call, from the moment it is made, through its effect, to its reply. */
export class ScheduledCall implements Work, OpenCall {
  readonly task: Task;
  readonly mortal: boolean;
  readonly event: Action | Call;
  readonly access: readonly Access[];
  readonly isAtomic: boolean;
  arrived = false;
  /** As the schedule has it. */
  readonly #name: string;
  readonly #nth: number;
  readonly #subject: unknown;
  readonly #context: AsyncResource;
  readonly #askedIn: number;
  #outcome: Outcome = "unknown";
  #value: unknown;
  #delayed = false;
  #open = false;
  #answered = false;
  #isSent = false;
  /** Its neighbours on its connection or in its lane, while they hold one another up. */
  #ahead: ScheduledCall | undefined;
  #behind: ScheduledCall | undefined;
  #firstStep: Step | undefined;

  constructor(
    private readonly budget: FaultBudget,
    private readonly scope: Scope,
    private readonly spec: CallSpec<unknown>,
    private readonly resolve: ((value: unknown) => void) | undefined,
    private readonly reject: ((error: unknown) => void) | undefined,
  ) {
    const { run, task, act, call } = scope;
    const { recorder } = run;
    const { input } = spec;
    this.task = task;
    this.mortal = call === undefined && !spec.oneWay;
    this.isAtomic = spec.atomic === true || isAtomic(scope);
    this.#name = recorder.masked(spec.name);
    this.#nth = task.nth(this.#name);
    this.#subject = spec.subject ?? (Array.isArray(input) ? input[0] : undefined);
    this.access = spec.access ?? guessAccess(spec.name, this.#subject);
    this.#askedIn = run.kernel.stamp;
    this.#context = capture(spec.io ? scope : { run, task, act, call: this });
    this.event = recorder.begin(spec.via ? "action" : "call", spec.name, task.name, input, spec.via);
    if (spec.io) recorder.markIo(this.event as Call, call?.eventId);
    if (recorder.locates)
      recorder.locate(this.event, spec.source ?? scope.source, this.access, !spec.access && this.#subject);
  }

  get eventId(): number {
    return this.event.id;
  }

  get patience(): number | undefined {
    return this.budget.options.patience;
  }

  get waiters(): OpenCall["waiters"] {
    return this.budget.options.waiters;
  }

  make(): void {
    const { run, act } = this.scope;
    this.#open = this.budget.reached = run.didIo = true;
    act?.count(1);
    run.countUnfinished(this.task, 1, this.spec.isBrief);
    if (this.resolve) this.spec.signal?.addEventListener("abort", this);
    const ahead = this.resolve && this.#queue();
    if (ahead) [this.#ahead, ahead.#behind] = [ahead, this];
    if (!ahead || (this.spec.lane && ahead.#isSent)) this.#offerEffect();
  }

  /** Undoes `make`, if the call still waits for its first step and nothing has been recorded since. */
  withdraw(): boolean {
    const { run, act } = this.scope;
    const step = this.#firstStep;
    if (!step || step.isOver || !run.recorder.retract(this.event)) return false;
    run.kernel.withdraw(step);
    this.task.counts.set(this.#name, this.#nth - 1);
    act?.count(-1);
    this.#close();
    return true;
  }

  forsake(): void {
    if (!this.arrived) this.#close();
  }

  dropped(): void {
    this.#close();
  }

  /** Joins the queue of its lane or its connection. Returns the call ahead of it, if that has not ended. */
  #queue(): ScheduledCall | undefined {
    const { connection, lane } = this.spec;
    const key = lane ?? connection;
    if (!key) return undefined;
    const calls = lane ? lanes : (latest.get(this.task) ?? latest.set(this.task, new Map()).get(this.task)!);
    const ahead = calls.get(key);
    // A call made inside another would wait for it for ever.
    if (ahead && ahead === this.scope.call) return undefined;
    calls.set(key, this);
    return ahead && ahead.#open && ahead.scope.run === this.scope.run ? ahead : undefined;
  }

  /** Hears the signal abort. */
  handleEvent(): void {
    const reason: unknown = this.spec.signal!.reason;
    noteError(reason, "unknown", false);
    this.#answer("unknown", reason);
  }

  faultsAt({ choice }: Step): readonly string[] {
    const { allowed } = this.budget;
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

  #offerEffect(): void {
    if (!this.#firstStep) this.scope.run.kernel.offer((this.#firstStep = this.#step("call")));
  }

  #offerReply(): void {
    if (!this.resolve || this.#answered || this.spec.oneWay) return this.#reply(this.#outcome, this.#value);
    const step = this.#step("reply");
    if (this.spec.repliesInTurn) {
      step.after = latestReplies.get(this.budget);
      latestReplies.set(this.budget, step);
    }
    this.scope.run.kernel.offer(step);
  }

  #step(point: "call" | "reply"): Step {
    const { io, real, overlaps, made } = this.spec;
    const step = new Step(this.task, point, this.#name, this.#nth, this, this.#subject);
    step.isForced = isAtomic(this.scope);
    step.canOverlap = overlaps !== undefined && (point === "call" ? !this.isAtomic : overlaps === "both");
    // A call that may yet turn out to be a builder must not have begun.
    step.canInline = step.canOverlap && overlaps === "both" && (point === "reply" || !made) && !this.#delayed;
    step.isArrival = point === "reply" && (io === true || real === true);
    if (!io) return step;
    step.isIo = true;
    if (point === "reply") [step.phase, step.askedIn] = ["poll", this.#askedIn];
    return step;
  }

  #strike({ point, amount = 1 }: Choice, fault: string): void {
    const { run } = this.scope;
    const delay = fault === "delay" ? this.budget.delayOf(amount, run.isVirtual) : undefined;
    this.budget.spend();
    run.recorder.fault(fault, this.task.name, this.spec.name, delay, this.event);

    if (delay !== undefined) {
      this.#delayed = true;
      run.kernel.offer(Object.assign(this.#step(point as "call" | "reply"), { delay }));
    } else if (fault === "reject" || fault === "lose-reply") this.#inject(fault);
    else if (fault === "drop") this.#close();
    else if (fault === "duplicate") {
      const scope = { ...this.scope, act: undefined, call: this.isAtomic ? { ...this.#asEnded } : this };
      this.#context
        .runInAsyncScope(() => new ScheduledCall(this.budget, scope, this.spec, undefined, undefined))
        .make();
      this.#takeEffect(undefined);
    } else this.#takeEffect({ fault, amount });
  }

  /** A duplicate is no part of the inside of an `atomic` call, but it too outlives its caller. */
  get #asEnded(): OpenCall {
    return { eventId: this.eventId, arrived: true, isAtomic: false, forsake: () => undefined };
  }

  #inject(fault: "reject" | "lose-reply"): void {
    const { name } = this.spec;
    const [outcome, code, message] =
      fault === "reject"
        ? (["refused", "ECONNREFUSED", `${name} was rejected`] as const)
        : (["unknown", "ECONNRESET", `the reply to ${name} was lost`] as const);
    const error =
      this.budget.options.error?.(fault, name) ??
      this.spec.error?.(fault) ??
      Object.assign(new Error(`${message} (an injected fault)`), { name: "InjectedFault", code });
    noteError(error, outcome, true);
    this.#reply(outcome, error);
  }

  #takeEffect(strike: Strike | undefined): void {
    const { run } = this.scope;
    const { spec } = this;
    this.event.effect = run.recorder.place();
    this.#isSent = true;
    const end = spec.real && run.isVirtual ? run.source(RealWork).begin(this.patience) : undefined;
    const fail = (error: unknown): void => {
      const outcome = classified(spec.classify, error) ?? (outcomeBehind(error) === "unknown" ? "unknown" : "error");
      noteError(error, outcome, strike !== undefined);
      this.#arrive(outcome, error, end);
    };
    this.#context.runInAsyncScope(() => {
      try {
        const result = spec.effect(strike, this.event);
        if (isThenable(result)) Promise.resolve(result).then((value) => this.#arrive("ok", value, end), fail);
        else this.#arrive("ok", result, end);
      } catch (error) {
        fail(error);
      }
    });
    if (spec.lane && this.#behind) this.#behind.#offerEffect();
  }

  #arrive(outcome: Outcome, value: unknown, end: (() => void) | undefined): void {
    this.arrived = true;
    this.#outcome = outcome;
    this.#value = value;
    end?.();
    if (!this.#ahead) this.#offerReply();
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
    const tell = outcome === "ok" ? this.resolve : this.reject;
    if (spec.io) scope.run.runIn(this.#context, () => tell?.(value));
    else tell?.(outcome === "ok" && spec.present ? spec.present(value) : value);
  }

  /** The run no longer waits for this call. */
  #close(): void {
    if (this.#open) this.scope.run.countUnfinished(this.task, -1, this.spec.isBrief);
    this.#open = false;
    const [ahead, behind] = [this.#ahead, this.#behind];
    if (!ahead && !behind) return;
    this.#ahead = this.#behind = undefined;
    if (ahead) ahead.#behind = behind;
    if (!behind) return;
    behind.#ahead = ahead;
    if (!ahead || ahead.#isSent) behind.#offerEffect();
    if (!ahead && behind.arrived) behind.#offerReply();
  }
}
