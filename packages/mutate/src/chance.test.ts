import fc from "fast-check";
import { expect, test } from "vitest";
import { chanceOf, doubtAboutKill } from "./chance.js";

const fresh = () => ({ passes: 1, isFlaky: false });

test("the chance is that of Fisher's exact test", () => {
  expect(chanceOf(3, 3, 5)).toBeCloseTo(1 / 56);
  expect(chanceOf(2, 4, 6)).toBeCloseTo(6 / 45);
});

test("a mutant that goes on failing is killed, and one that failed once is not", async () => {
  const doubtWith = (fails) =>
    doubtAboutKill(
      fresh(),
      async () => true,
      async () => fails,
    );
  expect(await doubtWith(true)).toBeUndefined();
  expect(await doubtWith(false)).toMatch(/failed in 1 of \d tries/);
});

test.each([0.02, 0.05, 0.2, 0.5])(
  "code that fails %d of the time kills under 1 in 100 harmless mutants",
  async (rate) => {
    const draws = fc.sample(fc.noBias(fc.nat(999)), { seed: 1, numRuns: 40_000 }).values();
    const fails = async () => draws.next().value < rate * 1000;
    const passes = async () => !(await fails());
    let killed = 0;
    for (let mutant = 0; mutant < 2000; mutant++)
      if ((await passes()) && (await fails()) && (await doubtAboutKill(fresh(), passes, fails)) === undefined) killed++;
    expect(draws.next().done).toBe(false);
    expect(killed).toBeLessThan(20);
  },
);
