import { expect, test } from "vitest";
import { parentsOf } from "#evidence";
import { always, conclude, judgeRuns, causesOf, observations } from "#oracle";
import { explainClaim } from "#report";
import { inSession, overStore } from "./fixtures/searches.js";
import { searchWhole, stagesIn } from "./pipeline.js";
import { replay } from "./replay.js";

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function explained(made, shrink = true, seed = 1) {
  const plan = { seed, strategy: "mix", from: 0, to: 2000, shrink };
  const { account } = await inSession((session) => searchWhole(stagesIn(session, made), made, plan));
  const { verdict, cause } = account.claims[0];
  expect(verdict).toBe("FAIL");
  const [race, swapped] = [
    [0, cause?.race],
    [cause?.passing.run, cause?.passing.race],
  ].map(([run, ids]) => ids?.map((id) => account.runs[run].events[id]));
  return { ...account, cause, race, swapped, calls: race?.map(({ name, input }) => `${name} ${input[0]}`) };
}

const counter =
  (padding = 0) =>
  async ({ system }) => {
    for (let at = 0; at < padding; at++) await system.get("other");
    const count = (await system.get("n")) ?? 0;
    for (let at = 0; at < padding; at++) await system.set("log", at);
    await system.set("n", count + 1);
  };
const counting = (padding) =>
  overStore({ a: counter(padding), b: counter(padding) }, { holds: (data) => data.get("n") === 2 });

test("a lost update is one's read and the other's write, among calls that play no part", async () => {
  const { calls, race, swapped } = await explained(counting(5));
  expect(calls).toEqual(["store.get n", "store.set n"]);
  expect(race[0].actor).not.toBe(race[1].actor);
  expect([race[0].effect < race[1].effect, swapped[0].effect < swapped[1].effect]).toEqual([true, false]);
  expect(swapped.map(({ actor }) => actor)).toEqual(race.map(({ actor }) => actor));
});

test("the passing run is kept and not counted, and replay and judge keep the cause", async () => {
  const made = counting();
  const { runs, claims, cause, counts } = await explained(made);
  expect(claims[1].evidence).toBe(counts.runs);
  expect(judgeRuns(made.claims, [runs[cause.passing.run]]).verdict).toBe("PASS");
  expect(judgeRuns(made.claims, runs, causesOf(claims)).claims[0].cause).toEqual(cause);
  const again = await inSession((session) => replay(session, made, { runs, failed: true, causes: causesOf(claims) }));
  expect([again.divergence, conclude(again.findings.tally).claims[0].cause]).toEqual([undefined, cause]);
});

test("a cause is dropped once its passing run fails, and found anew once the code has changed", async () => {
  const { runs, claims } = await explained(counting());
  const causes = causesOf(claims);
  expect(
    judgeRuns({ holds: always(observations("holds"), () => false) }, runs, causes).claims[0].cause,
  ).toBeUndefined();
  const { findings } = await inSession((session) => replay(session, counting(1), { runs, failed: true, causes }));
  const today = conclude(findings.tally);
  expect(today.claims[0].cause.race.map((id) => today.runs[0].events[id].input[0])).toEqual(["n", "n"]);
});

test("two branches of one actor can race", async () => {
  const both = (context) => Promise.all([counter(2)(context), counter(2)(context)]);
  const { calls } = await explained(overStore({ both }, { holds: (data) => data.get("n") === 2 }));
  expect(calls).toEqual(["store.get n", "store.set n"]);
});

