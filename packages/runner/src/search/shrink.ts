/** Makes a failure as small as it can: its input, then its faults, then its switches from one actor to another. */
import type { Choice } from "#evidence";
import type { Scenario } from "../scenario.js";
import type { Session, Trial } from "../session.js";
import { Ranked } from "../strategies/ranked.js";
import { seededStrategy } from "../strategies/seeded.js";
import type { Strategy } from "../strategies/strategy.js";
import { real } from "../time/real.js";
import { isFinal } from "./findings.js";
import type { Input } from "./inputs.js";

export interface Failure {
  input: Input;
  trial: Trial;
}

const MAX_RUNS = 5000;
/** Only slow runs meet this bound. It is the one way in which a shrunk failure can depend on the machine. */
const MAX_MILLISECONDS = 20_000;
/** Fresh schedules tried on a simpler input that the old schedule does not fail. */
const FRESH_SCHEDULES = 20;

const faultsIn = (schedule: readonly Choice[]): number => schedule.filter(({ fault }) => fault).length;

/** The schedule cut wherever the actor changes. */
function stretchesOf(schedule: readonly Choice[]): Choice[][] {
  const stretches: Choice[][] = [];
  for (const choice of schedule) {
    if (stretches.at(-1)?.[0]!.actor === choice.actor) stretches.at(-1)!.push(choice);
    else stretches.push([choice]);
  }
  return stretches;
}

function isSimpler(a: readonly Choice[], b: readonly Choice[]): boolean {
  return (faultsIn(a) - faultsIn(b) || stretchesOf(a).length - stretchesOf(b).length || a.length - b.length) < 0;
}

/** Schedules that may tell the same story more simply. */
function* simplerSchedules(schedule: readonly Choice[]): Generator<Choice[]> {
  for (const [at, { fault, amount: _amount, ...spared }] of schedule.entries())
    if (fault) yield schedule.with(at, spared);
  const stretches = stretchesOf(schedule);
  for (const [at, stretch] of stretches.entries()) {
    const next = stretches.findIndex((later, position) => position > at && later[0]!.actor === stretch[0]!.actor);
    const between = stretches.slice(at + 1, next < 0 ? undefined : next);
    const [before, after] = [stretches.slice(0, at), next < 0 ? [] : stretches.slice(next + 1)];
    const sequel = stretches[next] ?? [];
    if (next >= 0) yield [...before, stretch, sequel, ...between, ...after].flat();
    if (between.length > 0) yield [...before, ...between, stretch, sequel, ...after].flat();
  }
}

export class Shrinker {
  #runs = 0;
  #stopped = false;
  readonly #deadline = real.now() + MAX_MILLISECONDS;

  constructor(
    private readonly session: Session,
    private readonly scenario: Scenario,
    /** The position of the claim that must go on failing. */
    private readonly claim: number,
    public best: Failure,
  ) {}

  /** Whether it stopped before it had tried everything. */
  get isSpent(): boolean {
    return this.#stopped || this.#runs >= MAX_RUNS || this.session.interrupted || real.now() > this.#deadline;
  }

  async shrink(): Promise<void> {
    while (await this.#shrinkInput());
    while (await this.#shrinkSchedule());
  }

  async #shrinkInput(): Promise<boolean> {
    for (const input of this.best.input.shrinks()) {
      let trial = await this.#attempt(input, new Ranked(this.best.trial.run.schedule));
      for (let fresh = 0; !trial && fresh < FRESH_SCHEDULES; fresh++) {
        trial = await this.#attempt(input, seededStrategy("mix", input.origin.seed, this.#runs));
      }
      if (trial) this.best = { input, trial };
      if (trial || this.isSpent) return !!trial;
    }
    return false;
  }

  async #shrinkSchedule(): Promise<boolean> {
    const { input } = this.best;
    const { schedule } = this.best.trial.run;
    for (const candidate of simplerSchedules(schedule)) {
      if (this.isSpent) break;
      const trial = await this.#attempt(input, new Ranked(candidate));
      if (!trial || !isSimpler(trial.run.schedule, schedule)) continue;
      this.best = { input, trial };
      return true;
    }
    return false;
  }

  async #attempt(input: Input, strategy: Strategy): Promise<Trial | undefined> {
    if (this.isSpent) return undefined;
    this.#runs++;
    const trial = await this.session.trial(this.scenario, { ...input.forRun(), strategy, sources: false });
    this.#stopped ||= isFinal(trial.run);
    return trial.judgements[this.claim]!.verdict === "FAIL" && !this.#stopped ? trial : undefined;
  }
}
