/** Lists the values of a small arbitrary, by giving it every answer that its random numbers could. */
import type { Arbitrary, Random } from "fast-check";
import { encode, snapshot } from "#evidence";

const MAX_VALUES = 256;
const MAX_QUESTIONS = 32;
/** Draws to look through for the last of the values. */
const MAX_DRAWS = 20_000;

/** A text that is the same only for the same value. A class or a function has none. */
function identityOf(value: unknown): string | undefined {
  let isExact = true;
  const copy = snapshot(value, { inexact: () => (isExact = false) });
  return isExact ? Buffer.from(encode(copy)).toString("latin1") : undefined;
}

/** Throws if there are too many, or if the arbitrary asks for anything but whole numbers in a range. */
function everyValue(arbitrary: Arbitrary<unknown>): unknown[] {
  const values: unknown[] = [];
  const answers: { answer: number; max: number }[] = [];
  do {
    let asked = 0;
    const nextInt = (min: number, max: number): number => {
      if (!(max - min < MAX_VALUES) || asked >= MAX_QUESTIONS) throw new RangeError("too many values");
      return (answers[asked++] ??= { answer: min, max }).answer;
    };
    const random = { nextInt, nextBoolean: () => nextInt(0, 1) === 1 } as Random;
    if (values.push(arbitrary.generate(random, undefined).value_) > MAX_VALUES) throw new RangeError("too many values");
    while (answers.length > 0 && ++answers.at(-1)!.answer > answers.at(-1)!.max) answers.pop();
  } while (answers.length > 0);
  return values;
}

/** The first draw of each of an arbitrary's values; `undefined` unless they are certain to be all. */
export function coveringDraws(arbitrary: Arbitrary<unknown>, draw: (index: number) => unknown): number[] | undefined {
  let values: unknown[];
  try {
    values = everyValue(arbitrary);
  } catch {
    return undefined;
  }
  const wanted = new Set(values.map(identityOf));
  if (values.length > 1 && wanted.has(undefined)) return undefined;
  const draws: number[] = [];
  for (let index = 0; index < MAX_DRAWS && wanted.size > 0; index++) {
    if (wanted.delete(identityOf(draw(index)))) draws.push(index);
  }
  return wanted.size === 0 ? draws : undefined;
}
