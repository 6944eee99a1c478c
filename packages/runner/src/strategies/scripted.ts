import type { Choice } from "#evidence";
import { describeChoice, keyOf, type Step } from "../run/step.js";
import { Ranked } from "./ranked.js";
import type { Blow, Script, Strategy } from "./strategy.js";

const NAMED_STEPS = 3;

/** Replays a schedule exactly. Where it no longer fits, that is noted and another strategy takes over. */
export class Scripted implements Strategy, Script {
  /** Where the run left the script: the position in the schedule, from 1, and why. */
  divergence: { step: number; message: string } | undefined;
  /** If it left because a server served its waiters in another order: the calls that should have waited. */
  rivals: Choice[] = [];
  /** Calls to postpone: the rivals of earlier attempts. */
  postponed: readonly Choice[] = [];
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

  pick(ready: readonly Step[]): Step {
    const { next } = this;
    const step = next && this.#ready.get(keyOf(next));
    if (step && step.slot >= 0) {
      this.#ready.delete(keyOf(next));
      this.#taken = next;
      this.#advance();
      return step;
    }
    this.#taken = undefined;
    if (!this.divergence) {
      const names = ready.slice(0, NAMED_STEPS).map(({ choice }) => describeChoice(choice));
      if (ready.length > NAMED_STEPS) names.push(`${ready.length - NAMED_STEPS} more`);
      this.leave(`the code offers ${names.join(", ")}`);
    }
    return this.afterwards.pick(ready);
  }

  strike(step: Step, allowed: readonly string[]): Blow | undefined {
    if (!this.#taken) return this.afterwards.strike(step, allowed);
    return allowed.includes(this.#taken.fault!) ? this.#taken : undefined;
  }

  random(choice: Choice): number {
    return this.#seeds.get(keyOf(choice)) ?? this.afterwards.random(choice);
  }

  marked(choice: Choice): void {
    if (this.next && keyOf(this.next) === keyOf(choice)) this.#advance();
    else this.leave(`${choice.actor}'s call of ${choice.name} was ${choice.point}`);
  }

  postpones(blocked: Choice): boolean {
    return this.postponed.some((choice) => keyOf(choice) === keyOf(blocked));
  }

  leave(why: string, rivals: Choice[] = []): void {
    if (this.divergence) return;
    const expected = this.next ? describeChoice(this.next) : "the end of the run";
    this.divergence = { step: this.#position + 1, message: `expected ${expected}, but ${why}` };
    this.rivals = rivals;
  }

  conceal(mask: (text: string) => string): void {
    if (this.divergence) this.divergence.message = mask(this.divergence.message);
  }

  /** Compares the schedule that the run made with the script, once it has ended. */
  finish(made: readonly Choice[]): void {
    if (this.next) this.leave("the run ended");
    const spared = this.divergence ? -1 : this.followed.findIndex(({ fault }, at) => fault !== made[at]?.fault);
    const { fault } = this.followed[spared] ?? {};
    if (fault && !made.some((choice) => choice.fault === fault && keyOf(choice) === keyOf(this.followed[spared]!))) {
      const message = `expected the fault ${fault} at ${describeChoice(this.followed[spared]!)}, but it is not allowed`;
      this.divergence = { step: spared + 1, message };
    }
  }

  #advance(): void {
    do this.#position++;
    while (this.followed[this.#position]?.point === "random");
  }
}
