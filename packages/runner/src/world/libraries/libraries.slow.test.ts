import { PGlite } from "@electric-sql/pglite";
import { eq, sql } from "drizzle-orm";
import { drizzle as onPg } from "drizzle-orm/node-postgres";
import { integer, pgTable } from "drizzle-orm/pg-core";
import { drizzle } from "drizzle-orm/pglite";
import { Redis } from "ioredis";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { always, observations } from "#oracle";
import { explore } from "../../../../../testing/explore.js";
import { postgres, redis } from "../../../../../testing/servers.js";
import { presets } from "./presets.js";

const cells = pgTable("cells", { id: integer().primaryKey(), n: integer().notNull() });
const RESET =
  "drop table if exists cells; create table cells (id int primary key, n int); insert into cells values (1, 0)";
const READ = "select n from cells";

/** Two actors add one. `kept` fails if an update can be lost. */
async function race({ setup, add, total }, { runs = 15, holds = (n) => n === 2 } = {}) {
  const actor = ({ system }) => add(system);
  const found = await explore(
    {
      setup,
      actors: { a: actor, b: actor },
      inspect: async ({ system, observe }) => observe("total", await total(system)),
      claims: { kept: always(observations("total"), ({ value }) => holds(value)) },
    },
    { runs },
  );
  const incident = found.runs.flatMap(({ events }) => events).find(({ kind }) => kind === "incident");
  expect(found.verdicts.completes, incident?.message).toMatch(/^PASS/);
  return { verdict: found.claims[0].verdict, calls: found.run.events.filter(({ kind, io }) => kind === "call" && !io) };
}

async function bySql(client, lock = "") {
  const { rows } = await client.query(READ + lock);
  await client.query("update cells set n = $1", [rows[0].n + 1]);
}

async function byBuilders(db) {
  const [{ n }] = await db.select().from(cells).where(eq(cells.id, 1)).for("update");
  await db
    .update(cells)
    .set({ n: n + 1 })
    .execute();
}

const total = async (client) => (await client.query(READ)).rows[0].n;

describe("PGlite", () => {
  const lite = new PGlite();
  const db = drizzle(lite, { schema: { cells } });
  const after = (make) => async (world) => (await lite.exec(RESET), make(world));
  beforeAll(() => lite.waitReady, 60_000);
  afterAll(() => lite.close());

  test("its preset finds a lost update, and passes a transaction", async () => {
    const setup = after((world) => world.control("db", lite, presets.pglite));
    const lost = await race({ setup, total, add: bySql });
    expect([lost.verdict, lost.calls[0].input, lost.calls[0].output.rows]).toEqual(["FAIL", [READ], [{ n: 0 }]]);
    expect(lost.calls[0].output).not.toHaveProperty("fields");
    expect((await race({ setup, total, add: (client) => client.transaction(bySql) })).verdict).toBe("PASS");
  });

  test.each([
    ["control", (world) => world.control("db", db, { follow: true })],
    ["patch", (world) => (world.patch("db", db, { follow: true }), db)],
    ["a patch of its client", (world) => (world.patch("db", lite, presets.pglite), db)],
  ])("Drizzle's builders and transactions are scheduled under %s", async (_title, make) => {
    const given = { setup: after(make), total: async (system) => (await system.query.cells.findFirst()).n };
    const lost = await race({ ...given, add: byBuilders });
    expect([lost.verdict, lost.calls.length]).toEqual(["FAIL", 4]);
    expect(lost.calls[0].input).toEqual([expect.stringMatching(/^select .* for update$/), [1]]);
    const nested = (tx) =>
      tx
        .transaction(byBuilders)
        .then(() => tx.execute(sql`select 1`))
        .then(() => tx.$count(cells));
    const kept = await race({ ...given, add: (system) => system.transaction(nested) });
    expect(kept.verdict).toBe("PASS");
    expect(kept.calls.length).toBeGreaterThanOrEqual(10);
  });
});

