import { AsyncLocalStorage } from "node:async_hooks";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { LIMITS } from "#evidence";
import { actions, always, calls, faults, observations, sometimes } from "#oracle";
import { explore } from "../../../../testing/explore.js";
import { scenario } from "../scenario.js";
import { switchesIn } from "../search/simpler.js";

class Counter {
  value = 0;
  async get() {
    return this.value;
  }
  async set(value) {
    this.value = value;
  }
  async add() {
    this.value++;
  }
}

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const counter = (options) => (world) => world.control("counter", new Counter(), options);
const inspect = ({ system, observe }) => observe("value", system.value);
const valueIs = (...allowed) => ({ value: always(observations("value"), ({ value }) => allowed.includes(value)) });
const add = ({ system }) => system.add();
const plain = { setup: counter(), actors: { one: add }, inspect, claims: valueIs(1) };

describe("completes", () => {
  test.each([
    ["an actor throws", () => Promise.reject(new Error("no")), "FAIL uncaught-error"],
    ["a timer throws", () => (setTimeout(() => JSON.parse("{"), 1), pause(5)), "FAIL uncaught-error"],
    ["a rejection is not handled", () => void Promise.reject(new Error("no")), "FAIL unhandled-rejection"],
  ])("fails when %s", async (_title, other, verdict) => {
    expect((await explore({ ...plain, actors: { one: add, other } })).verdicts.completes).toBe(verdict);
  });

  test.each(["setup", "inspect"])("nothing passes when %s throws, and clean-ups run last first", async (part) => {
    const log = [];
    const fail = (name) => (name === part ? JSON.parse("{") : undefined);
    const setup = (world) => {
      world.defer(() => log.push("first"));
      world.defer(() => pause(10).then(() => log.push("second")));
      return fail("setup") ?? counter()(world);
    };
    const { verdicts } = await explore(
      { ...plain, setup, inspect: (context) => inspect(context) ?? fail("inspect") },
      { runs: 1 },
    );
    expect(Object.values(verdicts)).toEqual(Array(2).fill(`INCONCLUSIVE ${part}-error`));
    expect(log).toEqual(["second", "first"]);
  });

  test("an injected fault that merely propagates is no failure, and leaves no result", async () => {
    const { verdict } = await explore({
      setup: counter({ faults: ["reject"] }),
      actors: {
        one: ({ system }) =>
          system.add().then(
            () => "added",
            (cause) => Promise.reject(new Error("wrapped", { cause })),
          ),
      },
      inspect: ({ results, observe }) => observe("result", results.one),
      claims: { struck: sometimes(observations("result"), ({ value }) => value === undefined) },
    });
    expect(verdict).toBe("PASS");
  });

  test("a control that no actor reaches is not-reached", async () => {
    const setup = async (world) => {
      await world.control("spare", new Counter()).add();
      return counter()(world);
    };
    expect((await explore({ ...plain, setup })).verdicts.completes).toBe("INCONCLUSIVE not-reached");
  });

  test("inspect waits for calls that the actors did not wait for", async () => {
    expect((await explore({ ...plain, actors: { one: ({ system }) => void system.add() } })).verdict).toBe("PASS");
  });
});

