/** Holds one step back, and releases it within a few microtasks of another: an abort that meets a reply, say. */
import type { Choice } from "#evidence";
import { isSameStep, type Step } from "../kernel/step.js";
import { type Overlap, type Strategy, WIDEST_GAP } from "../kernel/strategy.js";
import type { Rng } from "../rng.js";

/** How many steps more than a whole run has may pass the held one. */
const PATIENCE = 100;
/** Roberts's R2 sequence: strides that cover a square evenly, however few are taken. */
const STRIDES = [0.754877666, 0.569840291] as const;
/** Most windows open within this many microtasks of a step, so this share of the gaps lie there. */
const NEAR = { gaps: 14, share: 0.85 };

function gapAt(fraction: number): number {
  const { gaps, share } = NEAR;
  const far = ((fraction - share) / (1 - share)) * (WIDEST_GAP + 1 - gaps);
  return Math.floor(fraction < share ? (fraction / share) * gaps : gaps + far);
}

/** The steps of one run that could have overlapped, and so those that the next is likely to have. */
export class Candidates {
  readonly replies: Choice[];
  /** The starts of actors that make no step, such as one that only aborts. Overlap is all that is left to try on them. */
  readonly interruptions: Choice[];

  constructor(
    readonly all: Choice[],
    /** The whole run's. */
    readonly schedule: readonly Choice[],
  ) {
    const busy = new Set(schedule.filter(({ point }) => point !== "start").map(({ actor }) => actor));
    this.replies = all.filter(({ point }) => point === "reply");
    this.interruptions = all.filter(({ actor }) => !busy.has(actor));
  }
}

export class Meeting implements Strategy {
  readonly #target: Choice;
  /** A reply wakes the code under test, where an effect runs only the callee. So most partners are replies. */
  readonly #takesAny: boolean;
  readonly #leads: boolean;
  readonly #gap: number;
  /** How many possible partners go by, and how many steps of any kind may. */
  #partners: number;
  #patience: number;
  #held: Step | undefined;
  #second: Step | undefined;

  /** Successive values of `nth` sweep the partners and the gaps. There must be a reply among the candidates. */
  constructor(
    private readonly rng: Rng,
    nth: number,
    { all, replies, interruptions, schedule }: Candidates,
  ) {
    const interrupts = interruptions.length > 0 && rng.float() < 0.9;
    const [place, width] = [(nth * STRIDES[0]) % 1, (nth * STRIDES[1]) % 1];
    this.#takesAny = rng.float() < (interrupts ? 0.05 : 0.3);
    this.#target = rng.among(interrupts ? interruptions : this.#takesAny ? all : replies);
    this.#leads = rng.float() < (interrupts ? 0.1 : 0.5);
    this.#partners = Math.floor((interrupts ? place : place * place) * (this.#takesAny ? all : replies).length);
    this.#gap = gapAt(width);
    this.#patience = schedule.length + PATIENCE;
  }

  added(step: Step): void {
    if (step.canOverlap && isSameStep(step.choice, this.#target)) this.#held = step;
  }

  pick(ready: readonly Step[]): Step {
    const { rng } = this;
    const held = this.#held;
    if (!held || held.slot < 0 || ready.length === 1) return rng.among(ready);
    if (this.#patience-- === 0) return held;
    const other = ready[(held.slot + 1 + rng.below(ready.length - 1)) % ready.length]!;
    if (!other.canOverlap || !(this.#takesAny || other.choice.point === "reply") || this.#partners-- > 0) return other;
    this.#second = this.#leads ? other : held;
    return this.#leads ? held : other;
  }

  overlap(): Overlap | undefined {
    const step = this.#second;
    this.#second = undefined;
    return step && step.slot >= 0 ? { step, gap: this.#gap } : undefined;
  }

  strike(): undefined {}

  random(): number {
    return this.rng.float();
  }
}
