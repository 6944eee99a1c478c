/**
 * Releases one step at a time, each once the last has run as far as it can, and moves the clock when none is left. It
 * knows nothing of where steps come from.
 */
import { type Choice, LIMITS } from "#evidence";
import { Rng } from "../rng.js";
import { Clock } from "./clock.js";
import { Polling, REPEATS } from "./polling.js";
import { ReadyQueue } from "./ready-queue.js";
import { Schedule } from "./schedule.js";
import { busier, type Status, type StepSource } from "./source.js";
import { isSameStep, keyOf, NO_FAULTS, type Step } from "./step.js";
import type { Script, Strategy } from "./strategy.js";
import type { Platform, RunRules } from "./surroundings.js";
import type { Task } from "./task.js";

/** Immediates that may run once a goal holds, and forced steps that may keep others waiting. More is an endless loop. */
const LINGERING_STEPS = 200;
/** Timers that keep no process alive may fire alone for this long before waiting tasks count as stuck. */
export const IDLE_MS = 60_000;
/** A source says when it has changed. Looking this often as well shows when its patience has run out. */
const LOOK_MS = 2;
/** How long a replay waits for what the recorded run saw come, before it takes the code to have changed. */
const EXPECTED_WITHIN_MS = 5000;

export class Kernel {
  readonly clock = new Clock();
  readonly schedule = new Schedule();
  /** Steps at which there was more than one way to go, the order of starts aside. */
  choices = 0;
  /** The sources' status at the last look. */
  status: Status = "quiet";
  /** While a callback of real I/O runs, a number that rises with each; else 0. */
  stamp = 0;
  /** When a step that shows life was last taken. */
  lastMove = 0;
  /** While this says true, the clock moves before any choice is made. */
  isUrgent: (() => boolean) | undefined;
  readonly #sources: StepSource[] = [];
  readonly #ready: ReadyQueue;
  readonly #realStart: number;
  #parked: Step[] = [];
  #goal: (() => boolean) | undefined;
  #reached: (() => void) | undefined;
  #turnIsDue = false;
  #cancelWait: (() => void) | undefined;
  #taken = 0;
  #takenAtLastTime = 0;
  #lingered = 0;
  #forcedInRow = 0;
  #progress = 0;
  /** When the present wait for the world began. */
  #waitingSince: number | undefined;
  #polling: Polling | undefined;
  /** The short timer that is ready ahead of its time. */
  #early: Step | undefined;

  constructor(
    private readonly rules: RunRules,
    private readonly strategy: Strategy,
    private readonly platform: Platform,
  ) {
    this.#ready = new ReadyQueue(strategy);
    this.#realStart = rules.isVirtual ? 0 : platform.now();
  }

  /** Milliseconds since the run began. */
  get now(): number {
    return this.rules.isVirtual ? this.clock.now : this.platform.now() - this.#realStart;
  }

  get script(): Script | undefined {
    return this.strategy.script;
  }

  get hasTimers(): boolean {
    return this.clock.pending.size > 0 || this.hasReadyTimer;
  }

  get hasReadyTimer(): boolean {
    return this.#ready.steps.length > 0 && this.#ready.steps.some(({ phase }) => phase === "timers");
  }