test("branches that run the same lines are told apart, and a read is never set against its own write", async () => {
  async function late(context) {
    for (let at = 0; at < 3; at++) await context.system.get("other");
    await counter()(context);
  }
  const both = (context) => Promise.all([counter()(context), late(context)]);
  for (const seed of [1, 2, 3]) {
    const { race, runs } = await explained(overStore({ both }, { holds: (data) => data.get("n") === 2 }), true, seed);
    expect(race.map(({ name }) => name)).toEqual(["store.get", "store.set"]);
    expect(parentsOf(runs[0].events).get(race[1])).not.toBe(race[0]);
  }

  const twins = async ({ system }) => system.data.set("got", await Promise.all([1, 2].map((n) => system.set("n", n))));
  const { race } = await explained(overStore({ twins }, { holds: (data) => data.get("n") === 2 }));
  expect(race.map(({ input }) => input[1])).toEqual([2, 1]);
});

test("an actor that loses a race without a trace is named by its start", async () => {
  async function save({ system }) {
    if (system.data.get("busy")) return;
    system.data.set("busy", true);
    await system.set("saves", (system.data.get("saves") ?? 0) + 1);
    system.data.delete("busy");
  }
  const account = await explained(overStore({ a: save, b: save }, { holds: (data) => data.get("saves") === 2 }));
  expect(account.race).toBeUndefined();
  expect(explainClaim(account, "holds")).toMatch(/Cause: .*\b([ab])'s start\..*⇉ \1 starts, and records nothing/s);
});

test("a window of a few microtasks is explained by the two steps that overlapped", async () => {
  const actors = {
    async user({ system }) {
      await system.get("key");
      system.data.set("open", true);
      for (let hops = 0; hops < 3; hops++) await null;
      system.data.delete("open");
    },
    intruder: ({ system }) => void (system.data.has("open") && system.data.set("broken", true)),
  };
  const account = await explained(overStore(actors, { holds: (data) => !data.has("broken") }));
  expect(explainClaim(account, "holds")).toMatch(
    /Cause: Two steps overlapped: intruder's start came \d+ microtasks? after .*user's .*⇉ intruder's start came/s,
  );
});

test("a failure in every order has no cause, nor has one that was not shrunk", async () => {
  expect((await explained(overStore({ a: counter(), b: counter() }, { holds: () => false }))).cause).toBeUndefined();
  expect((await explained(counting(), false)).cause).toBeUndefined();
});

test("an order that mends one claim and breaks another is no cause", async () => {
  const claims = {
    holds: always(observations("holds"), (o) => o.value),
    not: always(observations("holds"), (o) => !o.value),
  };
  const write =
    (value) =>
    ({ system }) =>
      system.set("n", value);
  const made = overStore({ a: write(1), b: write(2) }, { holds: (data) => data.get("n") === 1, claims });
  const plan = { seed: 1, strategy: "mix", from: 0, to: 100 };
  const { account } = await inSession((session) => searchWhole(stagesIn(session, made), made, plan));
  expect(account.claims.map(({ verdict }) => verdict)).toContain("FAIL");
  expect(account.claims.map(({ cause }) => cause)).toEqual([undefined, undefined, undefined]);
});

test("a fault is named if the failure needs it", async () => {
  async function payer({ system }) {
    const pay = () => system.set(`payment ${system.data.size}`, 1);
    await pay().catch(pay);
  }
  const { cause, runs } = await explained(
    overStore({ payer }, { holds: (data) => data.size === 1, options: { faults: ["lose-reply"] } }),
  );
  expect([cause.race, runs[0].events[cause.fault].name]).toEqual([undefined, "lose-reply"]);
  expect(runs[cause.passing.run].events.map(({ kind }) => kind)).not.toContain("fault");
});

test("where a delay turns two steps round, it names both and the delay", async () => {
  const actors = {
    early: ({ system }) => system.set("n", 1),
    late: ({ system }) =>
      sleep(5000)
        .then(() => system.get("n"))
        .then((n) => system.data.set("seen", n)),
  };
  const { cause, calls, runs } = await explained(
    overStore(actors, { holds: (data) => data.get("seen") === 1, options: { faults: ["delay"] } }),
  );
  expect([calls, runs[0].events[cause.fault].name]).toEqual([["store.get n", "store.set n"], "delay"]);
});
