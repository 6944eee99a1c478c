/**
 * Controlled calls that wait on real I/O. One runs at a time, so their order is the schedule's. One that outlasts
 * its patience is taken to be blocked, say on another actor's lock, and the run goes on without it. Both that and
 * its return are marks in the schedule, which a replay waits for.
 */
import type { Choice } from "#evidence";
import { isSameStep } from "../strategies/steps.js";
import type { Script } from "../strategies/strategy.js";
import { Census } from "./census.js";
import { Lines } from "./lines.js";
import { type Jump, listeningTime } from "./silence.js";
import { type Pace, type RealCall, Watch } from "./watch.js";

interface Surroundings {
  readonly script: Script | undefined;
  mark(choice: Choice): void;
  wake(): void;
  /** Keeps a wait of ours from counting against the run's timeout. */
  excuse(milliseconds: number): void;
}

/** How long to wait for what a recorded run saw happen, or for a call that its server says is not blocked. */
const EXPECTED_WITHIN_MS = 4000;
/** Most calls are over by then, and their server need not be asked. */
const CENSUS_AFTER_MS = 1;

export class RealCalls {
  /** Whether there has been any call to think about. */
  active = false;
  readonly #lines = new Lines();
  #running: Watch[] = [];
  #blocked: Watch[] = [];
  /** Calls that a replay has marked as blocked, and has yet to send. */
  #postponed: RealCall[] = [];
  #latest: RealCall | undefined;
  #censuses: Map<object, Census> | undefined;
  /** How often real I/O has begun or ended, and when it last did. */
  #progress = 0;
  #progressAt = 0;
  #settledAt = 0;
  #jumpsInSilence = 0;

  constructor(private readonly scheduler: Surroundings | undefined) {}

  /** Whether a blocked call has yet to return. */
  get isWaiting(): boolean {
    return this.#blocked.some(({ call }) => !call.arrived);
  }

