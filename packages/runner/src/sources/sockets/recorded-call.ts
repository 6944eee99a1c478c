/** The record and the steps of one request and its reply, or of one push. */
import type { Access, Call, Choice } from "#evidence";
import { NO_FAULTS, Step, type Work } from "../../kernel/step.js";
import type { Result, WireCall } from "../../protocols/index.js";
import type { FaultBudget } from "../faults.js";
import { isDead, type Scope } from "../scope.js";
import { Postponed } from "./postponed.js";

/** What a step may do to its connection. */
export interface Holder {
  /** Lets go of what has been released. */
  flush(): void;
  /** Breaks it, for an injected fault. */
  break(fault: string): void;
}

/** Whether sending it with another may show a race inside the server. A Redis command is atomic, and a `GET` may write. */
const mayRaceInside = ({ name, access }: WireCall): boolean =>
  name === "http.request" || (/^(?:postgres|mysql|mongodb)\./.test(name) && access.some(({ writes }) => writes));

export class RecordedCall {
  readonly event: Call;
  readonly name: string;
  readonly nth: number;
  readonly budget: FaultBudget;
  readonly askedIn: number;
  /** The choice that let it go. */
  choice: Choice | undefined;
  /** It has been seen to wait for a lock. */
  wasBlocked = false;
  #isOpen = true;
  #isAwaited = false;

  constructor(
    readonly scope: Scope,
    readonly call: WireCall,
    readonly holder: Holder,
    source: string | undefined,
  ) {
    const { run, task, act } = scope;
    const { recorder } = run;
    const kind = call.name.slice(0, call.name.indexOf("."));
    this.budget = run.faultsOn(kind === "tcp" ? "socket" : kind);
    this.name = recorder.masked(`${call.name} ${call.subject}`.trim());
    this.nth = task.nth(this.name);
    this.askedIn = run.kernel.stamp;
    this.event = recorder.begin("call", call.name, task.name, decoded(call.input)) as Call;
    recorder.markIo(this.event, scope.call?.eventId);
    if (source) this.event.source = source;
    if (recorder.locates) recorder.locate(this.event, scope.source, call.access);
    this.budget.reached = run.didIo = true;
    act?.count(1);
  }

  /** The run does not end while the server works on a request that `isAwaited`. */
  sent(isAwaited: boolean): void {
    const { run, task } = this.scope;
    this.event.effect ??= run.recorder.place();
    this.#isAwaited = isAwaited;
    if (isAwaited) run.countUnfinished(task, 1);
  }

