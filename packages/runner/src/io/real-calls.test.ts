import { describe, expect, test } from "vitest";
import { evidenceDigest } from "#evidence";
import { always, observations } from "#oracle";
import { explore } from "../../../../testing/explore.js";
import { scenario } from "../scenario.js";
import { inSession, searched } from "../search/fixtures/searches.js";
import { inputsOf } from "../search/inputs.js";
import { refine } from "../search/refine.js";
import { rerun } from "../search/rerun.js";
import { Connection, lockServer } from "./fixtures/lock-server.js";

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const marksIn = ({ schedule }) =>
  schedule.filter(({ point }) => point.endsWith("blocked")).map(({ actor, point }) => `${actor} ${point}`);

function within(milliseconds, work) {
  let timer;
  const late = new Promise((_, reject) => (timer = setTimeout(reject, milliseconds, new Error("timed out"))));
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** Each actor has a connection of its own. At the end the counter must be `total`. */
const against = (server, actors, { total = 2, options = {}, ...rest } = {}) => ({
  name: "test",
  setup(world) {
    Object.assign(server, { value: 0, queue: [] });
    const open = () => {
      const connection = new Connection(server.port);
      world.defer(() => connection.close());
      return world.control("db", connection, options);
    };
    return Object.fromEntries(Object.keys(actors).map((name) => [name, open()]));
  },
  actors: Object.fromEntries(Object.entries(actors).map(([name, body]) => [name, ({ system }) => body(system[name])])),
  inspect: ({ observe }) => observe("total", server.value),
  claims: { total: always(observations("total"), ({ value }) => value === total) },
  ...rest,
});

const both = (body) => ({ a: body, b: body });
const increment = async (db) => db.send(`SET ${(await db.send("GET")) + 1}`);
const locked = (body) => async (db) => {
  await db.send("LOCK");
  await body(db);
  await db.send("UNLOCK");
};
/** Reads before it has the lock. */
const staleIncrement = async (db) => {
  const value = await db.send("GET");
  await locked(() => db.send(`SET ${value + 1}`))(db);
};

async function runsOf(definition, to) {
  const runs = [];
  const { claims } = await searched(scenario(definition), { to }, (run) => runs.push(run));
  return { runs, verdicts: claims.map(({ verdict }) => verdict) };
}

async function expectReplays(made, run, times) {
  const input = (await inputsOf(made)).of(run);
  for (let time = 0; time < times; time++) {
    const again = await inSession((session) => rerun(session, made, input, run));
    expect([again.divergence, evidenceDigest(again.run)]).toEqual([undefined, evidenceDigest(run)]);
  }
}

describe("a call that waits for a lock", () => {
  test("lets the holder go on, and its schedule replays", async () => {
    const definition = against(await lockServer(), both(locked(increment)));
    const { runs, verdicts } = await runsOf(definition, 12);
    expect(verdicts).toEqual(["PASS", "PASS"]);
    const run = runs.find((each) => marksIn(each).length > 0);
    expect(marksIn(run).join()).toMatch(/^(\w) blocked,\1 unblocked$/);
    await expectReplays(scenario(definition), run, 2);
  });

  test("lets a holder sleep on virtual time, and does not time out before the holder wakes", async () => {
    const patient = async (db) => {
      await within(60_000, db.send("LOCK"));
      await sleep(30_000);
      await increment(db);
      await db.send("UNLOCK");
    };
    const { runs, verdicts } = await runsOf(against(await lockServer(), both(patient)), 3);
    expect([verdicts, runs.map(({ endTime }) => endTime)]).toEqual([["PASS", "PASS"], Array(3).fill(60_000)]);
  });

  test("times out when the holder sleeps for longer", async () => {
    const actors = { a: locked(() => sleep(5000)), b: (db) => sleep(1).then(() => within(100, db.send("LOCK"))) };
    const { runs, verdicts } = await runsOf(against(await lockServer(), actors, { total: 0 }), 1);
    expect(verdicts).toContain("FAIL");
    expect(runs[0].events.find(({ kind }) => kind === "incident")).toMatchObject({ actor: "b", time: 101 });
  });

  test("is no deadlock, though its socket is unref'd", async () => {
    const definition = against(await lockServer(), { a: (db) => db.send("HANG") }, { timeout: 900 });
    expect((await explore(definition)).verdicts.completes).toBe("INCONCLUSIVE timeout");
  });

  test("is told from a slow one by `waiters`, whatever the patience", async () => {
    const server = await lockServer((line) => (line === "GET" ? 15 : 0));
    const options = { patience: 1, waiters: () => server.queue.length - 1 };
    const { runs, verdicts } = await runsOf(against(server, both(locked(increment)), { options }), 8);
    const blocked = runs.flatMap(({ schedule }) => schedule.filter(({ point }) => point === "blocked"));
    expect([verdicts, new Set(blocked.map(({ nth }) => nth))]).toEqual([["PASS", "PASS"], new Set([1])]);
  });

  test("is still found when `waiters` throws", async () => {
    const options = { patience: 20, waiters: () => Promise.reject(new Error("no side connection")) };
    const { runs, verdicts } = await runsOf(against(await lockServer(), both(locked(increment)), { options }), 6);
    expect([verdicts, runs.some((run) => marksIn(run).length > 0)]).toEqual([["PASS", "PASS"], true]);
  });

  test("is not held to its recorded timeout once the lock is gone", async () => {
    const server = await lockServer();
    const holder = { locks: true };
    const actors = {
      a: async (db) => {
        await db.send(holder.locks ? "LOCK" : "GET");
        await sleep(5000);
        await db.send(holder.locks ? "UNLOCK" : "GET");
      },
      b: (db) => sleep(1).then(() => within(100, db.send("LOCK"))),
    };
    const made = scenario(against(server, actors, { total: 0 }));
    const { failure } = await searched(made, { to: 1 });
    holder.locks = false;
    const input = (await inputsOf(made)).of(failure.run);
    const { judgements } = await inSession((session) => rerun(session, made, input, failure.run));
    expect(judgements.map(({ verdict }) => verdict)).toEqual(["PASS", "PASS"]);
  });
});

describe("a server that serves its waiters in another order than it did", () => {
  /** `a` holds the lock while `b`, `c` and `d` come to wait for it. */
  async function queueing(body, rest) {
    const server = await lockServer();
    const waiter = (name, delay) => (db) => sleep(delay).then(() => locked(() => body(db, name))(db));
    const actors = { a: locked(() => sleep(10)), b: waiter("b", 1), c: waiter("c", 2), d: waiter("d", 3) };
    const options = { waiters: () => server.queue.length - 1 };
    return { server, definition: against(server, actors, { options, ...rest }) };
  }

  test.each([false, true])("is held to the recorded order (unfair at first: %s)", async (isUnfair) => {
    const { server, definition } = await queueing(increment, { total: 3 });
    server.isUnfair = isUnfair;
    const [run] = (await runsOf(definition, 1)).runs;
    expect(marksIn(run).slice(3).join("").replaceAll(" unblocked", "")).toBe(isUnfair ? "dcb" : "bcd");
    server.isUnfair = !isUnfair;
    await expectReplays(scenario(definition), run, 1);
  });

  test("gives a FAIL if its new order breaks a claim", async () => {
    const { server, definition } = await queueing((db, name) => db.send(`SET ${name === "d" ? 1 : 0}`), { total: 1 });
    const { runs, verdicts } = await runsOf(definition, 1);
    server.isUnfair = true;
    const made = scenario(definition);
    const input = (await inputsOf(made)).of(runs[0]);
    const { judgements, divergence } = await inSession((session) => rerun(session, made, input, runs[0]));
    expect([verdicts, judgements.map(({ verdict }) => verdict).sort()]).toEqual([
      ["PASS", "PASS"],
      ["FAIL", "PASS"],
    ]);
    expect(divergence.message).toContain("d's call was served first");
  });
});

describe("a call that is merely slow", () => {
  test("is waited for, and no timeout fires", async () => {
    const server = await lockServer(() => 120);
    const actors = { a: (db) => within(10, increment(db)), b: (db) => sleep(1000).then(() => increment(db)) };
    const { runs, verdicts } = await runsOf(against(server, actors), 1);
    expect([verdicts, marksIn(runs[0]), runs[0].endTime]).toEqual([["PASS", "PASS"], [], 1000]);
  });

  test("keeps its timeout from firing even after it has been taken for blocked", async () => {
    const server = await lockServer((line) => (line === "GET" ? 1000 : 0));
    const { runs, verdicts } = await runsOf(against(server, { a: (db) => within(10, increment(db)) }, { total: 1 }), 1);
    expect([verdicts, runs[0].endTime]).toEqual([["PASS", "PASS"], 0]);
  });

  test("leaves a failure that replays with one digest, whichever calls are slow each time", async () => {
    let requests = 0;
    const server = await lockServer(() => (++requests % 7 === 0 ? 40 : 0));
    const made = scenario(against(server, both(staleIncrement), { options: { patience: 10 } }));
    const { failure } = await searched(made);
    const { confirmed } = await inSession((session) => refine(session, made, failure, false));
    await expectReplays(made, confirmed.run, 3);
  });
});

test("a call that waits in its client's queue is served before the clock moves, and replays", async () => {
  const server = await lockServer((line) => (line === "SET 2" ? 30 : 0));
  const queued = async (db) => {
    await sleep(1);
    await Promise.all([db.send("LOCK"), within(100, db.send("SET 2"))]);
  };
  const definition = against(server, { a: locked(() => sleep(10)), b: queued });
  const { runs, verdicts } = await runsOf(definition, 6);
  expect([verdicts, new Set(runs.map(({ endTime }) => endTime))]).toEqual([["PASS", "PASS"], new Set([10])]);
  const isQueued = ({ events }) => events.find(({ input }) => input?.[0] === "SET 2").endTime === 10;
  await expectReplays(scenario(definition), runs.find(isQueued), 1);
});

test.each([{ patience: -1 }, { patience: "1s" }, { waiters: 3 }])("%o is bad input", async (options) => {
  const definition = against(await lockServer(), both(increment), { options });
  await expect(explore(definition)).rejects.toThrow(`"db": ${Object.keys(options)[0]} must be`);
});
