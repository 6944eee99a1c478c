/** Releases one step at a time, each once the last has run as far as it can, and moves the clock when none is left. */
import { type Choice, LIMITS } from "#evidence";
import { RealCalls } from "../io/real-calls.js";
import { SILENCE_MS } from "../io/silence.js";
import { Traffic } from "../io/traffic.js";
import { Rng } from "../rng.js";
import type { Script, Strategy } from "../strategies/strategy.js";
import { type Alarm, Clock } from "../time/clock.js";
import { real } from "../time/real.js";
import { awaitDeadlock } from "./deadlock.js";
import type { Execution } from "./execution.js";
import { Polling } from "./polling.js";
import { keyOf, type Step } from "./step.js";
import type { Task } from "./task.js";
import { afterEventLoop, afterPromises } from "./turns.js";

/** Turns of the event loop given to code that polls with `setImmediate`: before a step, and before the clock moves. */
const TURNS = { step: 100, clock: 10_000 };
/** The longest real silence that is asked for before a timeout fires. */
const LONGEST_SILENCE_MS = 5000;
const POINTS = { start: 0, call: 1, reply: 2, timer: 3, blocked: 4, unblocked: 5, random: 6 };

export class Scheduler {
  readonly schedule: Choice[] = [];
  readonly clock: Clock;
  readonly traffic: Traffic;
  readonly realCalls: RealCalls;
  /** Steps at which there was more than one way to go, the order of starts aside. */
  choices = 0;
  readonly #ready: Step[] = [];
  /** Steps of background tasks after the actors' end. They run only if `inspect` is stuck, as on their lock. */
  readonly #parked: Step[] = [];
  #readyStarts = 0;
  #hashHigh = 0;
  #hashLow = 1;
  #goal: (() => boolean) | undefined;
  #reached: (() => void) | undefined;
  #turnIsDue = false;
  #turns = 0;
  /** How many steps were ready when the present wait for real I/O began. */
  #readyAtWait = -1;
  /** Kept while a `delay` holds a step. */
  #polling: Polling | undefined;
  #stopWaiting: (() => void) | undefined;

  constructor(
    private readonly run: Execution,
    private readonly strategy: Strategy,
  ) {
    this.clock = new Clock(run.scenario.time === "virtual");
    this.realCalls = new RealCalls(this.clock.isVirtual ? this : undefined);
    this.traffic = new Traffic(() => this.wake(), this.realCalls);
  }

  get script(): Script | undefined {
    return this.strategy.script;
  }

