/** Ways to rank steps that need no knowledge of the scenario but, at most, its length. */
import { fractionOf, mix, mixText, type Rng } from "../rng.js";
import type { Ranking } from "./prioritised.js";
import { onlyReads } from "../kernel/step.js";

/**
 * Partial order sampling: Yuan, Yang and Gu, "Partial Order Aware Concurrency Sampling", CAV 2018. This is its basic
 * form, which never draws a priority again: we cannot see which steps conflict. A step is held back across n others
 * once in n + 1 runs, where a uniform pick needs 2ⁿ.
 */
export function pos(rng: Rng): Ranking {
  return () => rng.float();
}

/** POS in which a strand mostly keeps its rank, and so runs in long stretches. */
export function stretches(rng: Rng): Ranking {
  const change = 2 ** (-1 - 3 * rng.float());
  return (_step, inherited) => (inherited === undefined || rng.float() < change ? rng.float() : inherited);
}

/**
 * Burckhardt, Kothari, Musuvathi and Nagarakatte, "A Randomized Scheduler with Probabilistic Guarantees of Finding
 * Bugs", ASPLOS 2010. Its threads are our strands, so it also finds a race among one actor's overlapping calls.
 */
export function pct(rng: Rng, depth: number, length: number): Ranking {
  const changes = Array.from({ length: depth - 1 }, () => 1 + rng.below(length));
  return (_step, inherited, taken) => {
    if (inherited === undefined) return rng.float();
    const change = changes.indexOf(taken);
    return change < 0 ? inherited : 1 + change;
  };
}

/** One rank for all calls of a method with the same first argument, so that the actors gather before the lowest. */
export function byCall(rng: Rng): Ranking {
  const salt = rng.next();
  return ({ choice: { point, name }, subject }) => {
    if (point === "start") return 0;
    const hash = mixText(mixText(salt, name), typeof subject === "object" ? "" : String(subject as string));
    return fractionOf(mix(hash, point.length)) + rng.float() / 1024;
  };
}

/**
 * Makes what was read as stale as it can be: reads go first, and a write that follows a read waits for all else. Most
 * races are a check and an act with something in between.
 */
export function lateWrites(rng: Rng): Ranking {
  /** By task. */
  const hasRead: boolean[] = [];
  return (step, inherited) => {
    const { task } = step;
    const { point } = step.choice;
    if (point === "start" || point === "timer") return rng.float();
    const reads = onlyReads(step);
    if (point === "reply") {
      hasRead[task.id] ||= reads;
      return 1 + rng.float();
    }
    if (reads) return rng.float();
    if (!hasRead[task.id]) return 1 + (inherited === undefined ? rng.float() : inherited % 1);
    hasRead[task.id] = false;
    return 2 + rng.float();
  };
}

/** The mirror of `lateWrites`: each read waits for all else, and so meets what the others have left. */
export function lateReads(rng: Rng): Ranking {
  return (step, inherited) => {
    const { point } = step.choice;
    if (point === "start") return rng.float();
    return (point === "call" && onlyReads(step) ? 2 : 1) + (inherited === undefined ? rng.float() : inherited % 1);
  };
}

/** First come, first served, give or take a step or two: the actors advance side by side, as under even latency. */
export function lockstep(rng: Rng): Ranking {
  const jitter = 1 + 4 * rng.float() ** 3;
  return (_step, _inherited, taken) => taken + jitter * rng.float();
}

/**
 * Strands advance side by side, but one of them starts up to `length` steps early or late. So any part of it may meet
 * any part of another, as when a test's clean-up meets the end of a write that nobody awaited.
 */
export function staggered(rng: Rng, length: number, strands: number): Ranking {
  const jitter = rng.float();
  const latency = (): number => 1 + jitter * (2 * rng.float() - 1);
  const shift = rng.among([length, length / 2, length / 8]) * (2 * rng.float() - 1);
  // The first strand has none to be shifted against.
  let untilShifted = 1 + rng.below(Math.max(strands - 1, 1));
  let latest = length;
  return (_step, inherited) => {
    if (inherited !== undefined) return (latest = inherited) + latency();
    return latest + latency() + (untilShifted-- === 0 ? shift : 0);
  };
}
