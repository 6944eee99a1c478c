import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { actions, always, calls, observations, sometimes } from "#oracle";
import { explore } from "../../../../../testing/explore.js";
import { postgres, redis } from "../../../../../testing/servers.js";
import { scenario } from "../../scenario.js";
import { inSession } from "../../search/fixtures/searches.js";
import { inputsOf } from "../../search/inputs.js";
import { isSameRun, rerun } from "../../search/rerun.js";
import { triesFor } from "../../search/server-order.js";
import { installGlobals } from "../../session.js";
import { Plain } from "../../strategies/plain.js";
import { Scripted } from "../../strategies/scripted.js";

installGlobals();

const ignore = () => undefined;
const is = (want) => ({ holds: always(observations("v"), ({ value }) => value === want) });
const verdictsOf = ({ verdicts }) =>
  Object.values(verdicts)
    .map((each) => each.split(" ")[0])
    .join(" ");
const stepsOf = ({ run }) => run.schedule.map(({ actor, point, name, nth }) => [actor, point, name, nth]);

const causeIn = ({ claims, run }) => claims[0].cause?.race.map((id) => run.events[id].input);

describe("PostgreSQL", () => {
  let server, pool;
  const poolOf = (options) =>
    new pg.Pool({ connectionString: server.url, idleTimeoutMillis: 0, ...options })
      .on("error", ignore)
      .on("connect", (client) => client.on("error", ignore));
  beforeAll(async () => {
    server = await postgres();
    pool = poolOf();
    await pool.query("CREATE TABLE cells AS SELECT 0 AS n");
  });
  afterAll(() => pool.end().finally(server.stop));

  const reset = async () => (await pool.query("UPDATE cells SET n = 0"), pool);
  const read = async (db, lock = "") => (await db.query(`SELECT n FROM cells ${lock}`)).rows[0].n;
  const inspect = async ({ observe }) => observe("v", await read(pool));
  const adding =
    (lock, between = ignore) =>
    async ({ system }) => {
      const db = await system.connect();
      await db.query("BEGIN");
      const n = await read(db, lock);
      await between();
      await db.query("UPDATE cells SET n = $1", [n + 1]);
      await db.query("COMMIT");
      db.release();
    };
  const race = (actor, more, runs = 15) =>
    explore({ setup: reset, actors: { a: actor, b: actor }, inspect, claims: is(2), ...more }, { runs });

  test("a lost update is found with its statements and rows", async () => {
    const found = await race(adding(""));
    expect(verdictsOf(found)).toBe("FAIL PASS");
    expect(found.run.events.find(({ input }) => input?.[0].startsWith("SELECT"))).toMatchObject({
      name: "postgres.query",
      output: { rowCount: 1, rows: [{ n: 0 }] },
    });
    expect(causeIn(found)).toEqual([["SELECT n FROM cells "], ["UPDATE cells SET n = $1", ["1"]]]);
  });

  test.each([
    ["", "FAIL PASS"],
    ["UNIQUE", "PASS PASS"],
    ["UNIQUE DEFERRABLE INITIALLY DEFERRED", "PASS PASS"],
  ])("a rival can come between a lone statement's check and its commit: with %j, %s", async (constraint, verdicts) => {
    const setup = () => pool.query(`DROP TABLE IF EXISTS likes; CREATE TABLE likes (who text ${constraint})`);
    const like = () =>
      pool.query("INSERT INTO likes SELECT $1 WHERE NOT EXISTS (SELECT FROM likes)", ["ann"]).catch(ignore);
    const count = async ({ observe }) => observe("v", (await pool.query("SELECT FROM likes")).rowCount);
    const met = sometimes(calls("postgres.query"), ({ outcome }) => !constraint || outcome !== "ok");
    const found = await race(like, { setup, inspect: count, claims: { ...is(1), met } }, 5);
    expect([verdictsOf(found), found.repeats ?? true]).toEqual([`${verdicts} PASS`, true]);
  });

  test("a lock's holder sleeps for an hour of virtual time while another waits for it", async () => {
    expect(verdictsOf(await race(adding("FOR UPDATE", () => sleep(3_600_000))))).toBe("PASS PASS");
  });

  test("a replay serves a lock's waiters in their recorded order, though the server would not", async () => {
    const locking =
      (delay) =>
      async ({ system, observe }) => {
        await sleep(delay);
        const db = await system.connect();
        await db.query("BEGIN; SELECT pg_advisory_xact_lock(1)");
        observe("v", await sleep(100, true));
        await db.query("COMMIT");
        db.release();
      };
    const actors = { holder: locking(0), early: locking(10), late: locking(20) };
    const made = scenario({ name: "waiters", setup: reset, actors, claims: is(true) });
    const input = (await inputsOf(made)).draw(1, 0);
    await inSession(async (session) => {
      const { run } = await session.trial(made, { ...input.forRun(), strategy: new Plain(), sources: false });
      // These locks are first come, first served, so the record is changed to one in which `late` went first.
      const served = run.schedule.findIndex(({ actor, point }) => actor === "early" && point === "reply");
      const names = { early: "late", late: "early" };
      const [early, late] = run.schedule.filter(({ woke }) => woke !== undefined);
      [early.woke, late.woke] = [late.woke, early.woke];
      const schedule = run.schedule.map((each, at) =>
        at < served ? each : { ...each, actor: names[each.actor] ?? each.actor },
      );
      const strategy = Object.assign(new Scripted(schedule), { postponed: triesFor({ ...run, schedule })[0] });
      const unfair = await session.trial(made, { ...input.forRun(), strategy, sources: false });
      const again = await rerun(session, made, input, unfair.run);
      const order = again.run.events.filter(({ name }) => name === "v").map(({ actor }) => actor);
      expect([order, again.divergence]).toEqual([["holder", "late", "early"], undefined]);
      expect(isSameRun(session, again.run, unfair.run)).toBe(true);
    });
  });

  test("statements are read inside TLS", async () => {
    const flags = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout -";
    const both = execFileSync("openssl", flags.split(" "), { stdio: "pipe", encoding: "utf8" });
    const folder = (await pool.query("SHOW data_directory")).rows[0].data_directory;
    const { uid, gid } = statSync(folder);
    for (const name of ["server.key", "server.crt"]) {
      writeFileSync(join(folder, name), both, { mode: 0o600 });
      chownSync(join(folder, name), uid, gid);
    }
    await pool.query("ALTER SYSTEM SET ssl = on");
    await pool.query("SELECT pg_reload_conf()");
    const secure = poolOf({ ssl: { ca: both, checkServerIdentity: ignore } });
    onTestFinished(() => secure.end());
    await expect.poll(() => read(secure), { timeout: 30_000 }).toBeDefined();
    const setup = () => reset().then(() => secure);
    const [plain, found] = [await race(adding("")), await race(adding(""), { setup })];
    expect([verdictsOf(found), stepsOf(found)]).toEqual(["FAIL PASS", stepsOf(plain)]);
    expect(
      verdictsOf(
        await race(
          adding("FOR UPDATE", () => sleep(3_600_000)),
          { setup },
          5,
        ),
      ),
    ).toBe("PASS PASS");
  });

  test("the steps are the same with a cold pool that must give a password", async () => {
    await pool.query("CREATE ROLE guest LOGIN SUPERUSER PASSWORD 'open-sesame'");
    await pool.query(
      "DO $$ BEGIN EXECUTE format('COPY (VALUES (%L), (%L)) TO %L', 'host all guest all scram-sha-256', 'host all all all trust', current_setting('hba_file')); END $$; SELECT pg_reload_conf()",
    );
    const connectionString = server.url.replace("test@", "guest:open-sesame@");
    await expect
      .poll(
        () => {
          const client = new pg.Client(server.url.replace("test@", "guest:wrong@"));
          return client.connect().then(
            () => client.end(),
            ({ code }) => code,
          );
        },
        { timeout: 30_000 },
      )
      .toBe("28P01");
    async function setup(world) {
      const cold = poolOf({ connectionString });
      world.defer(() => cold.end());
      await reset();
      return cold;
    }
    const [warm, cold] = [await race(adding("")), await race(adding(""), { setup })];
    expect(stepsOf(cold)).toEqual(stepsOf(warm));
    expect(JSON.stringify(cold.run.events)).not.toMatch(/sesame|SCRAM/);
    expect(
      verdictsOf(
        await race(
          adding("FOR UPDATE", () => sleep(3_600_000)),
          { setup },
          5,
        ),
      ),
    ).toBe("PASS PASS");
  });

  test("queries that each open a connection are made in the order of the code", async () => {
    function setup(world) {
      const cold = poolOf();
      world.defer(() => cold.end());
      return cold;
    }
    const actors = { a: ({ system }) => Promise.all([0, 1, 2].map((at) => system.query(`SELECT ${at}`))) };
    const claims = { inOrder: always(calls("postgres.query"), ({ id, input }) => input[0] === `SELECT ${id}`) };
    expect(verdictsOf(await explore({ setup, actors, claims }, { runs: 15 }))).toBe("PASS PASS");
  });

  test("two scripts can be inside the server at once", async () => {
    const script =
      "DO $$ DECLARE seen int := (SELECT n FROM cells); BEGIN PERFORM pg_sleep(0.05); UPDATE cells SET n = seen + 1; END $$";
    expect(verdictsOf(await race(({ system }) => system.query(script)))).toBe("FAIL PASS");
  });

  test("a lost reply has its effect, so a blind retry adds twice", async () => {
    const add = ({ system }) => system.query("UPDATE cells SET n = n + 1");
    const found = await race((context) => add(context).catch(() => add(context)), {
      faults: { postgres: ["lose-reply"] },
    });
    expect(verdictsOf(found)).toBe("FAIL PASS");
    expect(found.run.events.filter(({ outcome }) => outcome === "unknown")).toHaveLength(1);
  });

  test.each([
    ["SELECT 1 / 0 AS caller_id", "refused"],
    ["UPDATE cells SET n = 1; COMMIT; SELECT 1 / 0", "error"],
    ["SELECT pg_terminate_backend(pg_backend_pid())", "unknown"],
  ])("%s is %s, and so is the action around it", async (text, outcome) => {
    const has = (selector) => always(selector, (event) => event.outcome === outcome);
    const actor = ({ system, act }) => act("try", 0, () => system.query(text)).catch(ignore);
    const claims = { call: has(calls("postgres.query")), action: has(actions("try")) };
    expect(verdictsOf(await race(actor, { claims }, 2))).toBe("PASS PASS PASS");
  });

  test("a notification comes before its listener's timeout", async () => {
    async function setup(world) {
      const listener = new pg.Client(server.url);
      world.defer(() => listener.end());
      await listener.connect();
      await listener.query("LISTEN news");
      return { heard: once(listener, "notification") };
    }
    const actors = {
      reader: async ({ system, observe }) =>
        observe("v", await Promise.race([system.heard.then(() => true), sleep(5000)])),
      writer: () => sleep(1000).then(() => pool.query("NOTIFY news")),
    };
    const claims = { ...is(true), step: sometimes(calls("postgres.notification"), () => true) };
    expect(verdictsOf(await explore({ setup, actors, claims }, { runs: 10 }))).toBe("PASS PASS PASS");
  });

  test("a crash rolls its transaction back, and frees its lock", async () => {
    async function setup(world) {
      await reset();
      const client = new pg.Client(server.url);
      world.defer(() => client.end());
      await client.connect();
      return world.background("holder", () => client.query("BEGIN; UPDATE cells SET n = 100").then(() => sleep(9000)));
    }
    const actors = {
      killer: ({ system }) => sleep(2000).then(() => system.crash()),
      adder: () => sleep(1000).then(() => pool.query("UPDATE cells SET n = n + 1")),
    };
    expect(verdictsOf(await explore({ setup, actors, inspect, claims: is(1) }, { runs: 5 }))).toBe("PASS PASS");
  });
});

