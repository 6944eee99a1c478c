/**
 * Finds why a run failed, by experiment. One step is held back until a later one has gone. If the claim then holds,
 * the two are brought as close together as they can be while it still does.
 */
import type { Choice, Event, Run } from "#evidence";
import type { Explanation } from "#oracle";
import { isSameStep } from "../kernel/step.js";
import type { Scenario } from "../scenario.js";
import type { Session, Trial } from "../session.js";
import { Ranked } from "../strategies/ranked.js";
import { conflict, counterpartsOf, eventAt, type RunStep, stepsIn } from "./cause-steps.js";
import { conflictsIn, heldBy, orderAfter, passedBy, type Swap, swapsOf } from "./cause-swaps.js";
import { isFinal } from "./findings.js";
import { rerun } from "./rerun.js";
import { costOf, type Failure } from "./shrink.js";

/** A delay that was shrunk to the least that fails passes at this share of its length. */
const SHORTER = 0.99;
/** A call that only opens or closes a transaction. */
const TRANSACTION = /\b(?:begin|commit|transaction|exec)$/i;

/** A failure may have been as small as can be from the start, so that shrinking it took no run at all. */
const LEAST_RUNS = 24;

/** `failure` must have source lines. `budget` is what shrinking it cost, in the units of `costOf`. */
export function findCause(
  session: Session,
  scenario: Scenario,
  claim: number,
  failure: Failure,
  budget = 0,
): Promise<Explanation | undefined> {
  const least = LEAST_RUNS * costOf(failure.trial.run);
  return new Experiments(session, scenario, claim, failure, Math.max(budget, least)).explain();
}

function boundsTransaction({ choice, call }: RunStep): boolean {
  const [statement] = call?.kind === "call" ? call.input : [];
  return (
    TRANSACTION.test(choice.name) || (typeof statement === "string" && TRANSACTION.test(statement.replace(/;$/, "")))
  );
}

class Experiments {
  readonly #run: Run;
  readonly #steps: RunStep[];
  readonly #swapped = new Map<string, Trial | undefined>();
  /** The schedules of the attempts in which the claim still failed. */
  readonly #stillFailing: Choice[][] = [];
  #isSpoilt = false;

  constructor(
    private readonly session: Session,
    private readonly scenario: Scenario,
    private readonly claim: number,
    private readonly failure: Failure,
    private budget: number,
  ) {
    this.#run = failure.trial.run;
    this.#steps = stepsIn(this.#run);
  }

  /** There must be enough left for one more run, and for making the passing one again. */
  get #mayGoOn(): boolean {
    return this.budget >= 2 * costOf(this.#run) && !this.#isSpoilt && !this.session.interrupted;
  }

