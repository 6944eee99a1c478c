import { BadInput } from "#evidence";

/** Milliseconds: a number, or the least and the most. */
export type Span = number | readonly [least: number, most: number];

/** Checks a user's span, and returns what draws from it. */
export function drawFrom(span: Span, owner: string): (random: () => number) => number {
  const [least, most] = Array.isArray(span) ? span : [span, span];
  if (!(typeof least === "number" && least >= 0 && most >= least && most < 2 ** 31))
    throw new BadInput(`${owner} must be milliseconds, or [least, most]`);
  return (random) => Math.round(least + random() * (most - least));
}

export interface SeededRandom {
  /** From 0 up to 1. It depends on the seed alone, so a replay draws the same. */
  random(): number;
  /** One of the items, by `random`. */
  pick<T>(items: readonly T[]): T;
}

export const seededRandom = (random: () => number): SeededRandom => ({
  random,
  pick(items) {
    if (items.length === 0) throw new BadInput("pick() needs at least one item");
    return items[Math.floor(random() * items.length)]!;
  },
});
