import type { Choice } from "#evidence";
import { describeChoice, isSameStep, isStep, keyOf, type Step } from "../kernel/step.js";
import { Ranked } from "./ranked.js";
import type { FaultChoice, Overlap, Script, Strategy } from "../kernel/strategy.js";

const NAMED_STEPS = 3;

/** A client that `setup` uses may set a timer on its first use alone. That may be in another run than it was. */
const isSetUpTimer = ({ actor, point }: Choice): boolean => actor === "world" && point === "timer";

/** Replays a schedule exactly. Where it no longer fits, that is noted and another strategy takes over. */
export class Scripted implements Strategy, Script {
  /** Where the run left the script: the position in the schedule, from 1, and why. */
  divergence: { step: number; message: string } | undefined;
  postponed: Script["postponed"] = new Map();
  readonly #ready = new Map<string, Step>();
  readonly #seeds = new Map<string, number | undefined>();
  #position = -1;
  #taken: Choice | undefined;

  constructor(
    readonly followed: readonly Choice[],
    private readonly afterwards: Strategy = new Ranked(followed),
  ) {
    for (const choice of followed) if (choice.point === "random") this.#seeds.set(keyOf(choice), choice.amount);
    this.#advance();
  }

  get script(): Script {
    return this;
  }

  get next(): Choice | undefined {
    return this.divergence ? undefined : this.followed[this.#position];
  }

  added(step: Step): void {
    if (!this.divergence) this.#ready.set(keyOf(step.choice), step);
    this.afterwards.added?.(step);
  }

  get awaited(): Choice | undefined {
    return this.#due ? undefined : this.next;
  }

  /** The step of the next choice, if it is ready. */
  get #due(): Step | undefined {
    const { next } = this;
    const step = next && this.#ready.get(keyOf(next));
    return step && step.slot >= 0 ? step : undefined;
  }

  inlines(step: Step): boolean {
    const { next } = this;
    if (!next) return ((this.#taken = undefined), !!this.divergence && (this.afterwards.inlines?.(step) ?? false));
    return next.inline === true && isSameStep(next, step.choice) && !!this.#take(step);
  }

  overlap(last: Step, ready: readonly Step[]): Overlap | undefined {
    const { next } = this;
    if (!next) return ((this.#taken = undefined), this.divergence && this.afterwards.overlap?.(last, ready));
    const step = next.overlap === undefined ? undefined : this.#due;
    return step?.canOverlap ? { step: this.#take(step), gap: next.overlap! } : undefined;
  }

  #take(step: Step): Step {
    this.#ready.delete(keyOf(step.choice));
    this.#taken = this.next;
    this.#advance();
    return step;
  }

  pick(ready: readonly Step[]): Step {
    while (this.next && isSetUpTimer(this.next) && !this.#due) this.#advance();
    const step = this.#due;
    if (step) return this.#take(step);
    this.#taken = undefined;
    const extra = this.divergence ? undefined : ready.find(({ choice }) => isSetUpTimer(choice));
    if (extra) return extra;
    if (!this.divergence) {
      const names = ready.slice(0, NAMED_STEPS).map(({ choice }) => describeChoice(choice));
      if (ready.length > NAMED_STEPS) names.push(`${ready.length - NAMED_STEPS} more`);
      this.#leave(`the code offers ${names.join(", ")}`);
    }
    return this.afterwards.pick(ready);
  }

  strike(step: Step, allowed: readonly string[]): FaultChoice | undefined {
    if (!this.#taken) return this.afterwards.strike(step, allowed);
    return allowed.includes(this.#taken.fault!) ? this.#taken : undefined;
  }

  random(choice: Choice): number {
    return this.#seeds.get(keyOf(choice)) ?? this.afterwards.random(choice);
  }

  #leave(why: string): void {
    if (this.divergence) return;
    const expected = this.next ? describeChoice(this.next) : "the end of the run";
    this.divergence = { step: this.#position + 1, message: `expected ${expected}, but ${why}` };
  }

  conceal(mask: (text: string) => string): void {
    if (this.divergence) this.divergence.message = mask(this.divergence.message);
  }

  /** Compares the schedule that the run made with the script, once it has ended. */
  finish(made: readonly Choice[]): void {
    if (this.next) this.#leave("the run ended");
    if (this.divergence) return;
    const struck = new Set(made.filter(({ fault }) => fault).map((choice) => choice.fault + keyOf(choice)));
    const spared = this.followed.findIndex((choice) => choice.fault && !struck.has(choice.fault + keyOf(choice)));
    const choice = this.followed[spared];
    if (!choice) return;
    const message = `expected the fault ${choice.fault} at ${describeChoice(choice)}, but it is not allowed`;
    this.divergence = { step: spared + 1, message };
  }

  #advance(): void {
    do this.#position++;
    while (this.#position < this.followed.length && !isStep(this.followed[this.#position]!));
  }
}