  async explain(): Promise<Explanation | undefined> {
    const needed = await this.#neededFault();
    const fault = needed?.event.id;
    const pair = needed?.passing && this.#overtakerOf(needed.at, needed.passing);
    const late = pair && this.#explanation(pair, needed.passing);
    if (late) return { ...late, fault };

    let eventless: Explanation | undefined;
    for (const swap of swapsOf(this.#steps)) {
      if (!this.#mayGoOn) break;
      if (this.#swapped.has(swap.join()) || !(await this.#holdsAfter(swap))) continue;
      const closest = await this.#narrow(swap);
      const passing = await this.#confirm(this.#swapped.get(closest.join())!);
      const found = passing && this.#explanation(this.#named(closest, passing), passing);
      if (found && (found.race || this.#isOverlap(closest))) return { ...found, fault };
      eventless ??= found;
    }
    if (eventless) return { ...eventless, fault };
    return needed && { failing: this.#run, fault, passing: needed.passing };
  }

  /** The last fault without which the claim holds. A delay is first only shortened, which changes less. */
  async #neededFault(): Promise<{ at: number; event: Event; passing: Trial } | undefined> {
    const struck = [...this.#steps.keys()].filter((at) => this.#steps[at]!.choice.fault);
    for (const at of struck.reverse()) {
      const { choice, call } = this.#steps[at]!;
      const { fault, amount = 1, ...spared } = choice;
      const faults = this.#run.events.filter((event) => event.kind === "fault" && event.name === fault);
      const nth = struck.filter((other) => other < at && this.#steps[other]!.choice.fault === fault).length;
      const event = faults.find((each) => call && "call" in each && each.call === call.id) ?? faults[nth];
      for (const milder of fault === "delay" ? [{ ...choice, amount: amount * SHORTER }, spared] : [spared]) {
        const trial = event && (await this.#attempt(this.#steps.map((step) => step.choice).with(at, milder)));
        const passing = trial && (await this.#confirm(trial));
        if (passing) return { at, event: event!, passing };
      }
    }
    return undefined;
  }

  /** The clock orders a delayed task's steps, so no swap can. This finds the conflict that the delay turned round. */
  #overtakerOf(delayed: number, passing: Trial): Swap | undefined {
    const steps = this.#steps;
    const { actor, fault } = steps[delayed]!.choice;
    if (fault !== "delay") return undefined;
    const positions = counterpartsOf(steps, stepsIn(passing.run));
    for (let second = delayed + 1; second < steps.length; second++) {
      const late = steps[second]!;
      if (late.choice.actor !== actor) continue;
      const first = steps.findIndex(
        (step, at) =>
          at > delayed &&
          at < second &&
          step.choice.actor !== actor &&
          conflict(step, late) &&
          positions[at]! > positions[second]!,
      );
      if (first >= 0) return [first, second];
    }
    return undefined;
  }

  /** Moves the second step earlier and then the first later, for as long as the claim holds. */
  async #narrow([first, second]: Swap): Promise<Swap> {
    const steps = this.#steps;
    const isOneTask = (at: number): boolean => steps[at]!.choice.actor === steps[first]!.choice.actor;
    const seconds = passedBy(steps, [first, second]).filter((at) => isOneTask(at) === isOneTask(second));
    const [, earliest] = await this.#furthest(seconds.reverse().map((at) => [first, at]));
    return this.#furthest(heldBy(steps, [first, earliest]).map((at) => [at, earliest]));
  }

  /** The claim holds after the first of these swaps. Bisects to one where it does, and after the next does not. */
  async #furthest(swaps: Swap[]): Promise<Swap> {
    let [holds, fails] = [0, swaps.length];
    // A good guess is already the furthest, and its neighbour shows that.
    for (let at = 1; fails - holds > 1; at = (holds + fails) >> 1) {
      if (await this.#holdsAfter(swaps[at]!)) holds = at;
      else fails = at;
    }
    return swaps[holds]!;
  }

  /**
   * The pair to name. The steps that had to move may say little, as a start or a commit does. If they turned round two
   * that touch one thing, and nothing speaks against those, they are named instead.
   */
  #named(swap: Swap, passing: Trial): Swap {
    if (this.#isOverlap(swap)) return swap;
    const steps = this.#steps;
    const passed = stepsIn(passing.run);
    const positions = counterpartsOf(steps, passed);
    // With one branch of a task held back, the other's calls take its numbers, so another may have been the last to pass.
    const { actor } = steps[swap[1]]!.choice;
    const moved = positions.indexOf(
      passed.findLastIndex(({ choice }, at) => at < positions[swap[0]]! && choice.actor === actor),
    );
    const [first, second] = [swap[0], moved > swap[0] ? moved : swap[1]];
    const turned = conflictsIn(steps).filter(
      ([a, b]) => positions[b]! < positions[a]! && !boundsTransaction(steps[a]!) && !boundsTransaction(steps[b]!),
    );
    // A write counts once it is committed, and a transaction may read what stood at its first statement.
    if (boundsTransaction(steps[second]!)) {
      const isBy = (at: number, other: number): boolean => steps[at]!.choice.actor === steps[other]!.choice.actor;
      const theirs = turned.filter(([a, b]) => isBy(a, first) && isBy(b, second));
      return theirs.find(([a]) => a === first) ?? theirs[0] ?? [first, second];
    }
    if (conflict(steps[first]!, steps[second]!)) return [first, second];
    // What a controlled call touches is only a guess.
    const isIo = (at: number): boolean => steps[at]!.call?.kind === "call" && steps[at]!.call.io === true;
    return turned.find((pair) => pair.every(isIo) && !this.#failsWhenTurned(pair)) ?? [first, second];
  }

  /** A shrunk run keeps only the overlaps that it needs. */
  #isOverlap([, second]: Swap): boolean {
    return this.#steps[second]!.choice.overlap !== undefined;
  }

  #failsWhenTurned(pair: Swap): boolean {
    return this.#stillFailing.some((schedule) => {
      const [first, second] = pair.map((at) => schedule.findIndex((each) => isSameStep(each, this.#steps[at]!.choice)));
      return second! >= 0 && second! < first!;
    });
  }

  /** Checks that the two steps did change places. They are a `race` if each has an event of its own in both runs. */
  #explanation(swap: Swap, passing: Trial): Explanation | undefined {
    const steps = stepsIn(passing.run);
    const positions = counterpartsOf(this.#steps, steps);
    const [first, second] = swap.map((at) => positions[at]);
    if (first === undefined || second === undefined || second > first) return undefined;
    const idsOf = (run: Run, all: RunStep[], pair: Swap): Swap | undefined => {
      const [a, b] = pair.map((at) => eventAt(run, all, at));
      return a && b && a !== b ? [a.id, b.id] : undefined;
    };
    const [race, swapped] = [idsOf(this.#run, this.#steps, swap), idsOf(passing.run, steps, [first, second])];
    const found = {
      failing: this.#run,
      steps: swap.map((at) => this.#run.schedule.indexOf(this.#steps[at]!.choice)) as Swap,
    };
    return race && swapped ? { ...found, race, passing: { ...passing, race: swapped } } : { ...found, passing };
  }

  async #holdsAfter(swap: Swap): Promise<boolean> {
    const key = swap.join();
    if (!this.#swapped.has(key)) this.#swapped.set(key, await this.#attempt(orderAfter(this.#steps, swap)));
    return this.#swapped.get(key) !== undefined;
  }

  /** Makes a run, and returns it if the claim holds. */
  async #attempt(order: Choice[]): Promise<Trial | undefined> {
    if (!this.#mayGoOn) return undefined;
    const strategy = new Ranked([...order, ...this.#run.schedule.filter(({ point }) => point === "random")]);
    const plan = { ...this.failure.input.forRun(), strategy, sources: false };
    const trial = await this.session.trial(this.scenario, plan);
    if (trial.judgements[this.claim]!.verdict === "FAIL") this.#stillFailing.push(trial.run.schedule);
    return this.#ifHolds(trial);
  }

  /** Replays a passing run, with source lines. One that does not repeat proves nothing. */
  async #confirm({ run }: Trial): Promise<Trial | undefined> {
    if (this.#isSpoilt || this.session.interrupted) return undefined;
    const { divergence, ...again } = await rerun(this.session, this.scenario, this.failure.input, run);
    return this.#ifHolds(again) && !divergence ? again : undefined;
  }

  /** An order that mends one claim and breaks another is no repair, and keeping it would change a verdict. */
  #ifHolds(trial: Trial): Trial | undefined {
    this.budget -= costOf(trial.run);
    this.#isSpoilt ||= isFinal(trial.run);
    const before = this.failure.trial.judgements;
    const isNoWorse = trial.judgements.every(
      ({ verdict, neutral }, at) =>
        verdict === "PASS" ||
        neutral ||
        before[at]!.verdict === "FAIL" ||
        (before[at]!.verdict === verdict && !before[at]!.neutral),
    );
    return isNoWorse && trial.judgements[this.claim]!.verdict === "PASS" ? trial : undefined;
  }
}