describe("faults", () => {
  const acting = (options, body = (system) => system.add(), actOptions) => ({
    setup: counter(options),
    actors: { one: ({ system, act }) => act("add", null, () => body(system), actOptions).catch(() => undefined) },
    inspect,
  });
  const outcomes = async (definition) => {
    const found = new Set();
    const note = ({ outcome }) => !!found.add(outcome);
    await explore({ ...definition, claims: { note: always(actions("add"), note) } }, { runs: 200 });
    return [...found].sort();
  };

  test("a rejected call is refused, and a lost reply is unknown", async () => {
    expect(await outcomes(acting({ faults: ["reject"] }))).toEqual(["ok", "refused"]);
    expect(await outcomes(acting({ faults: ["lose-reply"] }))).toEqual(["ok", "unknown"]);
  });

  test("an action is not refused once one of its calls has had an effect", async () => {
    const twice = (system) => system.add().then(() => system.add());
    expect(await outcomes(acting({ faults: ["reject"] }, twice))).toEqual(["error", "ok", "refused"]);
  });

  test("an action that gives up on a call in flight is unknown", async () => {
    const impatient = (system) => Promise.race([system.add(), pause(5).then(() => Promise.reject(new Error("slow")))]);
    expect(await outcomes(acting({ faults: ["delay"] }, impatient))).toEqual(["ok", "unknown"]);
    expect(await outcomes(acting({}, impatient))).toEqual(["ok"]);
  });

  test("classify has the last word", async () => {
    const throwing = (system) => system.get().then(() => JSON.parse("{"));
    expect(await outcomes(acting({}, throwing))).toEqual(["error"]);
    expect(await outcomes(acting({}, throwing, { classify: () => "refused" }))).toEqual(["refused"]);
  });

  test.each([
    [{}, undefined, 1],
    [{}, 2, 2],
    [{}, 0, 0],
    [{ maxFaults: 3 }, undefined, 3],
    [{ maxFaults: 3 }, 2, 2],
  ])("with the options %j and maxFaults %s, at most %i strike", async (options, maxFaults, most) => {
    let greatest = 0;
    await explore(
      {
        setup: counter({ faults: ["duplicate"], ...options }),
        actors: { one: ({ system }) => Promise.all([system.add(), system.add(), system.add(), system.add()]) },
        inspect: ({ system }) => (greatest = Math.max(greatest, system.value - 4)),
        claims: { any: sometimes(calls()) },
        maxFaults,
      },
      { runs: 300 },
    );
    expect(greatest).toBe(most);
  });

  test("a delay stays within maxDelay", async () => {
    const claims = {
      within: always(faults("delay"), ({ value }) => value <= 40),
      long: sometimes(faults(), ({ value }) => value > 30),
    };
    expect((await explore({ ...acting({ faults: ["delay"], maxDelay: 40 }), claims }, { runs: 200 })).verdict).toBe(
      "PASS",
    );
  });
});

describe("recording", () => {
  test("an observation is a copy, and each run has its own input", async () => {
    const { verdict } = await explore({
      input: fc.constant({ items: [1] }),
      actors: { one: ({ input, observe }) => (observe("items", input.items), input.items.push(2)) },
      claims: { same: always(observations("items"), ({ value }) => value.join() === "1") },
    });
    expect(verdict).toBe("PASS");
  });

  test("events past the limit are a gap, so nothing passes", async () => {
    const flood = ({ observe }) => {
      for (let count = 0; count <= LIMITS.events; count++) observe("n", count < LIMITS.events);
    };
    const claims = { early: always(observations("n"), ({ value }) => value) };
    const { verdicts } = await explore({ actors: { flood }, claims, timeout: 60_000 }, { runs: 1 });
    expect(verdicts.early).toBe("INCONCLUSIVE gap");
  });

  test("a secret is in no event, even one recorded before it was named", async () => {
    const { run } = await explore({
      setup: (world) => (world.observe("early", "key=hunter22"), world.secret("hunter22")),
      actors: { one: ({ system }) => Promise.reject(new Error(`bad ${system}`)) },
      claims: { any: sometimes(observations()) },
    });
    expect(run.events.map((event) => event.value ?? event.error.message)).toEqual(["key=⟦secret 1⟧", "bad ⟦secret 1⟧"]);
  });

  test.each([
    ["before", true],
    ["after", false],
  ])("a secret that is named %s the steps is in no name of the schedule", async (_when, isEarly) => {
    const found = await explore({
      setup(world) {
        if (isEarly) world.secret("hunter22");
        else world.defer(() => world.secret("hunter22"));
        return world.control("pg://app:hunter22@db", async () => 1);
      },
      actors: { "user hunter22": async ({ system, observe }) => observe("got", await system()) },
      claims: { two: always(observations("got"), ({ value }) => value === 2) },
    });
    expect(JSON.stringify(found)).not.toContain("hunter22");
    const actor = isEarly ? "user ⟦secret 1⟧" : "⟦actor 1⟧";
    expect(found.run.schedule.at(-1)).toMatchObject({ actor, name: "pg://app:⟦secret 1⟧@db" });
    expect([found.repeats, found.notes.length === 0]).toEqual([true, isEarly]);
  });

  test("a race repeats and shrinks though its actors' names turn secret as they run", async () => {
    const signIn =
      (name) =>
      async ({ system: { store, secret } }) => {
        secret(name);
        await store.set((await store.get()) + 1);
      };
    const found = await explore({
      setup: (world) => ({ store: counter()(world), secret: (name) => world.secret(name) }),
      actors: Object.fromEntries(["user-1", "user-2", "user-3", "start"].map((name) => [name, signIn(name)])),
      inspect: ({ system, observe }) => observe("value", system.store.value),
      claims: valueIs(4),
    });
    expect(JSON.stringify(found)).not.toContain("user-");
    expect([found.verdict, found.repeats, found.notes]).toEqual(["FAIL", true, []]);
    expect(switchesIn(found.run.schedule)).toBe(4);
  });

  test("a secret is in no warning about a shared resource", async () => {
    const warn = vi.spyOn(console, "error").mockImplementation(() => undefined);
    onTestFinished(() => warn.mockRestore());
    const dispose = () => Promise.reject(new Error("no login for hunter22"));
    await explore({
      ...plain,
      setup: (world) => (world.secret("hunter22"), world.once("db", () => 1, dispose), counter()(world)),
    });
    expect(warn.mock.calls).toEqual([['warning: could not dispose of "db": no login for ⟦secret 1⟧']]);
  });

  test("a secret inside the input is bad input", async () => {
    const definition = {
      ...plain,
      input: fc.constant(["hunter22"]),
      setup: (world) => (world.secret("hunter22"), counter()(world)),
    };
    await expect(explore(definition)).rejects.toThrow("its input holds a secret");
  });

  test("a step belongs to the actor that made it, after a lock has changed hands", async () => {
    const locked =
      (name) =>
      ({ system }) =>
        (system.turn = system.turn.then(() => system.counter.set(name)));
    const { verdict } = await explore({
      setup: (world) => ({ counter: counter()(world), turn: Promise.resolve() }),
      actors: { ann: locked("ann"), bob: locked("bob") },
      claims: { own: always(calls(), ({ actor, input }) => actor === input[0]) },
    });
    expect(verdict).toBe("PASS");
  });

  test("a user's AsyncLocalStorage reaches into calls and timers", async () => {
    const storage = new AsyncLocalStorage();
    const { verdict } = await explore({
      setup: (world) =>
        world.control("read", () => new Promise((resolve) => setTimeout(() => resolve(storage.getStore()), 5))),
      actors: Object.fromEntries(["a", "b"].map((name) => [name, ({ system }) => storage.run(name, system)])),
      claims: { own: always(calls(), ({ actor, output }) => actor === output) },
    });
    expect(verdict).toBe("PASS");
  });
});

