/** Makes a failure as small as it can: its input, then its faults, then its switches from one actor to another. */
import { type Choice, isBadInput, type Run } from "#evidence";
import { Rng } from "../rng.js";
import { isOverlapped, keyOf } from "../kernel/step.js";
import type { Scenario } from "../scenario.js";
import type { Session, Trial } from "../session.js";
import { Branch, type Luck } from "../strategies/branch.js";
import { isEmpty, newFrontier, pushPath, rootPath, takePath } from "../strategies/frontier.js";
import { Nearby } from "../strategies/nearby.js";
import { Ranked } from "../strategies/ranked.js";
import { Sampler } from "../strategies/sampler.js";
import type { Strategy } from "../kernel/strategy.js";
import { real } from "../node/real.js";
import { isFinal } from "./findings.js";
import type { Input } from "./inputs.js";
import { compare, EDITS, switchesIn } from "./simpler.js";

export interface Failure {
  input: Input;
  trial: Trial;
}

/** Budgets are in steps, so that the result is the same on any machine. A run costs this many besides its own. */
const RUN_STEPS = 20;
const STEPS = { input: 1_000_000, edits: 2_000_000, enumeration: 200_000 };
/** Only slow runs, as with real I/O, meet these bounds. They are the one way in which a result depends on the machine. */
const MILLISECONDS = { input: 15_000, edits: 15_000, enumeration: 5000 };
/** Schedules tried on a simpler input that the old schedule does not fail: ones like it, then fresh ones. */
const TRIES = { nearby: 4, fresh: 32 };
/** More actors than this have too many orders to enumerate, even with no preemption. */
const MAX_ENUMERATED_ACTORS = 5;
/** Halvings of a fault's size: enough to find the least delay to the millisecond, up to four hours. */
const HALVINGS = 24;

export const costOf = (run: Run | undefined): number => RUN_STEPS + (run?.schedule.length ?? 0);

export class Shrinker {
  /** The cost of all its runs. */
  cost = 0;
  /** Whether it stopped before it had tried every input and every edit. */
  isSpent = false;
  #steps = 0;
  #deadline = 0;
  #isSpoilt = false;

  constructor(
    private readonly session: Session,
    private readonly scenario: Scenario,
    /** The position of the claim that must go on failing. */
    private readonly claim: number,
    public best: Failure,
  ) {}

