import fc from "fast-check";
import { expect, test } from "vitest";
import { always, conclude, observations } from "#oracle";
import { scenario } from "../scenario.js";
import { Scripted } from "../strategies/scripted.js";
import { inSession, overStore, searched } from "./fixtures/searches.js";
import { replay } from "./replay.js";

/** Two actors append to a log. The bug is one order among millions, so a fresh search does not find it. */
const BUG = "aaabbbbaaaaabbbaaabbbbba";

function version({ method = "append", before = 0, between = false, isFixed = false }) {
  const actor =
    (letter) =>
    async ({ system }) => {
      for (let at = 0; at < before; at++) await system.trace();
      for (let at = 0; at < 12; at++) {
        await system[method](letter);
        if (between) await system.trace();
      }
    };
  function setup(world) {
    const data = [];
    return world.control("log", { data, [method]: async (letter) => void data.push(letter), trace: async () => {} });
  }
  return overStore(
    { a: actor("a"), b: actor("b") },
    { setup, runs: 100, holds: (data) => isFixed || data.join("") !== BUG },
  );
}

function failingRun() {
  const counts = { a: 0, b: 0 };
  const start = (actor) => ({ actor, point: "start", name: "start", nth: 1 });
  const calls = [...BUG].flatMap((actor) => {
    const nth = ++counts[actor];
    return ["call", "reply"].map((point) => ({ actor, point, name: "log.append", nth }));
  });
  const strategy = new Scripted([start("a"), start("b"), ...calls]);
  const plan = { origin: { seed: 1, index: 0, shrinks: [] }, strategy, sources: false };
  return inSession(async (session) => (await session.trial(version({}), plan)).run);
}

async function replayed(edits) {
  const runs = [await failingRun()];
  const { findings, divergence } = await inSession((session) =>
    replay(session, version(edits), { runs, failed: ["holds"] }),
  );
  return [conclude(findings.tally).verdict, divergence !== undefined];
}

test("the recorded order fails as it was, and a fresh search misses it", async () => {
  expect(await replayed({})).toEqual(["FAIL", false]);
  expect((await searched(version({}))).verdict).toBe("PASS");
});

test.each([
  ["its method is renamed", { method: "push" }],
  ["calls are added before it", { before: 3 }],
  ["a call is added at every step", { between: true }],
  ["all of these happen at once", { method: "push", before: 3, between: true }],
])("a bug that only moved is found again when %s", async (_, edits) => {
  expect(await replayed(edits)).toEqual(["FAIL", true]);
});

test("a bug that was repaired passes, after a search", async () => {
  expect(await replayed({ method: "push", isFixed: true })).toEqual(["PASS", true]);
});

test("an input with methods that cannot be drawn again fails no correct code, and hides no bug", async () => {
  let made = 0;
  class Order {
    id = made++;
    constructor(readonly size) {}
    total() {
      return this.size;
    }
  }
  const shop = (arbitrary, most) =>
    overStore(
      { buyer: ({ system, input }) => system.set("total", input.total()) },
      { input: arbitrary.map((size) => new Order(size)), runs: 100, holds: (data) => data.get("total") <= most },
    );
  const { runs } = await searched(shop(fc.constant(9), 8));
  const verdictWith = async (most) => {
    const today = shop(fc.noBias(fc.nat(9)), most);
    const { findings } = await inSession((session) => replay(session, today, { runs, failed: ["holds"] }));
    return conclude(findings.tally).claims.map(({ verdict }) => verdict);
  };
  expect(await verdictWith(9)).toEqual(["PASS", "PASS"]);
  expect(await verdictWith(8)).toEqual(["FAIL", "PASS"]);
});

test.each([
  [4, "FAIL", 4, "not its timing"],
  [100, "PASS", 10, "did not return in 10 tries"],
])("a live failure that comes once in %i runs is replayed as %s", async (period, verdict, tries, note) => {
  let made = 0;
  const live = scenario({
    name: "live",
    time: "real",
    setup() {},
    actors: { a: ({ observe }) => observe("turn", made++ % period) },
    claims: { late: always(observations("turn"), ({ value }) => value > 0) },
  });
  const runs = [(await searched(live, { to: 1 })).failure.run];
  const { findings } = await inSession((session) => replay(session, live, { runs, failed: ["late"] }));
  expect([conclude(findings.tally).verdict, findings.tally.runs]).toEqual([verdict, tries]);
  expect(findings.notes.at(-1)).toContain(note);
});