  /** Keeps a call's effect from beginning, if the script asks for that. To the run it is a slow request. */
  postpones(call: RealCall): boolean {
    if (!this.scheduler || !this.#isNext(call, "blocked")) return false;
    const mark = call.markFor("blocked");
    if (!this.scheduler.script!.postpones(mark)) return false;
    this.active = true;
    this.#postponed.push(call);
    this.scheduler.mark(mark);
    return true;
  }

  /** Begins the postponed calls that are due. Says whether there was one. */
  sendPostponed(isDue: (call: RealCall) => boolean = () => true): boolean {
    const due = this.#postponed.filter(isDue);
    this.#postponed = this.#postponed.filter((call) => !due.includes(call));
    for (const call of due) {
      this.#blocked.push(new Watch(call, this.#pace));
      this.#noteProgress();
      call.send();
      this.#lines.dormant.delete(call);
    }
    return due.length > 0;
  }

  /** Notes that a call's effect is about to begin. */
  begin(call: RealCall): void {
    if (!this.scheduler) return;
    this.#lines.dormant.add((this.#latest = call));
    // It may have had to open a connection then that is open now.
    if (this.#isNext(call, "blocked")) this.watch(call);
  }

  /** Notes that a call has begun real I/O. */
  watch(call: RealCall): void {
    if (!this.scheduler || call.arrived) return;
    const watch = this.#find(call) ?? this.#start(call);
    watch.isSure = true;
    watch.isStirring = this.#blocked.includes(watch);
    watch.isAnswered = false;
    this.#noteProgress();
  }

  /** Notes a write to a connection, made by `call` if that is known. Says whether it is a controlled call's. */
  asked(line: object, call: RealCall | undefined): boolean {
    const user = call ?? this.#lines.userOf(line);
    if (!this.scheduler || !user) return false;
    const others = [...this.#lines.dormant, ...this.#running.map((watch) => watch.call)];
    if (call || this.#isPending(user)) this.watch(user);
    else if (others.some(({ control }) => control === user.control)) this.#noteProgress();
    else return false;
    this.#lines.asked(line, call);
    this.scheduler.wake();
    return true;
  }

  answered(line: object): void {
    if (!this.#lines.answered(line)) return;
    const watch = this.#find(this.#lines.userOf(line)!);
    if (watch) watch.isAnswered = !this.#lines.awaitsAnswer(watch.call);
    this.#noteProgress();
  }

  /** The call now waits for the scheduler, not for the world. */
  forget(call: RealCall): void {
    this.#lines.dormant.delete(call);
    if (!this.active || call.arrived) return;
    this.#running = this.#running.filter((watch) => watch.call !== call);
    this.#blocked = this.#blocked.filter((watch) => watch.call !== call);
  }

  /** Takes charge of the reply of a call that has just ended, if it is a real one. */
  holds(call: RealCall): boolean {
    this.#lines.dormant.delete(call);
    const watch = this.active ? this.#find(call) : undefined;
    if (!watch) return false;
    if (this.#running.includes(watch)) watch.habit.took(listeningTime() - watch.since);
    this.#noteProgress();
    this.scheduler!.wake();
    return true;
  }

  /**
   * Delivers the replies that are due, and says whether the scheduler may go on. `overtaken` says that a server in this
   * process has made a controlled call meanwhile, which the running call is likely to be waiting for.
   */
  settle(overtaken: boolean): boolean {
    for (let watch = this.#nextRunning(); watch; watch = this.#nextRunning()) {
      if (!this.#conclude(watch, overtaken)) return false;
    }
    if (!overtaken && !this.#blocked.every((watch) => watch.call.arrived || this.#isStuck(watch, watch.grace)))
      return false;
    for (const watch of this.#blocked) watch.isStirring = false;
    if (!this.#followScript()) return false;
    if (!this.scheduler!.script?.next) this.releaseArrived();
    this.#settledAt = listeningTime();
    return true;
  }

  /** Delivers every blocked call that has returned, whatever the script says. Says whether there was one. */
  releaseArrived(): boolean {
    const arrived = this.#blocked.filter(({ call }) => call.arrived);
    for (const watch of arrived) this.#unblock(watch);
    return arrived.length > 0;
  }

  /** Whether the silence is long enough for the clock to jump. If so, it is taken to do that. */
  allows(jump: Jump): boolean {
    const queued = this.#lines.queued;
    if (this.#blocked.length === 0 && queued.length === 0) return true;
    const isTimeout = [...queued, ...this.#blocked.map(({ call }) => call)].some(({ task }) => task === jump.task);
    const needed = Math.max(
      isTimeout ? jump.asTimeout : 0,
      ...this.#blocked.map((watch) => watch.silenceBefore(jump, isTimeout)),
      // An interval must not race through its ticks while a server takes a second to break a deadlock.
      this.#blocked.length > 0 ? this.#jumpsInSilence : 0,
    );
    if (this.#silence < needed) return false;
    if (this.#jumpsInSilence++ === 0 || isTimeout) this.scheduler!.excuse(needed);
    return true;
  }

  get #silence(): number {
    return listeningTime() - this.#progressAt;
  }

  readonly #pace = (): Pace => (this.scheduler!.script?.next ? "thorough" : "hasty");

  readonly #isPending = (call: RealCall): boolean => !call.arrived && this.#find(call) !== undefined;

  #isNext(call: RealCall, point: "blocked" | "unblocked" | "reply"): boolean {
    const next = this.scheduler!.script?.next;
    return next?.point === point && isSameStep(next, call.markFor(point));
  }

  #noteProgress(): void {
    this.active = true;
    this.#progress++;
    this.#progressAt = listeningTime();
    this.#jumpsInSilence = 0;
  }

  #find(call: RealCall): Watch | undefined {
    return this.#running.find((watch) => watch.call === call) ?? this.#blocked.find((watch) => watch.call === call);
  }

  #start(call: RealCall): Watch {
    const watch = new Watch(call, this.#pace);
    this.#lines.dormant.delete(call);
    this.#running.push(watch);
    return watch;
  }

  /** A dormant call is watched when it is new, and when a request is written that may be its own. */
  #nextRunning(): Watch | undefined {
    const lines = this.#lines;
    const latest = this.#latest;
    this.#latest = undefined;
    if (latest && lines.dormant.has(latest) && lines.isReal(latest)) this.#start(latest);
    const unsure = this.#running.find(({ isSure, call }) => !isSure && !call.arrived);
    const claimant = lines.claim(this.#isPending, unsure?.call);
    if (claimant && claimant !== unsure?.call) this.#start(claimant);
    return this.#running[0];
  }

  /** Takes a call off the running list once it has returned, is blocked, or turns out to be in its client's queue. */
  #conclude(watch: Watch, overtaken: boolean): boolean {
    const { call } = watch;
    const wasBlocked = this.#isNext(call, "blocked");
    const isSent = watch.isSure || wasBlocked || this.#lines.awaitsAnswer(call);
    if (!call.arrived) {
      const isExpected = this.#pace() === "thorough" && !wasBlocked;
      if (!isSent) {
        if (listeningTime() - Math.max(watch.since, this.#progressAt) < watch.queueTime) return false;
      } else if (isExpected || !overtaken) {
        if (!this.#isStuck(watch, Math.max(watch.patience, isExpected ? EXPECTED_WITHIN_MS : 0))) return false;
        watch.habit.hasBlocked = true;
        this.scheduler!.excuse(this.#silence);
      }
    }
    this.#running.shift();
    if (call.arrived && !wasBlocked) call.deliver();
    else if (!isSent) this.#lines.dormant.add(call);
    else {
      this.#blocked.push(watch);
      this.scheduler!.mark(call.markFor("blocked"));
    }
    return true;
  }

  /** By its server's word if there is one to ask, and else by a silence of this length. */
  #isStuck(watch: Watch, silence: number): boolean {
    const { waiters } = watch.call;
    if (!waiters) return this.#silence >= silence;
    const censuses = (this.#censuses ??= new Map<object, Census>());
    if (!censuses.has(waiters)) censuses.set(waiters, new Census(waiters, () => this.scheduler!.wake()));
    const census = censuses.get(waiters)!;
    // A call that was found stuck without the server's word waits for something that the server does not count.
    const isCounted = (each: Watch): boolean => each.isConfirmed || this.#running.includes(each);
    if (census.hasFailed || !isCounted(watch)) return this.#silence >= silence;
    const calls = [...this.#running, ...this.#blocked].filter(
      (each) => isCounted(each) && each.call.waiters === waiters && !each.call.arrived,
    );
    if (this.#silence >= CENSUS_AFTER_MS && census.confirms(calls.length, this.#progress))
      return (watch.isConfirmed = true);
    if (this.#silence < Math.max(silence, EXPECTED_WITHIN_MS)) return false;
    watch.isConfirmed = false;
    return true;
  }

  #followScript(): boolean {
    const { script } = this.scheduler!;
    if (!script) return true;
    const isInTime = listeningTime() - Math.max(this.#progressAt, this.#settledAt) < EXPECTED_WITHIN_MS;
    while (script.next?.point === "unblocked") {
      if (this.sendPostponed((call) => this.#isNext(call, "unblocked"))) return false;
      const watch = this.#blocked.find(({ call }) => this.#isNext(call, "unblocked"));
      const rivals = this.#blocked.filter((each) => each !== watch).map(({ call }) => call);
      const winner = watch && rivals.find(({ arrived }) => arrived);
      const isOvertaken = winner && !watch.call.arrived && this.#isStuck(watch, watch.grace) && watch.isConfirmed;
      if (watch?.call.arrived) this.#unblock(watch);
      else if (watch && isInTime && !isOvertaken) return false;
      else if (!winner) script.leave("it did not return");
      else {
        const marks = rivals.map((call) => call.markFor("blocked"));
        script.leave(`${winner.task.name}'s call was served first`, marks);
      }
    }
    if (!script.next && this.sendPostponed()) return false;
    // A queued call can be served with no write that we see, as when its pool opens a new connection.
    return !isInTime || !this.#lines.queued.some((call) => this.#isNext(call, "reply"));
  }

  #unblock(watch: Watch): void {
    this.#blocked = this.#blocked.filter((each) => each !== watch);
    this.scheduler!.mark(watch.call.markFor("unblocked"));
    watch.call.deliver();
  }
}
