import fc from "fast-check";
import { expect, test } from "vitest";
import { evidenceDigest } from "#evidence";
import { always, observations } from "#oracle";
import { explore } from "../../../../testing/explore.js";
import { Rng } from "../rng.js";
import { inSession, overStore, refined, searched, writers } from "./fixtures/searches.js";
import { replay } from "./replay.js";
import { switchesIn } from "./simpler.js";

/** Every order of the actors' steps, as lists of actors. */
function* orders(left, order = []) {
  if (left.every((count) => count === 0)) yield order;
  for (const [actor, count] of left.entries())
    if (count > 0) yield* orders(left.with(actor, count - 1), [...order, actor]);
}

/** The keys that `writers` set, in order. An actor's steps are its start, then a call and a reply for each key. */
function effectsOf(order) {
  const steps = [];
  return order.flatMap((actor) =>
    (steps[actor] = (steps[actor] ?? 0) + 1) % 2 === 0 ? `${actor}.${steps[actor] / 2 - 1}` : [],
  );
}

test.each([[[2, 2]], [[3, 2]], [[2, 1, 1]]])(
  "with %j calls, it reaches the fewest switches that brute force finds",
  async (calls) => {
    const fewest = new Map();
    for (const order of orders(calls.map((count) => 1 + 2 * count))) {
      const effects = effectsOf(order).join();
      const switches = order.filter((actor, at) => at > 0 && actor !== order[at - 1]).length;
      fewest.set(effects, Math.min(switches, fewest.get(effects) ?? Infinity));
    }
    for (let seed = 0; seed < 5; seed++) {
      // Any two orders of effects are the bug, however unlike, so that no small edit need lead from one to the other.
      const rng = Rng.of(seed, 0, "bug");
      const bugs = [rng.among([...fewest.keys()]), rng.among([...fewest.keys()])];
      const made = overStore(writers(...calls), { holds: (data) => !bugs.includes([...data.keys()].join()) });
      const { shrunk } = await refined(made, { seed, strategy: "random" });
      expect(switchesIn(shrunk.run.schedule)).toBe(Math.min(...bugs.map((bug) => fewest.get(bug))));
    }
  },
);

const add = async ({ system, input = 1 }) => system.set("n", ((await system.get("n")) ?? 0) + input);

test("bystanders leave the story, and the result replays as itself", async () => {
  const made = overStore({ ...writers(...Array(8).fill(4)), a: add, b: add }, { holds: (data) => data.get("n") === 2 });
  const { found, shrunk } = await refined(made, { strategy: "random" });
  expect(switchesIn(found.schedule)).toBeGreaterThan(50);
  expect(switchesIn(shrunk.run.schedule)).toBe(10);
  const { findings, divergence } = await inSession((session) =>
    replay(session, made, { runs: [shrunk.run], failed: true }),
  );
  expect([divergence, evidenceDigest(findings.tally.failed)]).toEqual([undefined, evidenceDigest(shrunk.run)]);
});

test("the input shrinks even where that changes the steps", async () => {
  const padded = async (context) => {
    for (let at = 0; at < context.input; at++) await context.system.get("n");
    await add(context);
  };
  const holds = (data, input) => input < 3 || data.get("n") === 2 * input;
  const { found, shrunk } = await refined(
    overStore({ a: padded, b: add }, { input: fc.integer({ min: 1, max: 30 }), holds }),
    { seed: 2 },
  );
  expect([found.input > 3, shrunk.run.input, switchesIn(shrunk.run.schedule)]).toEqual([true, 3, 2]);
});

test("needless faults go, and a delay becomes the least that still fails", async () => {
  async function timed({ system }) {
    for (let at = 0; at < 3; at++) await system.get(at);
    const before = Date.now();
    await system.get("timed");
    system.data.set("took", Date.now() - before);
  }
  const settings = { options: { faults: ["delay"] }, maxFaults: 4, holds: (data) => data.get("took") <= 1234 };
  const { found, shrunk } = await refined(overStore({ timed }, settings), { strategy: "random", seed: 2 });
  const delays = ({ events }) => events.filter(({ kind }) => kind === "fault").map(({ value }) => value);
  expect([delays(found).length > 1, delays(shrunk.run)]).toEqual([true, [1235]]);
});

test("a failure that does not repeat stays a failure, and names the first difference", async () => {
  let made = 0;
  const flaky = overStore({ one: ({ system }) => system.set("n", made++) }, { holds: (data) => data.get("n") !== 2 });
  const { repeats, shrunk, notes } = await refined(flaky);
  expect([repeats, shrunk]).toEqual([false, undefined]);
  expect(notes[0]).toMatch(/event 0, the call store\.set by one.*its input was \[ 'n', 2 \], then \[ 'n', 3 \]/);
  made = 0;
  expect((await searched(flaky)).verdict).toBe("FAIL");
});

test("an input that shrinks to no actors at all leaves the failure standing", async () => {
  const { run, verdicts } = await explore({
    input: fc.noBias(fc.array(fc.nat(), { maxLength: 30, size: "max" })),
    actors: (items) => Object.fromEntries(items.map((_, at) => [`a${at}`, ({ observe }) => observe("seen", at)])),
    claims: { alone: always(observations("seen"), ({ value }) => value === 0) },
  });
  expect([verdicts.alone, run.input]).toEqual(["FAIL counterexample", [0, 0]]);
});