describe("Redis", () => {
  let server, first, second;
  beforeAll(async () => {
    server = await redis({ password: "open-sesame" });
    [first, second] = [new Redis(server.url), new Redis(server.url)];
    await Promise.all([first.ping(), second.ping()]);
  });
  afterAll(() => Promise.all([first.quit(), second.quit()]).finally(server.stop));
  const setup = () => first.flushall();

  test("one connection keeps its order, and two do not", async () => {
    const reading = (reader) => ({
      setup,
      actors: { a: async ({ observe }) => observe("v", (await Promise.all([first.set("k", 1), reader.get("k")]))[1]) },
      claims: is("1"),
    });
    expect([verdictsOf(await explore(reading(first))), verdictsOf(await explore(reading(second)))]).toEqual([
      "PASS PASS",
      "FAIL PASS",
    ]);
  });

  test("the cause of a lost update is its read and the other's write, though neither can pass the other", async () => {
    async function add() {
      for (const page of [1, 2, 3]) await first.get(`page ${page}`);
      await first.set("n", Number(await first.get("n")) + 1);
    }
    const inspect = async ({ observe }) => observe("v", await first.get("n"));
    const found = await explore({ setup, actors: { a: add, b: add }, inspect, claims: is("2") });
    expect(causeIn(found)).toEqual([["n"], ["n", "1"]]);
  });

  test("replies that share a connection can come in one chunk", async () => {
    async function enter({ system, observe }) {
      await first.get("k");
      observe("v", ++system.inside);
      await null;
      system.inside--;
    }
    const found = await explore({ setup: () => ({ inside: 0 }), actors: { a: enter, b: enter }, claims: is(1) });
    expect(verdictsOf(found)).toBe("FAIL PASS");
  });

  test.each([
    [10_000, "job"],
    [60_000, null],
  ])("a blocking read of 30 s, with a push after %i virtual ms, gets %s", async (delay, got) => {
    const actors = {
      worker: async ({ observe }) => observe("v", (await first.blpop("jobs", 30))?.[1] ?? null),
      producer: () => sleep(delay).then(() => second.rpush("jobs", "job")),
    };
    expect(verdictsOf(await explore({ setup, actors, claims: is(got) }, { runs: 5 }))).toBe("PASS PASS");
  });

  test("a key expires on the run's clock, however its life was set and whichever connection looks", async () => {
    async function a({ observe }) {
      await first.set("é", 1, "PX", 50_000);
      await first.eval("redis.call('setex', KEYS[1], 50, 1)", 1, "scripted");
      await first.multi().incr("hits").expire("hits", 50).exec();
      await first.set("kept", 1);
      await first.set("renewed", 1, "EX", 50);
      await sleep(30_000);
      await first.expire("renewed", 50);
      const early = [await second.incr("hits"), await second.get("é"), (await second.ttl("scripted")) <= 20];
      await sleep(20_000);
      const [[, hits]] = await first.multi().incr("hits").exec();
      observe("v", String([early, hits, (await second.keys("*")).sort()]));
    }
    const found = await explore({ setup, actors: { a }, claims: is("2,1,true,1,hits,kept,renewed") }, { runs: 5 });
    expect(verdictsOf(found)).toBe("PASS PASS");
  });

  test("time that passes aborts no transaction that watches a key with a life", async () => {
    async function a({ observe }) {
      await first.set("k", 1, "EX", 50);
      await first.watch("k");
      await sleep(1000);
      await second.get("k");
      observe("v", (await first.multi().incr("k").exec())?.[0][1]);
    }
    expect(verdictsOf(await explore({ setup, actors: { a }, claims: is(2) }, { runs: 3 }))).toBe("PASS PASS");
  });

  test("a message that is published before its subscription is lost, and one after it is not", async () => {
    const publishing = (delay) => ({
      async setup(world) {
        const listener = new Redis(server.url);
        world.defer(() => listener.disconnect());
        return listener;
      },
      actors: {
        async reader({ system, observe }) {
          const heard = once(system, "message").then(() => true);
          await system.subscribe("news");
          observe("v", await Promise.race([heard, sleep(5000)]));
        },
        writer: async () => (delay && (await sleep(delay)), first.publish("news", "hi")),
      },
      claims: is(true),
    });
    const [early, late] = [await explore(publishing(0), { runs: 10 }), await explore(publishing(1000), { runs: 10 })];
    expect([verdictsOf(early), verdictsOf(late)]).toEqual(["FAIL PASS", "PASS PASS"]);
    expect(JSON.stringify(early.run.events)).not.toContain("sesame");
  });
});