test.each([
  [{ claims: {} }, "has no claims"],
  [{ actors: {} }, "has no actors"],
  [{ actors: { one: 1 } }, 'the actor "one" is not a function'],
  [{ actors: { async *one() {} } }, 'the actor "one" is a generator'],
  [{ expectFail: "typo" }, "expectFail names no claim"],
  [{ runs: 0 }, "runs must be"],
  [{ inspects() {} }, '"inspects" is not one of'],
  [{ input: 5 }, "must be a fast-check arbitrary"],
])("a scenario with %j is bad input", (change, message) => {
  expect(() => scenario({ name: "bad", ...plain, ...change })).toThrow(message);
});

test("fc.pre is a misuse, and no fault of the system", async () => {
  await expect(explore({ ...plain, actors: { one: () => fc.pre(false) } })).rejects.toThrow("filter the input");
});

test("the system's own error is a failure, even if it is named BadInput", async () => {
  const error = Object.assign(new Error("no"), { name: "BadInput" });
  const { verdicts } = await explore({ ...plain, actors: { one: () => Promise.reject(error) } });
  expect(verdicts.completes).toBe("FAIL uncaught-error");
});

test.each([
  ["as a plain object's cause", (cause) => ({ cause }), "PASS holds"],
  ["as a library wraps it", (originalError) => Object.assign(new Error("no"), { originalError }), "PASS holds"],
  ["from a clean-up", (error) => Object.assign(new Error("no"), { error, suppressed: 1 }), "PASS holds"],
  ["in a failed assertion", (actual) => Object.assign(new Error("no"), { actual }), "FAIL uncaught-error"],
])("an injected fault that leaves an actor %s", async (_title, wrap, verdict) => {
  const { verdicts, counts } = await explore(
    {
      setup: (world) => world.control("call", async () => {}, { faults: ["reject"] }),
      actors: { one: ({ system }) => system().catch((error) => Promise.reject(wrap(error))) },
      claims: { any: sometimes(calls()) },
    },
    { runs: 10 },
  );
  expect([verdicts.completes, counts.faults > 0]).toEqual([verdict, true]);
});
