import { describe, expect, test } from "vitest";
import { sha256 } from "#evidence";
import { STRATEGY_NAMES } from "../strategies/sampler.js";
import { overStore, searched, storyOf, writers } from "./fixtures/searches.js";

async function storiesOf(made, range) {
  const stories = [];
  await searched(made, range, (run) => stories.push(storyOf(run)));
  return stories;
}

const lossy = () => overStore(writers(2, 1, 2), { options: { faults: ["reject", "delay"] } });

test("a seed produces the same schedules in every version", async () => {
  const pins = {};
  for (const strategy of STRATEGY_NAMES) {
    const stories = [];
    for (const made of [lossy(), overStore(writers(3, 2))])
      stories.push(...(await storiesOf(made, { strategy, seed: 7, to: 70 })));
    pins[strategy] = sha256(stories.join("\n")).slice(0, 12);
  }
  expect(pins).toMatchInlineSnapshot(`
    {
      "mix": "9da295b77411",
      "pct": "1273ec26105a",
      "pos": "091a59a74481",
      "random": "855154d94e14",
      "systematic": "f8e4f5929053",
    }
  `);
  expect(await storiesOf(overStore(writers(1, 1)), { seed: 7, to: 3 })).toMatchInlineSnapshot(`
    [
      "w0:s1 w1:s1 w0:c1 w0:r1 w1:c1 w1:r1",
      "w1:s1 w0:s1 w0:c1 w0:r1 w1:c1 w1:r1",
      "w0:s1 w1:s1 w0:c1 w0:r1 w1:c1 w1:r1",
    ]
  `);
});

test.each(STRATEGY_NAMES)("with %s, a run is the same wherever its range starts", async (strategy) => {
  const whole = await storiesOf(lossy(), { strategy, to: 50 });
  const { counts, runs } = await searched(lossy(), { strategy, from: 41, to: 44 });
  expect([counts.runs, runs.map(storyOf)]).toEqual([3, whole.slice(41, 44)]);
});

test("a failure before a range is not that range's to report", async () => {
  let made = 0;
  const { verdict, counts } = await searched(overStore(writers(1, 1), { holds: () => made++ > 0 }), { from: 5, to: 9 });
  expect([made, verdict, counts.runs]).toEqual([5, "PASS", 4]);
});

describe.each(STRATEGY_NAMES)("%s", (strategy) => {
  const poll =
    (key) =>
    async ({ system }) => {
      while (!(await system.get(key)));
    };
  const relay = async (context) => {
    await poll("first")(context);
    await context.system.set("second", true);
  };
  const actors = { last: poll("second"), relay, setter: ({ system }) => system.set("first", true) };

  test.each([
    ["with no fault", {}, 60],
    ["when a delay holds what they wait for", { faults: ["delay"] }, 34],
  ])("lets pollers end %s", async (_, options, to) => {
    let longest = 0;
    const see = ({ schedule }) => (longest = Math.max(longest, schedule.length));
    const { verdict, counts } = await searched(overStore(actors, { options }), { strategy, to }, see);
    expect([verdict, counts.runs, counts.exhausted]).toEqual(["PASS", to, false]);
    expect(longest).toBeLessThan(3000);
  });

  test("finds a race among one actor's overlapping calls", async () => {
    const add = async (store) => store.set("n", ((await store.get("n")) ?? 0) + 1);
    const both = { one: ({ system }) => Promise.all([add(system), add(system)]) };
    const made = overStore(both, { holds: (data) => data.get("n") === 2 });
    expect((await searched(made, { strategy })).verdict).toBe("FAIL");
  });
});

test("mix holds a step back across a thousand others within a few runs", async () => {
  const actors = {
    slow: async ({ system }) => system.set("copy", await system.get("phase")),
    async busy({ system }) {
      for (let at = 0; at < 500; at++) await system.set(`row ${at}`, at);
      await system.set("phase", "done");
      await system.set("copy", "done");
    },
  };
  const made = overStore(actors, { holds: (data) => data.get("copy") === "done" });
  expect((await searched(made, { to: 8 })).verdict).toBe("FAIL");
  expect((await searched(made, { to: 8, strategy: "random" })).verdict).toBe("PASS");
});

test("mix finds a fault that matters in only one pass of a long loop", async () => {
  async function sender({ system }) {
    for (let at = 0; at < 40; at++) await system.set(at, true).catch(() => at === 27 && system.data.set("bug", true));
  }
  const made = overStore({ sender }, { options: { faults: ["reject"] }, holds: (data) => !data.has("bug") });
  for (const seed of [1, 2, 3]) expect((await searched(made, { seed, to: 256 })).verdict).toBe("FAIL");
});