  /** A 53-bit hash of the schedule. */
  get fingerprint(): number {
    return (this.#hashHigh >>> 11) * 2 ** 32 + (this.#hashLow >>> 0);
  }

  /** Runs steps until the goal holds with nothing under way, or until `halt`. */
  drive(goal: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      this.#goal = goal;
      this.#reached = resolve;
      this.wake();
    });
  }

  /** Ends the present `drive`. */
  halt(): void {
    this.#goal = undefined;
    this.#stopWaiting?.();
    this.#reached?.();
  }

  /** Looks again, once the code that is running now, and every promise that follows from it, has come to rest. */
  wake(): void {
    if (this.#turnIsDue || !this.#goal) return;
    this.#turnIsDue = true;
    this.#requestTurn();
  }

  add(step: Step): void {
    if (this.run.phase === "actors" && !step.task.dead && this.clock.isVirtual) return this.#makeReady(step);
    if (!this.#isWanted(step)) return;
    if (this.#isParked(step)) this.#parked.push(step);
    else if (this.clock.isVirtual) this.#makeReady(step);
    else this.#fireFreely(step);
  }

  addAfter(delay: number, step: Step): void {
    if (!this.clock.isVirtual) return void real.setTimeout(() => this.add(step), delay);
    const { at } = this.clock.set(delay, step);
    this.#polling ??= new Polling(at);
    this.#polling.until = Math.max(this.#polling.until, at);
  }

  remove(step: Step): void {
    if (step.slot < 0) return;
    const last = this.#ready.pop()!;
    if (last !== step) this.#ready[(last.slot = step.slot)] = last;
    step.slot = -1;
    if (step.choice.point === "start") this.#readyStarts--;
  }

  /** Takes back the ready steps that a crash, or the end of the actors, has made unwanted. */
  sweep(): void {
    for (const step of this.#ready.filter((each) => !this.#isWanted(each) || this.#isParked(each))) {
      this.remove(step);
      this.add(step);
    }
  }

  mark(choice: Choice): void {
    this.schedule.push(choice);
    this.script?.marked(choice);
  }

  excuse(milliseconds: number): void {
    this.run.excuse(milliseconds);
  }

  /** A task's `Math.random`. Only its seed is a choice, so drawing many numbers does not lengthen the schedule. */
  randomFor(task: Task): () => number {
    const choice: Choice = { actor: task.stepName, point: "random", name: "Math.random", nth: task.nth("Math.random") };
    choice.amount = this.strategy.random(choice);
    this.schedule.push(choice);
    this.#hash(task.id, choice.amount * 2 ** 32);
    const rng = Rng.of(Math.floor(choice.amount * 2 ** 32), choice.nth, task.name);
    return () => rng.float() + rng.float() / 2 ** 32 / 2 ** 21;
  }

  readonly #isWanted = ({ task, work, choice }: Step): boolean => {
    if (task.dead && (work.mortal || this.run.wasCutShort)) return false;
    return (
      this.run.phase === "actors" ||
      (this.run.phase !== "ended" && (task.role !== "background" || choice.point !== "timer"))
    );
  };

  #isParked({ task }: Step): boolean {
    return task.role === "background" && this.run.phase !== "actors";
  }

  #makeReady(step: Step): void {
    step.slot = this.#ready.push(step) - 1;
    if (step.choice.point === "start") this.#readyStarts++;
    this.strategy.added?.(step);
    if (!this.#turnIsDue) this.wake();
  }

  #requestTurn(): void {
    if (this.traffic.active || this.realCalls.active || !this.clock.isVirtual) afterEventLoop(this.#turn);
    else afterPromises(this.#turn);
  }

  readonly #turn = (): void => {
    this.#turnIsDue = false;
    this.#stopWaiting?.();
    if (!this.#goal) return;
    if ((this.traffic.active || this.realCalls.active) && !this.#isQuiet()) return;
    if (this.#goal()) return this.halt();
    if (this.#polling?.isAll(this.#ready)) this.#outlastPolling(this.#polling);
    if (this.#ready.length > 0 || this.#findWork()) this.#step();
  };

  #outlastPolling({ until }: Polling): void {
    const alarm = this.clock.next(this.#isWanted);
    if (!alarm || alarm.at > until) this.#polling = undefined;
    else for (const step of this.clock.advanceTo(alarm)) this.add(step);
  }

  /** Whether real I/O lets a step be released. If not, it has arranged to look again. */
  #isQuiet(): boolean {
    const { traffic, realCalls } = this;
    if (traffic.hasImmediates && this.#turns++ < TURNS.step) return this.#lookAgain(0);
    if (this.#readyAtWait < 0) this.#readyAtWait = this.#ready.length;
    const news = this.#ready.slice(this.#readyAtWait);
    const isServerCall = ({ choice, task }: Step): boolean => choice.point === "call" && task.role !== "actor";
    if (traffic.busy || (realCalls.active && !realCalls.settle(news.some(isServerCall)))) return this.#lookAgain(1);
    return news.length > 0 || !traffic.expectsAnswer || this.#lookAgain(1);
  }

  /** With no step ready: moves the clock, or waits. Says whether a step is ready now. */
  #findWork(): boolean {
    if (this.traffic.hasImmediates && this.#turns++ < TURNS.clock) return this.#lookAgain(0);
    const alarm = this.clock.next(this.#isWanted);
    // A reply that a script holds back must not lose to its own timeout.
    if (this.realCalls.active && this.realCalls.releaseArrived()) return this.#ready.length > 0 || this.#lookAgain(0);
    if (alarm) {
      if (!this.#mayAdvanceTo(alarm)) return this.#lookAgain(5);
      for (const step of this.clock.advanceTo(alarm)) this.add(step);
    } else if (this.#parked.length > 0 && this.run.phase !== "setup" && this.clock.isVirtual) {
      this.#makeReady(this.#parked.shift()!);
    } else if (this.realCalls.sendPostponed() || this.realCalls.isWaiting || this.traffic.isWaiting) {
      // An unref'd socket would let the process fall idle, which is no deadlock.
      return this.#lookAgain(5);
    } else {
      this.#waitWith(awaitDeadlock(this.run));
      return false;
    }
    return this.#ready.length > 0 || this.#lookAgain(0);
  }

  #mayAdvanceTo({ at, delay, step }: Alarm): boolean {
    const { traffic, realCalls } = this;
    if (!traffic.active && !realCalls.active) return true;
    const longest = Math.min(LONGEST_SILENCE_MS, this.run.scenario.timeout / 2);
    const asTimeout = Math.max(SILENCE_MS.least, Math.min(delay, longest));
    const jump = { task: step.task, length: at - this.clock.now, asTimeout, longest };
    return traffic.allows(jump) && realCalls.allows(jump);
  }

  #lookAgain(milliseconds: number): false {
    if (milliseconds === 0) this.wake();
    else {
      const timer = real.setTimeout(() => this.wake(), milliseconds);
      this.#waitWith(() => real.clearTimeout(timer));
    }
    return false;
  }

  #waitWith(cancel: () => void): void {
    this.#stopWaiting = () => {
      this.#stopWaiting = undefined;
      cancel();
    };
  }

  #step(): void {
    if (this.schedule.length >= LIMITS.steps && !this.run.wasCutShort) {
      return this.run.cutShort("step-limit", `the run was still going after ${LIMITS.steps} steps`);
    }
    const ready = this.#ready;
    const hadChoice = ready.length > 1 && ready.length > this.#readyStarts;
    const step = this.strategy.pick(ready);
    const { choice, task, work } = step;
    this.remove(step);
    const faults = work.faultsAt(step);
    const strike = faults.length > 0 ? this.strategy.strike(step, faults) : undefined;
    if (strike) {
      choice.fault = strike.fault!;
      choice.amount = strike.amount ?? 1;
      this.#hash(faults.indexOf(choice.fault), choice.fault === "delay" ? choice.amount * 2 ** 32 : 0);
    }
    if (hadChoice || faults.length > 0) this.choices++;
    this.schedule.push(choice);
    this.#polling?.note(step);
    this.#hash(task.id * 8 + POINTS[choice.point], step.serial);
    this.#turns = 0;
    this.#readyAtWait = -1;
    this.#turnIsDue = true;
    work.fire(step);
    this.#requestTurn();
  }

  /** With real time a step runs at once. Its fault depends on the seed and the step alone, so a replay repeats it. */
  #fireFreely(step: Step): void {
    const faults = step.work.faultsAt(step);
    if (faults.length > 0) {
      const { seed, index } = this.run.origin;
      const rng = Rng.of(seed, index, keyOf(step.choice));
      if (rng.below(8) === 0) {
        this.schedule.push(
          Object.assign(step.choice, { fault: faults[rng.below(faults.length)], amount: rng.float() }),
        );
      }
    }
    step.work.fire(step);
  }

  #hash(a: number, b: number): void {
    const high = Math.imul((this.#hashHigh + this.#hashLow) ^ a, 0x9e3779b1);
    const low = Math.imul(this.#hashLow ^ b, 0x85ebca6b) + (this.#hashHigh = high ^ (high >>> 15));
    this.#hashLow = low ^ (low >>> 13);
  }
}