  arrived(hasSucceeded = false): void {
    const { choice, scope } = this;
    if (choice && hasSucceeded && this.wasBlocked) choice.woke = scope.run.kernel.schedule.choices.length;
    if (this.#isAwaited) this.scope.run.countUnfinished(this.scope.task, -1);
    this.#isAwaited = false;
  }

  /** The caller learns the outcome. */
  end(read: () => Result): void {
    const { scope } = this;
    this.arrived();
    if (!this.#isOpen || isDead(scope)) return;
    this.#isOpen = false;
    const result = decoded(read) ?? { outcome: "unknown", error: { message: "the reply could not be read" } };
    // With an unknown outcome it stays open, for the action around it.
    if (result.outcome !== "unknown") scope.act?.count(-1);
    if (result.outcome !== "refused") scope.act?.markEffect();
    scope.run.recorder.end(this.event, result.outcome, result.outcome === "ok" ? result.output : result.error);
  }
}

/** Whether the code is a crashed task's, or a background task's after the actors. It must not change what `inspect` sees. */
export const isLate = (scope: Scope): boolean =>
  scope.run.phase === "inspect" && (scope.task.role === "background" || isDead(scope));

/** A message can be framed rightly and still hold nonsense. */
export function decoded<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Holds one message until the kernel releases it. Bytes that were written are on their way, so no crash cancels it. */
export class WireStep implements Work {
  readonly mortal = false;
  readonly access: readonly Access[];
  readonly eventId: number;
  isReleased = false;
  /** Its task has crashed or is no longer waited for. It stays until a message behind it must pass, or the run ends. */
  isParked = false;
  #step: Step | undefined;
  /** The step that releases it in one chunk with the replies behind it, as a socket may. */
  #together: Step | undefined;
  #wasDelayed = false;
  #isCounted = true;

  constructor(
    private readonly recorded: RecordedCall,
    readonly point: "call" | "commit" | "reply",
    private readonly mayFail = point !== "commit",
  ) {
    this.access = recorded.call.access;
    this.eventId = recorded.event.id;
    recorded.scope.run.countUnfinished(recorded.scope.task, 1, true);
  }

  /** It is the first of its queue. */
  offer(queue: readonly { step?: WireStep | undefined }[]): void {
    const { scope } = this.recorded;
    if (this.isReleased || this.isParked) return;
    if ((this.point === "reply" && isDead(scope)) || isLate(scope)) return this.dropped();
    if (!this.#step) {
      const name = this.point === "commit" ? `${this.recorded.name}, its commit` : this.recorded.name;
      this.#step = this.#stepOf(name, this);
      scope.run.kernel.offer(this.#step);
    }
    const second = queue[1]?.step;
    if (this.point !== "reply" || this.#together || this.#wasDelayed || this.isParked || !second || second.isParked)
      return;
    const fire = (): void => {
      for (const { step } of queue) if (step && !isDead(step.recorded.scope)) step.release();
      this.recorded.holder.flush();
    };
    this.#together = this.#stepOf(`${this.recorded.name}, and those behind it`, {
      mortal: false,
      eventId: this.eventId,
      fire,
    });
    scope.run.kernel.offer(this.#together);
  }

  faultsAt(): readonly string[] {
    const { allowed } = this.recorded.budget;
    if (allowed.length === 0 || !this.mayFail) return NO_FAULTS;
    return allowed.filter((fault) =>
      fault === "delay" ? !this.#wasDelayed : (fault === "lose-reply") === (this.point === "reply"),
    );
  }

  fire({ choice }: Step): void {
    const { fault, amount = 1 } = choice;
    const { scope, budget, holder, call, event, name } = this.recorded;
    if (fault === undefined) {
      if (this.point === "reply" && isDead(scope)) return this.dropped();
      return this.point === "call" ? this.#send(choice) : this.#letGo();
    }
    const delay = fault === "delay" ? budget.delayOf(amount, true) : undefined;
    budget.spend();
    scope.run.recorder.fault(fault, scope.task.name, call.name, delay, event);
    if (delay === undefined) return holder.break(fault);
    this.#wasDelayed = true;
    this.#withdraw();
    scope.run.kernel.offer((this.#step = Object.assign(this.#stepOf(name, this), { delay })));
  }

  dropped(): void {
    if (this.isReleased || this.isParked) return;
    this.isParked = true;
    this.#withdraw();
    this.#uncount();
    this.recorded.holder.flush();
  }

  /** A message of another task is behind it. */
  giveWay(): void {
    const { run, task } = this.recorded.scope;
    if (this.point === "reply" && run.phase === "actors" && isDead(this.recorded.scope)) {
      const message = `${task.name} crashed while it waited for ${this.recorded.call.name} on a connection that others use, so its code went on: give it a connection of its own, or put the client under world.control`;
      run.recorder.incident("uncontrolled", task.name, message, { concerns: [this.eventId] });
    }
    this.release();
  }

  release(): void {
    this.isReleased = true;
    this.isParked = false;
    this.#withdraw();
    this.#uncount();
  }

  #send(choice: Choice): void {
    const { recorded } = this;
    const { run } = recorded.scope;
    recorded.choice = choice;
    if (!run.kernel.script || !run.source(Postponed).takes(choice, () => this.#letGo())) return this.#letGo();
    // To the run it is a request that waits.
    recorded.wasBlocked = true;
    recorded.sent(false);
  }

  #letGo(): void {
    this.release();
    this.recorded.holder.flush();
  }

  #uncount(): void {
    const { run, task } = this.recorded.scope;
    if (this.#isCounted) run.countUnfinished(task, -1, true);
    this.#isCounted = false;
  }

  #withdraw(): void {
    for (const step of [this.#step, this.#together]) if (step) this.recorded.scope.run.kernel.withdraw(step);
  }

  #stepOf(name: string, work: Work): Step {
    const { scope, call, nth, askedIn } = this.recorded;
    const step = new Step(
      scope.task,
      this.point === "reply" ? "reply" : "call",
      name,
      nth,
      work,
      call.access[0]?.resource,
    );
    step.isIo = true;
    if (this.point === "reply") Object.assign(step, { phase: "poll", askedIn, isArrival: true });
    else step.canOverlap = this.point === "call" && mayRaceInside(call);
    return step;
  }
}
