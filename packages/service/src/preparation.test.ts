import { expect, test } from "vitest";
import { Preparation } from "./preparation.js";

const ROUND = { lines: false, isLive: false };
const SOUND = { failed: [], statuses: [201, 201], written: ["orders"], reads: 2 };
const FAILING = { ...SOUND, failed: ["once"] };

/** Makes runs of a service that gives `outcomeOf(n)` in its nth run since it started. Returns what counted. */
async function counted(runs, outcomeOf, uses = 0) {
  const deployment = {
    isRunning: true,
    isUsed: uses > 0,
    starts: 1,
    restart: async () => void (([deployment.isUsed, uses] = [false, 0]), deployment.starts++),
    restore: async () => undefined,
    checkpoint: async () => ({ start: deployment.starts }),
  };
  const preparation = new Preparation(deployment);
  const outcomes = [];
  while (outcomes.length < runs) {
    await preparation.begin(undefined, ROUND);
    const outcome = outcomeOf(++uses, outcomes.length);
    if (!preparation.doubts(outcome)) outcomes.push(outcome);
  }
  return { outcomes, starts: deployment.starts, restartsEachRun: preparation.restartsEachRun };
}

test("a service with no memory starts once", async () => {
  expect(await counted(5, () => SOUND)).toMatchObject({ starts: 1, restartsEachRun: false });
});

test.each([1, 2])(
  "after another scenario, a run that makes %i of its 2 reads is compared with a new start",
  async (reads) => {
    expect(await counted(3, (uses) => (uses > 1 ? { ...SOUND, reads } : SOUND), 1)).toMatchObject({
      outcomes: [SOUND, SOUND, SOUND],
      restartsEachRun: reads < 2,
    });
  },
);

test("a real failure counts, and costs one restart however often it comes", async () => {
  expect(await counted(4, (_, run) => (run > 0 ? FAILING : SOUND))).toEqual({
    outcomes: [SOUND, FAILING, FAILING, FAILING],
    starts: 2,
    restartsEachRun: false,
  });
});

test.each([
  ["fails its second run", 2, FAILING, true],
  ["fails its fifth", 5, FAILING, true],
  ["does nothing after a few runs", 4, { ...SOUND, written: [] }, true],
  ["writes elsewhere the second time", 2, { ...SOUND, written: ["log"] }, true],
  ["reads from a cache the second time", 2, { ...SOUND, reads: 1 }, true],
  ["meets a rate limit", 4, { ...FAILING, statuses: [201, 429] }, false],
])("no run counts that memory has changed, in a service that %s", async (_what, from, changed, restartsEachRun) => {
  expect(await counted(8, (uses) => (uses >= from ? changed : SOUND))).toMatchObject({
    outcomes: Array.from({ length: 8 }, () => SOUND),
    restartsEachRun,
  });
});