describe("pg", () => {
  let server, pool;
  const after = (make) => async (world) => (await pool.query(RESET), make(world));
  beforeAll(async () => {
    server = await postgres();
    pool = new pg.Pool({ connectionString: server.url, idleTimeoutMillis: 0 });
  }, 60_000);
  afterAll(() => pool.end().finally(server.stop));

  const inTransaction = (lock) => async (system) => {
    const client = await system.connect();
    try {
      await client.query("begin");
      await bySql(client, lock);
      await client.query("commit");
    } catch (error) {
      await client.query("rollback");
      throw error;
    } finally {
      client.release();
    }
  };

  test.each([
    ["its preset", (world) => world.control("db", pool, presets.pg)],
    ["follow, in place", (world) => (world.patch("db", pool, { follow: true }), pool)],
  ])("a pool's clients are scheduled under %s", async (_title, make) => {
    const lost = await race({ setup: after(make), total, add: inTransaction("") });
    expect(lost.verdict).toBe("FAIL");
    expect(lost.calls.find(({ input }) => input[0] === READ).output).toEqual({
      command: "SELECT",
      rowCount: 1,
      rows: [{ n: 0 }],
    });
    expect((await race({ setup: after(make), total, add: inTransaction(" for update") })).verdict).toBe("PASS");
  });

  test("a pool's end is never heard before a query that it waited for", async () => {
    const setup = (world) => ({
      heard: [],
      db: world.control("db", new pg.Pool({ connectionString: server.url }), presets.pg),
    });
    const actors = {
      user: ({ system: { db, heard } }) =>
        db.query("select 1").then(
          () => heard.push("query"),
          () => undefined,
        ),
      closer: ({ system: { db, heard } }) => db.end().then(() => heard.push("end")),
    };
    const inspect = ({ system, observe }) => observe("heard", system.heard);
    const claims = { last: always(observations("heard"), ({ value }) => value.at(-1) === "end") };
    expect((await explore({ setup, actors, inspect, claims }, { runs: 10 })).verdicts.last).toMatch(/^PASS/);
  });

  test("Drizzle's transactions on a pool block on one another, and pass", async () => {
    const setup = after((world) => world.control("db", onPg(pool), { follow: true }));
    const add = (db) => db.transaction(byBuilders);
    expect((await race({ setup, add, total: (db) => total(db.$client) })).verdict).toBe("PASS");
  });

  test("one actor's queries on one client keep their order", async () => {
    const add = async (system) => {
      const client = await system.connect();
      const steps = ["begin", "update cells set n = n + 5", "rollback", "update cells set n = n + 1"];
      await Promise.all(steps.map((text) => client.query(text)));
      client.release();
    };
    expect((await race({ setup: after((world) => world.control("db", pool, presets.pg)), total, add })).verdict).toBe(
      "PASS",
    );
  });

  test("a client that a fault struck does not carry its transaction to the next user", async () => {
    const setup = after((world) => world.control("db", pool, { ...presets.pg, faults: ["reject"], maxFaults: 4 }));
    const open = async (system) =>
      (await system.query("select from pg_stat_activity where xact_start < query_start and pid = pg_backend_pid()"))
        .rowCount;
    const found = await race(
      { setup, total: open, add: inTransaction(" for update") },
      { holds: (n) => n === 0, runs: 30 },
    );
    expect(found.verdict).toBe("PASS");
  });

  test("a statement that the server refused had no effect, and one that was cut off is unknown", async () => {
    const texts = [
      "insert into cells values (1, 0)",
      "commit; select 1 / 0",
      "select pg_terminate_backend(pg_backend_pid())",
    ];
    const add = async (system) => {
      for (const text of texts) await system.query(text).catch(() => undefined);
    };
    pool.on("error", () => undefined);
    const { calls } = await race(
      { setup: after((world) => world.control("db", pool, presets.pg)), total, add },
      { runs: 1 },
    );
    expect(calls.filter(({ actor }) => actor === "a").map(({ outcome }) => outcome)).toEqual([
      "refused",
      "error",
      "unknown",
    ]);
  });
});

describe("ioredis", () => {
  let server, client;
  beforeAll(async () => {
    server = await redis();
    client = new Redis(server.url);
    await client.ping();
  }, 60_000);
  afterAll(() => client.quit().finally(server.stop));

  describe.each([
    ["control", (world) => world.control("cache", client, presets.ioredis)],
    ["patch", (world) => (world.patch("cache", client, presets.ioredis), client)],
  ])("under %s", (_title, make) => {
    const given = {
      setup: async (world) => (await client.set("n", 0), make(world)),
      total: async (cache) => Number(await cache.get("n")),
    };

    test("commands are scheduled, with promises or with callbacks", async () => {
      const add = async (cache) => cache.set("n", Number(await cache.get("n")) + 1);
      const oldStyle = (cache) =>
        new Promise((end) => void cache.get("n", (_e, n) => void cache.set("n", +n + 1, end)));
      expect((await race({ ...given, add })).verdict).toBe("FAIL");
      expect((await race({ ...given, add: oldStyle })).verdict).toBe("FAIL");
    });

    test.each(["multi", "pipeline"])("a %s is one call, which lists its commands", async (kind) => {
      const { verdict, calls } = await race({
        ...given,
        add: (cache) => cache[kind]().incrby("n", 2).decr("n").exec(),
      });
      expect([verdict, calls.length, calls[0].name]).toEqual(["PASS", 2, `cache.${kind}.exec`]);
      expect(calls[0].input).toContainEqual(["incrby", "n", "2"]);
    });

    test("one actor's commands keep their order", async () => {
      const add = async (cache) => {
        const key = String(Math.random());
        const [, , got] = await Promise.all([cache.set(key, 1), cache.pipeline().incr(key).exec(), cache.get(key)]);
        await cache.incrby("n", got - 1);
      };
      expect((await race({ ...given, add })).verdict).toBe("PASS");
    });
  });
});