  get #schedule(): Choice[] {
    return this.best.trial.run.schedule;
  }

  get #mayGoOn(): boolean {
    return this.#steps > 0 && !this.#isSpoilt && !this.session.interrupted && real.now() < this.#deadline;
  }

  async shrink(): Promise<void> {
    this.#allow("input");
    // Most simpler inputs fail under the old schedule too, so others are tried only where that gets no further.
    while ((await this.#shrinkInput(this.#oldSchedule)) || (await this.#shrinkInput(this.#otherSchedules)));
    this.isSpent = !this.#mayGoOn;
    this.#allow("edits");
    await this.#edit();
    if (await this.#shrinkAmounts()) await this.#edit();
    this.isSpent ||= !this.#mayGoOn;
    this.#allow("enumeration");
    await this.#enumerate();
  }

  #allow(phase: keyof typeof STEPS): void {
    this.#steps = STEPS[phase];
    this.#deadline = real.now() + MILLISECONDS[phase];
  }

  async #shrinkInput(strategiesFor: (input: Input) => Iterable<Strategy>): Promise<boolean> {
    for (const input of this.best.input.shrinks()) {
      for (const strategy of strategiesFor.call(this, input)) {
        if (!this.#mayGoOn) return false;
        const trial = await this.#attempt(input, strategy);
        if (!trial) continue;
        this.best = { input, trial };
        return true;
      }
    }
    return false;
  }

  #oldSchedule(): Strategy[] {
    return [new Ranked(this.#schedule)];
  }

  *#otherSchedules({ origin: { seed } }: Input): Generator<Strategy> {
    if (this.best.trial.choices === 0 && switchesIn(this.#schedule) === 0) return;
    for (let at = 0; at < TRIES.nearby; at++) yield new Nearby(this.#schedule, Rng.of(seed, at, "shrink"));
    const sampler = new Sampler("mix", seed);
    for (let at = 0; at < TRIES.fresh; at++) yield sampler.strategyOf(at);
  }

  /** Applies edits until none helps. After one that does, the same position is tried again. */
  async #edit(): Promise<void> {
    for (let before; before !== this.best;) {
      before = this.best;
      for (const edits of EDITS) {
        for (let nth = 0, order; this.#mayGoOn && (order = edits(this.#schedule, nth));) {
          if (!(await this.#improve(new Ranked(order)))) nth++;
        }
      }
    }
  }

  /** Finds the least size of each fault by bisection. Says whether any became smaller. */
  async #shrinkAmounts(): Promise<boolean> {
    const { input, trial: before } = this.best;
    for (const struck of this.#schedule.filter(({ fault }) => fault === "delay")) {
      const isStruck = (choice: Choice): boolean => choice.fault === "delay" && keyOf(choice) === keyOf(struck);
      let [low, high] = [0, struck.amount!];
      for (let halving = 0; halving < HALVINGS && this.#mayGoOn; halving++) {
        const amount = (low + high) / 2;
        const order = this.#schedule.map((choice) => (isStruck(choice) ? { ...choice, amount } : choice));
        const trial = await this.#attempt(input, new Ranked(order));
        if (trial && compare(trial.run.schedule, this.#schedule) <= 0) [this.best, high] = [{ input, trial }, amount];
        else low = amount;
      }
    }
    return this.best.trial !== before;
  }

  /**
   * Edits can get stuck, so in a small case every schedule that could have fewer switches is tried. One with p
   * preemptions has at least p, and one more for each actor's end but the last.
   */
  async #enumerate(): Promise<void> {
    const given = new Map(
      this.#schedule.filter(({ amount }) => amount !== undefined).map((each) => [keyOf(each), each]),
    );
    const frontier = newFrontier();
    pushPath(frontier.due, rootPath(0));
    const luck: Luck = {
      amountFor: (choice) => given.get(keyOf(choice))?.amount ?? 0.5,
      faults({ choice }, allowed) {
        const strike = given.get(keyOf(choice));
        return allowed.includes(strike?.fault as string) ? strike : undefined;
      },
    };
    for (let actors = 1; !isEmpty(frontier) && this.#mayGoOn && actors <= MAX_ENUMERATED_ACTORS;) {
      const branch = new Branch(takePath(frontier), luck);
      if (frontier.cost + actors - 1 >= switchesIn(this.#schedule) && !this.#schedule.some(isOverlapped)) return;
      await this.#improve(branch);
      branch.extend(frontier);
      ({ actors } = branch);
    }
  }

  async #improve(strategy: Strategy): Promise<boolean> {
    const { input } = this.best;
    const trial = await this.#attempt(input, strategy);
    if (!trial || compare(trial.run.schedule, this.#schedule) >= 0) return false;
    this.best = { input, trial };
    return true;
  }

  /** Makes a run, and returns it if it fails the claim. */
  async #attempt(input: Input, strategy: Strategy): Promise<Trial | undefined> {
    const plan = { ...input.forRun(), strategy, sources: false };
    // An empty list may give no actors. We made that input up, so it must not cost the user the failure.
    const trial = await this.session.trial(this.scenario, plan).catch((error: unknown) => {
      if (!isBadInput(error)) throw error;
    });
    this.#steps -= costOf(trial?.run);
    this.cost += costOf(trial?.run);
    if (!trial) return undefined;
    if (!isFinal(trial.run)) return trial.judgements[this.claim]!.verdict === "FAIL" ? trial : undefined;
    // A simpler input that `setup` refuses is merely no failure. Any other such run is slow, or spoils the next.
    this.#isSpoilt ||= !trial.run.events.some(({ kind, name }) => kind === "incident" && name === "setup-error");
    return undefined;
  }
}
