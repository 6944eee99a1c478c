import fc from "fast-check";
import { expect, test } from "vitest";
import { decode, encode } from "#evidence";
import { overStore, searched, Store, storyOf, writers } from "./fixtures/searches.js";

const factorial = (n) => (n < 2 ? 1 : n * factorial(n - 1));
/** The ways to interleave sequences of these lengths. */
const interleavings = (...lengths) =>
  lengths.reduce((ways, length) => ways / factorial(length), factorial(lengths.reduce((a, b) => a + b)));

async function enumerate(made, to = 5000) {
  const runs = [];
  const found = await searched(made, { strategy: "systematic", to }, (run) => runs.push(run));
  return { ...found, made: runs, distinct: new Set(runs.map(storyOf)).size };
}

test.each([[[0]], [[3]], [[0, 0, 0]], [[1, 1]], [[2, 1]], [[2, 2]], [[1, 1, 0]], [[20, 0]]])(
  "actors with %j calls are run once in each interleaving",
  async (calls) => {
    const expected = Math.round(interleavings(...calls.map((count) => 1 + 2 * count)));
    const { counts, made, distinct } = await enumerate(overStore(writers(...calls)));
    expect([counts.runs, counts.schedules, made.length, distinct]).toEqual(Array(4).fill(expected));
    expect(counts.exhausted).toBe(true);
  },
);

test("one actor's overlapping calls, and timers that are due together, are interleaved too", async () => {
  const overlapping = { one: ({ system }) => Promise.all([system.get("a"), system.get("b"), system.get("c")]) };
  expect((await enumerate(overStore(overlapping))).distinct).toBe(interleavings(2, 2, 2));
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const late = () => sleep(2).then(() => sleep(3));
  expect((await enumerate(overStore({ a: () => sleep(5), b: late }))).distinct).toBe(4);
  // Those of one delay keep the order in which they were set.
  expect((await enumerate(overStore({ a: () => sleep(5), b: () => sleep(5) }))).distinct).toBe(2);
});

test("schedules come in the order of their preemptions", async () => {
  const preemptions = ({ schedule }) =>
    schedule.filter(
      ({ actor }, at) =>
        actor !== schedule[at + 1]?.actor && schedule.slice(at + 1).some((later) => later.actor === actor),
    ).length;
  const costs = (await enumerate(overStore(writers(1, 1, 0)))).made.map(preemptions);
  expect(costs).toEqual(costs.toSorted());
  expect([costs.filter((cost) => cost === 0).length, costs.at(-1)]).toEqual([6, 4]);
});

test("it is exhausted by its last run, and not before", async () => {
  const flags = [];
  for (const runs of [19, 20]) flags.push((await enumerate(overStore(writers(1, 1)), runs)).counts.exhausted);
  expect(flags).toEqual([false, true]);
});

test("each fault is tried at each step that it can strike", async () => {
  const { counts, distinct } = await enumerate(
    overStore(writers(1, 1), { options: { faults: ["reject", "lose-reply"] } }),
  );
  // A rejected call has no reply step.
  const expected = interleavings(3, 3) + 2 * interleavings(2, 3) + 2 * interleavings(3, 3);
  expect([counts.runs, distinct, counts.exhausted]).toEqual([expected, expected, true]);
});

test.each([
  ["a constant", fc.constant({ n: 1 }), 1],
  ["a small range", fc.integer({ min: 1, max: 9 }), 9],
  [
    "a record of small choices",
    fc.record({ a: fc.boolean(), b: fc.constantFrom("x", "y", "z") }, { noNullPrototype: true }),
    6,
  ],
])("with %s for its input, each value gets every schedule", async (_, input, values) => {
  const { counts, made } = await enumerate(overStore(writers(1, 0), { input }));
  const pairs = new Set(made.map((run) => JSON.stringify(run.input) + storyOf(run)));
  expect([counts.runs, pairs.size, counts.exhausted]).toEqual([4 * values, 4 * values, true]);
});

let leaked = 0;
test.each([
  ["a large input", overStore(writers(1, 0), { input: fc.integer() })],
  ["an input of functions", overStore(writers(1, 0), { input: fc.constantFrom(Math.min, Math.max) })],
  ["Math.random", overStore({ one: ({ system }) => system.set("n", Math.random()) })],
  ["a delay", overStore(writers(1), { options: { faults: ["delay"] } })],
  ["world.random", overStore(writers(1), { setup: (world) => (world.random("a")(), world.control("s", new Store())) })],
  [
    "steps that change from run to run",
    overStore({ ...writers(1), other: ({ system }) => leaked++ % 3 > 0 || system.get("a") }),
  ],
])("with %s it is never exhausted, and uses all its runs", async (_, made) => {
  const { counts, verdict } = await enumerate(made, 60);
  expect([verdict, counts.runs, counts.exhausted]).toEqual(["PASS", 60, false]);
});

test("a failure that needs another input, or another random number, is found", async () => {
  const byInput = overStore(writers(1, 1), {
    input: fc.integer({ min: 0, max: 999 }),
    holds: (_, input) => input % 7 !== 3,
  });
  const byChance = overStore(
    { one: ({ system }) => system.set("n", Math.random()) },
    { holds: (data) => data.get("n") < 0.9 },
  );
  expect([(await enumerate(byInput)).verdict, (await enumerate(byChance)).verdict]).toEqual(["FAIL", "FAIL"]);
});

test("a search goes on from its progress, as another process would, with no run made twice", async () => {
  const stories = [];
  let findings;
  for (let from = 0; !findings?.exhausted; from += 10) {
    const range = { strategy: "systematic", from, to: from + 10, progress: decode(encode(findings?.progress)) };
    ({ findings } = await searched(overStore(writers(2, 1)), range, (run) => stories.push(storyOf(run))));
  }
  expect(stories).toEqual((await enumerate(overStore(writers(2, 1)))).made.map(storyOf));
});