  /** The timers that have yet to fire, due or not. */
  timers(): Step[] {
    return [...this.#ready.all(), ...this.clock.pending.keys()].filter(({ phase }) => phase === "timers");
  }

  watch(source: StepSource): void {
    if (source.status) this.#sources.push(source);
  }

  /** Whether a step other than those of this task could go now. */
  hasRivalOf(task: Task): boolean {
    return this.#ready.steps.some((step) => step.task !== task);
  }

  /** Runs steps until the goal holds with nothing under way, or until `halt`. */
  drive(goal: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      this.#goal = goal;
      this.#reached = resolve;
      this.#lingered = 0;
      this.changed();
    });
  }

  /** Ends the present `drive`. */
  halt(): void {
    this.#goal = undefined;
    this.#stopWaiting();
    this.#reached?.();
  }

  /** Looks again, once the code that is running now, and every promise that follows from it, has come to rest. */
  changed(): void {
    if (this.#turnIsDue || !this.#goal) return;
    this.#turnIsDue = true;
    this.#requestTurn();
  }

  offer(step: Step): void {
    if (!this.rules.isVirtual) return this.#offerLive(step);
    if (step.delay === undefined) return this.#admit(step);
    if (this.rules.fateOf(step) === "drop") return this.#drop(step);
    this.clock.set(step);
    // An actor that real I/O has woken may set one while the kernel waits.
    if (!this.#turnIsDue) this.changed();
  }

  /** Takes back a step that has not been released. */
  withdraw(step: Step): void {
    if (step.isOver) return;
    if (this.clock.pending.has(step)) this.clock.cancel(step);
    else this.#ready.remove(step);
    this.#finish(step);
  }

  /** Asks again for the fate of every step, as after a crash or at the end of the actors. */
  sweep(): void {
    const { rules } = this;
    for (const step of this.clock.pending.keys()) {
      if (rules.fateOf(step) !== "drop") continue;
      this.clock.cancel(step);
      this.#drop(step);
    }
    const changed = this.#ready.all().filter((step) => ["drop", "park"].includes(rules.fateOf(step)));
    for (const step of changed) this.#ready.remove(step);
    for (const step of [...this.#parked.splice(0), ...changed]) this.#admit(step);
  }

  /** A task's `Math.random`. Only its seed is a choice, so drawing many numbers does not lengthen the schedule. */
  randomFor(task: Task): () => number {
    const choice: Choice = { actor: task.stepName, point: "random", name: "Math.random", nth: task.nth("Math.random") };
    choice.amount = this.strategy.random(choice);
    this.schedule.addRandom(task.id, choice);
    const rng = Rng.of(Math.floor(choice.amount * 2 ** 32), choice.nth, task.name);
    return () => rng.float() + rng.float() / 2 ** 32 / 2 ** 21;
  }

  #admit(step: Step): void {
    if (step.isOver) return;
    const { after } = step;
    if (after !== undefined && !after.isOver) return void (after.followers ??= []).push(step);
    step.after = undefined;
    const fate = this.rules.fateOf(step);
    if (fate === "drop") return this.#drop(step);
    if (fate === "park") {
      // Others of its delay must not wait behind it.
      if (step.phase === "timers") this.#passOn(step);
      return void this.#parked.push(step);
    }
    if (fate === "force") step.isForced = true;
    else if (step.canInline && this.strategy.inlines?.(step)) return this.#inline(step);
    this.#ready.add(step);
    if (!this.#turnIsDue) this.changed();
  }

  #drop(step: Step): void {
    this.#finish(step);
    step.work.dropped?.();
  }

  #finish(step: Step): void {
    step.isOver = true;
    if (step.followers) this.#passOn(step);
  }

  #passOn(step: Step): void {
    for (const follower of step.followers?.splice(0) ?? []) {
      follower.after = step.after;
      this.#admit(follower);
    }
  }

  #requestTurn(): void {
    this.platform.nextTurn(this.#turn, this.#sources.length > 0 || !this.rules.isVirtual);
  }

  readonly #turn = (): void => {
    this.#turnIsDue = false;
    this.#stopWaiting();
    if (!this.#goal) return;
    const ready = this.#ready;
    if (this.#sources.length > 0) {
      this.status = this.#sources.reduce<Status>((most, source) => busier(most, source.status!()), "quiet");
      if (this.status === "working") return this.#lookAgain();
      if (this.stamp > 0) ready.polled(this.stamp);
      this.stamp = 0;
    }
    if (this.#goal() && !(ready.isLingering && this.#lingered++ < LINGERING_STEPS)) return this.halt();
    if (this.clock.pending.size > 0) this.#keepTime();
    if (ready.forced.length > 0 && (this.#forcedInRow++ < LINGERING_STEPS || ready.steps.length === 0))
      return this.#turnWith(ready.forced.shift()!);
    this.#forcedInRow = 0;
    if (this.#sources.length > 0 && this.#awaitsScript()) return;
    if (ready.steps.length > 0) return this.#choose();
    this.#findWork();
  };

  /** Makes ready the timers that may fire though other steps are ready too. */
  #keepTime(): void {
    const { clock } = this;
    const ready = this.#ready;
    const next = clock.next!;
    const isBusy = ready.steps.length > 0 || ready.forced.length > 0;
    if (next.at <= clock.now || (ready.forced.length === 0 && this.isUrgent?.())) return this.#advanceTo(next);
    if (
      isBusy &&
      this.#polling?.outlasts(ready.forced.length > 0 ? ready.all() : ready.steps, next, next.at - clock.now)
    )
      return this.#advanceTo(next);
    if ((ready.io > 0 || this.status === "waiting") && (this.#early?.isOver ?? true) && !next.isForced) {
      this.#early = clock.takeShort();
      if (this.#early) this.#admit(this.#early);
    }
  }

  #advanceTo({ at }: Step): void {
    this.#waitingSince = undefined;
    for (const step of this.clock.advanceTo(at)) this.#admit(step);
  }

  /** A replay does not depend on how fast the world is today. Says whether this turn is over. */
  #awaitsScript(): boolean {
    const awaited = this.script?.awaited;
    if (!awaited) return false;
    const { clock } = this;
    const { steps } = this.#ready;
    const { next } = clock;
    if (next && [...clock.pending.keys()].some(({ at, choice }) => at === next.at && isSameStep(choice, awaited))) {
      if (!steps.every(({ isArrival }) => isArrival)) return false;
      this.#advanceTo(next);
      this.changed();
      return true;
    }
    if (this.status === "quiet" || (next?.isForced && steps.length === 0) || this.#waited() >= EXPECTED_WITHIN_MS)
      return false;
    this.#lookAgain();
    return true;
  }

  /** With no step ready: moves the clock, or waits. */
  #findWork(): void {
    const next = this.clock.pending.size > 0 ? this.clock.next : undefined;
    if (next && !this.#isIdling()) {
      if (this.status === "waiting" && this.#waited() < next.at - this.clock.now) return this.#lookAgain();
      this.#advanceTo(next);
      return this.changed();
    }
    const parked = this.#parked.shift();
    if (parked) {
      if (!parked.isOver) this.#ready.add(parked);
      return this.changed();
    }
    if (this.status === "quiet") this.#cancelWait = this.rules.stalled();
    else this.#lookAgain();
  }

  /** Whether timers that keep no process alive have fired alone for long, and each has had a turn. */
  #isIdling(): boolean {
    const { clock } = this;
    if (this.rules.progress !== this.#progress || this.status === "waiting") this.lastMove = clock.now;
    this.#progress = this.rules.progress;
    if (clock.now - this.lastMove < IDLE_MS) return false;
    return [...clock.pending.keys()].every((step) => !showsLife(step) && step.at - step.delay! > this.lastMove);
  }

  #waited(): number {
    const now = this.platform.listened();
    return now - (this.#waitingSince ??= now);
  }

  #lookAgain(): void {
    this.#cancelWait = this.platform.setTimer(() => this.changed(), LOOK_MS);
  }

  #stopWaiting(): void {
    const cancel = this.#cancelWait;
    this.#cancelWait = undefined;
    cancel?.();
  }

  #choose(): void {
    const ready = this.#ready;
    const hadChoice = ready.steps.length > 1 && ready.steps.length > ready.starts;
    const step = this.strategy.pick(ready.steps);
    ready.take(step);
    if (this.#record(step) || hadChoice) this.choices++;
    this.#turnWith(step);
  }

  #turnWith(step: Step): void {
    if (this.schedule.choices.length > LIMITS.steps || this.#taken > 4 * LIMITS.steps) {
      this.#taken = 0;
      this.rules.overran(LIMITS.steps);
      if (!this.#goal) return;
    }
    this.#turnIsDue = true;
    this.#waitingSince = undefined;
    this.clock.reads = 0;
    if (step.phase === "poll") this.stamp = this.#taken + 1;
    this.#releaseWithOverlaps(step);
    this.#requestTurn();
  }

  /** Puts a step that was just taken in the schedule. Says whether a fault could have struck it. */
  #record(step: Step): boolean {
    const { choice, work } = step;
    const faults = work.faultsAt?.(step) ?? NO_FAULTS;
    const strike = faults.length > 0 ? this.strategy.strike(step, faults) : undefined;
    if (strike) {
      choice.fault = strike.fault!;
      choice.amount = strike.amount ?? 1;
    }
    if (this.rules.locates && work.eventId !== undefined) choice.event = work.eventId;
    this.schedule.add(step, faults);
    return faults.length > 0;
  }

  #release(step: Step): void {
    const { clock } = this;
    if (step.at > clock.now) clock.now = step.at;
    if (showsLife(step)) this.lastMove = clock.now;
    if (clock.pending.size === 0) this.#takenAtLastTime = this.#taken;
    if (++this.#taken - this.#takenAtLastTime > REPEATS) (this.#polling ??= new Polling()).note(step);
    this.#finish(step);
    step.work.fire(step);
  }

  #releaseWithOverlaps(first: Step): void {
    for (let last = first; ;) {
      this.#release(last);
      const mayOverlap = last.canOverlap && !last.isForced && this.schedule.choices.length <= LIMITS.steps;
      const overlap = mayOverlap ? this.strategy.overlap?.(last, this.#ready.steps) : undefined;
      if (!overlap) return;
      const { step, gap } = overlap;
      this.#ready.take(step);
      step.choice.overlap = gap;
      if (this.#record(step) || step.choice.point !== "start") this.choices++;
      if (gap > 0) return this.platform.afterMicrotasks(gap, () => this.#releaseLate(step));
      last = step;
    }
  }

  /** Its task may have crashed in the microtasks since it was taken. */
  #releaseLate(step: Step): void {
    if (step.isOver) return;
    if (this.rules.fateOf(step) === "drop") this.#drop(step);
    else this.#releaseWithOverlaps(step);
  }

  #inline(step: Step): void {
    step.choice.inline = true;
    if (this.#record(step) || this.#ready.steps.length > 0) this.choices++;
    this.#release(step);
  }

  /** With real time a step runs at once. Its fault depends on the seed and the step alone, so a replay repeats it. */
  #offerLive(step: Step): void {
    const { delay } = step;
    step.delay = undefined;
    if (delay !== undefined) return void this.platform.setTimer(() => this.#offerLive(step), delay);
    step.isOver = true;
    if (this.rules.fateOf(step) !== "run") return;
    const faults = step.work.faultsAt?.(step) ?? NO_FAULTS;
    if (faults.length > 0) {
      const { seed, index } = this.rules.origin;
      const rng = Rng.of(seed, index, keyOf(step.choice));
      if (rng.below(8) === 0)
        this.schedule.choices.push(Object.assign(step.choice, { fault: rng.among(faults), amount: rng.float() }));
    }
    step.work.fire(step);
  }
}

const showsLife = ({ work }: Step): boolean => work.hasRef?.() ?? true;
