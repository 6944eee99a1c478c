/** Ways to rank steps that aim at the sites of a survey. */
import type { Choice } from "#evidence";
import type { Rng } from "../rng.js";
import type { Task } from "../kernel/task.js";
import type { Ranking } from "./prioritised.js";
import { isSameStep, onlyReads } from "../kernel/step.js";

/** A rank above any that `stops` gives. */
const LAST = 1000;

/**
 * Runs each stop's actor up to that stop, in turn, and holds it there while the rest of the run goes by; then lets the
 * stops go, in the same order. With one stop that is a race of depth 2, such as a whole request between another's read
 * and write. With n stops it is one of depth n + 1. An actor may come twice: it is let go, and held again.
 */
export function stops(rng: Rng, held: readonly Choice[], hurry: boolean): Ranking {
  const count = held.length;
  const isReached = held.map(() => false);
  /** By task: how many stops are let go before an actor that has none runs. */
  const delays: number[] = [];
  const inStretches = rng.float() < 0.7;
  return ({ choice, task }, inherited) => {
    const fraction = inherited !== undefined && inStretches ? inherited % 1 : rng.float();
    const own = held.findIndex(({ actor }, at) => actor === choice.actor && !isReached[at]);
    if (own >= 0) {
      const stop = held.findIndex((each, at) => !isReached[at] && isSameStep(each, choice));
      if (stop < 0) return (hurry ? own : count) + fraction;
      isReached[stop] = true;
      return count + 1 + 2 * stop + fraction;
    }
    if (held.some(({ actor }) => actor === choice.actor)) return count + fraction;
    return count + 2 * (delays[task.id] ??= rng.float() < 0.7 ? 0 : rng.below(count)) + fraction;
  };
}

/** Holds back every call of one method, whoever makes it, until all have gathered there. */
export function gather(rng: Rng, { point, name }: Choice): Ranking {
  return ({ choice }) => (choice.point === point && choice.name === name ? 1 : 0) + rng.float();
}

/**
 * POS among a few kinds of step, with all others out of the way at once, so that the length of the rest does not
 * matter. The idea of a selected subset is from Zhao, Wolff, Mathur and Roychoudhury, "Selectively Uniform Concurrency
 * Testing", ASPLOS 2025.
 */
export function focus(rng: Rng, chosen: readonly Choice[]): Ranking {
  return ({ choice }) =>
    (chosen.some(({ point, name }) => choice.point === point && choice.name === name) ? 1 : 0) + rng.float();
}

/** Hurries an actor to the step that a fault strikes, then holds back one of its next few, such as its retry. */
export function aftermath(rng: Rng, struck: Choice): Ranking {
  let target: Choice | undefined;
  let left = Math.floor(-Math.log2(1 - rng.float()) * 1.5);
  const hurry = rng.float() < 0.7;
  return ({ choice }, inherited) => {
    const fraction = inherited === undefined ? rng.float() : inherited % 1;
    if (choice.actor !== struck.actor) return 1 + fraction;
    if (target && left-- === 0) return 2;
    if (!target && isSameStep(choice, struck)) target = choice;
    return (hurry || target ? 0 : 1) + fraction;
  };
}

/**
 * Adds a stop that no scout could have shown. Once a hold has sent another actor down a new path, or has let it read
 * something that is about to change, that actor is in turn held until the end.
 */
export function withSecondHold(
  rng: Rng,
  ranking: Ranking,
  held: Choice,
  isKnown: (choice: Choice) => boolean,
): Ranking {
  const readers = new Set<Task>();
  let isSprung = false;
  return (step, inherited, taken) => {
    const { choice, task } = step;
    const rank = ranking(step, inherited, taken);
    if (isSprung || choice.actor === held.actor || choice.point === "start") return rank;
    const reads = onlyReads(step);
    const isLateWrite = !reads && choice.point === "call" && readers.delete(task);
    if (reads) readers.add(task);
    isSprung = rng.float() < (isLateWrite ? 0.6 : isKnown(choice) ? 0.03 : 0.25);
    return isSprung ? LAST : rank;
  };
}

/**
 * Gives every interleaving of the chosen steps the same chance, if the actors make as many as the scout saw: an actor's
 * n steps get n uniform times, in order. A uniform pick, and POS, each favour some interleavings by far. This is the
 * uniform random walk of the paper that `focus` cites.
 */
export function evenly(rng: Rng, chosen: readonly Choice[]): Ranking {
  const kinds = new Set(chosen.map(({ point, name }) => point + name));
  const actors = new Map<string, { left: number; time: number }>();
  const stateOf = (actor: string): { left: number; time: number } =>
    actors.get(actor) ?? actors.set(actor, { left: 0, time: 0 }).get(actor)!;
  for (const { actor } of chosen) stateOf(actor).left++;
  return ({ choice }, inherited) => {
    if (!kinds.has(choice.point + choice.name)) return rng.float();
    const state = stateOf(choice.actor);
    const time = 1 - (1 - state.time) * rng.float() ** (1 / Math.max(state.left--, 1));
    // A call that overlaps another of its actor's need not come after it.
    if (inherited !== undefined) state.time = time;
    return 1 + time;
  };
}
