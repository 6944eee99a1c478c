import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { always, calls, never, observations, sometimes } from "#oracle";
import { describe, expect, test } from "vitest";
import { explore } from "../../../../testing/explore.js";

const LOST = "FAIL counterexample";
const ran = { ran: sometimes(observations("total")) };
const namesOf = ({ run }) => run.events.filter(({ kind }) => kind === "call").map(({ name }) => name);
const incidentOf = ({ runs }) => runs.flatMap(({ events }) => events).find(({ kind }) => kind === "incident")?.message;

/** Two actors add one to a cell. Their update is lost only if `add` reaches the scheduler between its read and write. */
function race(setup, add) {
  const actor = ({ system }) => add(system.handle);
  return explore({
    setup: async (world) => {
      const cell = { value: 0 };
      return { cell, handle: await setup(world, cell) };
    },
    actors: { a: actor, b: actor },
    inspect: ({ system, observe }) => observe("total", system.cell.value),
    claims: { kept: always(observations("total"), ({ value }) => value === 2) },
  });
}

const once = (setup, actor, runs = 1) =>
  explore({ setup, actors: { a: actor }, inspect: ({ observe }) => observe("total", 0), claims: ran }, { runs });

const storeOn = (cell) => ({ get: async () => cell.value, set: async (value) => void (cell.value = value) });
const modelOn = (cell) =>
  class Cell {
    static #cell = cell;
    isNew = true;
    static async get() {
      return this.#cell.value;
    }
    static async set(value) {
      this.#cell.value = value;
    }
  };
const increment = async (store) => store.set((await store.get()) + 1);

class Builder {
  #cell;
  #value;
  constructor(cell) {
    this.#cell = cell;
  }
  setting(value) {
    this.#value = value;
    return this;
  }
  // oxlint-disable-next-line no-thenable -- as a query builder is
  then(resolve) {
    resolve((this.#cell.value = this.#value ?? this.#cell.value));
  }
}

describe("follow", () => {
  test.each([[true], [["v1"]]])("reaches a namespace's methods, given %j", async (follow) => {
    const found = await race(
      (world, cell) => world.control("sdk", { v1: { cells: storeOn(cell) } }, { follow }),
      (sdk) => increment(sdk.v1.cells),
    );
    expect(found.verdicts.kept).toBe(LOST);
    expect(namesOf(found)).toContain("sdk.v1.cells.get");
  });

  test.each([["control"], ["patch"]])("reaches the static methods of a model, under %s", async (how) => {
    const found = await race(
      (world, cell) => {
        const db = { Cell: modelOn(cell) };
        return world[how]("db", db, { follow: true }) ?? db;
      },
      (db) => increment(db.Cell),
    );
    expect([found.verdicts.kept, namesOf(found)[0]]).toEqual([LOST, "db.Cell.get"]);
  });

  test("with it off, a namespace that goes around the control is not-reached", async () => {
    const found = await race(
      (world, cell) => world.control("sdk", { cells: storeOn(cell) }, { follow: false }),
      (sdk) => increment(sdk.cells),
    );
    expect(found.verdicts.completes).toBe("INCONCLUSIVE not-reached");
  });

  test.each([
    ["a result", (store) => ({ open: async () => store }), async (pool) => increment(await pool.open())],
    ["a list", (store) => ({ all: async () => [store] }), async (pool) => increment((await pool.all())[0])],
    ["a synchronous result", (store) => ({ table: () => store }), (pool) => increment(pool.table())],
    ["a callback's argument", (store) => ({ use: async (work) => work(store) }), (pool) => pool.use(increment)],
  ])("reaches %s", async (_title, poolOf, add) => {
    const found = await race((world, cell) => world.control("pool", poolOf(storeOn(cell)), { follow: true }), add);
    expect(found.verdicts.kept).toBe(LOST);
    expect(namesOf(found).some((name) => name.endsWith(".set"))).toBe(true);
  });

  test("reaches a result that is an async function", async () => {
    const found = await race(
      (world, cell) => world.control("pool", { open: async (key) => storeOn(cell)[key] }, { follow: true }),
      async (pool) => increment({ get: await pool.open("get"), set: await pool.open("set") }),
    );
    expect(found.verdicts.kept).toBe(LOST);
  });

  test("reaches a client that setup checked out", async () => {
    const poolOf = (cell) => ({ open: async () => storeOn(cell) });
    const found = await race((world, cell) => world.control("pool", poolOf(cell), { follow: true }).open(), increment);
    expect(found.verdicts.kept).toBe(LOST);
  });

  test("leaves data as it is, and gives a handle back to its owner as itself", async () => {
    const rows = [
      {
        at: new Date(0),
        tags: new Map(),
        price: new (class Decimal {
          plus() {}
        })(),
      },
    ];
    const client = Object.freeze({
      async query() {
        return rows;
      },
    });
    const pool = { connect: async () => client, owns: (each) => each === client };
    const { verdicts } = await once(
      (world) => world.control("pool", pool, { follow: true }),
      async ({ system }) => {
        const taken = await system.connect();
        expect(await taken.query()).toBe(rows);
        expect(await system.connect()).toBe(taken);
        expect(system.owns(taken)).toBe(true);
      },
    );
    expect(verdicts.completes).toMatch(/^PASS/);
  });

  test("a crash stops the code in a transaction's callback, and the transaction rolls back", async () => {
    const found = await explore({
      setup(world) {
        const transaction = (work) => work().catch(() => world.observe("total", "rolled back"));
        const db = world.control("db", { transaction }, { follow: true, methods: ["transaction"] });
        const write = () => sleep(10).then(() => world.observe("total", "wrote"));
        return world.background("writer", () => db.transaction(write));
      },
      actors: {
        killer: ({ system }) =>
          sleep(5)
            .then(system.crash)
            .then(() => sleep(20)),
      },
      claims: { undone: always(observations("total"), ({ value }) => value === "rolled back") },
    });
    expect(Object.values(found.verdicts).join()).toMatch(/^PASS.*PASS/);
  });
});

describe("a lazy thenable", () => {
  const setup = (world, cell) => world.control("db", { query: () => new Builder(cell) });

  test("is scheduled when it is awaited, with the arguments that built it", async () => {
    const found = await race(setup, async (db) => await db.query("cell").setting((await db.query()) + 1));
    expect(found.verdicts.kept).toBe(LOST);
    expect(found.run.events.filter(({ name }) => name === "db.query").at(-1).input).toEqual(["cell", 1]);
  });

  test.each([[false], [true]])("keeps its chain when it is named in methods, with follow: %s", async (follow) => {
    const found = await race(
      (world, cell) => world.control("db", { query: () => new Builder(cell) }, { methods: ["query"], follow }),
      async (db) => {
        const next = (await db.query("cell").setting(undefined)) + 1;
        const write = db.query("cell");
        expect(write.setting(next) === write && write instanceof Builder).toBe(true);
        await write;
      },
    );
    expect([found.verdicts.kept, found.verdicts.completes]).toEqual([LOST, "PASS holds"]);
    expect(namesOf(found)).toEqual(Array(4).fill("db.query"));
    expect(found.run.events.filter(({ name }) => name === "db.query").at(-1).input).toEqual(["cell", 1]);
  });

  const ofDrizzle = (kind, object) =>
    Object.assign(object, { constructor: { [Symbol.for("drizzle:entityKind")]: kind } });
  const drizzleOn = (cell) =>
    ofDrizzle("PgDatabase", {
      select: () => ofDrizzle("PgSelectBuilder", { from: () => ofDrizzle("PgSelect", new Builder(cell)) }),
    });

  test.each([
    ["it is named", (cell) => ({ select: () => ({ from: () => new Builder(cell) }) }), { methods: ["select"] }],
    ["it is Drizzle's", drizzleOn, {}],
  ])("that takes two steps to make is scheduled with no follow, if %s", async (_title, dbOn, options) => {
    const found = await race(
      (world, cell) => world.control("db", dbOn(cell), options),
      async (db) =>
        await db
          .select()
          .from()
          .setting((await db.select().from()) + 1),
    );
    expect([found.verdicts.kept, namesOf(found).length]).toEqual([LOST, 4]);
  });

  test("that is named works with real time too, and is made once", async () => {
    let made = 0;
    const db = { select: () => (made++, { from: () => new Builder({ value: 7 }) }) };
    const definition = {
      time: "real",
      setup: (world) => world.control("db", db, { methods: ["select"] }),
      actors: { a: async ({ system, observe }) => observe("got", await system.select().from()) },
      claims: { read: always(observations("got"), ({ value }) => value === 7) },
    };
    expect([(await explore(definition, { runs: 1 })).verdict, made]).toEqual(["PASS", 1]);
  });

  test("keeps its identity, and does nothing until then", async () => {
    const found = await once(
      (world) => setup(world, {}),
      ({ system }) => {
        const builder = system.query();
        expect(builder.setting(1) === builder && builder instanceof Builder).toBe(true);
      },
    );
    expect([namesOf(found), found.verdicts.completes]).toEqual([[], "INCONCLUSIVE not-reached"]);
  });
});

describe("a method named in methods", () => {
  const oldStyle = (cell, later) => ({
    get: (done) => void later(() => done(null, cell.value)),
    set: (value, done) => void later(() => done(null, void (cell.value = value))),
  });

  test.each([[setImmediate], [(run) => run()]])("may take a callback, and be promisified", async (later) => {
    const found = await race(
      (world, cell) => world.control("store", oldStyle(cell, later), { methods: ["get", "set"] }),
      (store) => increment({ get: promisify(store.get), set: promisify(store.set) }),
    );
    expect(found.verdicts.kept).toBe(LOST);
    expect(found.run.events.find(({ name }) => name === "store.get")).toMatchObject({ input: [], output: 0 });
  });

  test.each([
    ["plain", (tell) => (error) => tell(error)],
    ["async", (tell) => async (error) => tell(error)],
  ])("gives a fault to its %s callback", async (_title, callbackFor) => {
    const options = { methods: ["get"], faults: ["reject"] };
    const { verdicts } = await explore({
      setup: (world) => world.control("store", oldStyle({}, setImmediate), options),
      actors: {
        a: ({ system, observe }) =>
          new Promise((end) => void system.get(callbackFor((e) => end(observe("e", e?.code))))),
      },
      claims: { told: sometimes(observations("e"), ({ value }) => value === "ECONNREFUSED") },
    });
    expect(Object.values(verdicts).join()).toMatch(/^PASS.*PASS/);
  });

  test("may take work, and then a fault rejects its promise and the work is not done", async () => {
    const lock = { hold: (work) => Promise.resolve().then(() => work()) };
    const { verdicts } = await explore({
      setup: (world) => world.control("lock", lock, { methods: ["hold"], faults: ["reject"] }),
      actors: {
        a: async ({ system, observe }) => observe("got", await system.hold((...all) => all.length).catch(() => -1)),
      },
      claims: {
        refused: sometimes(observations("got"), ({ value }) => value === -1),
        done: sometimes(observations("got"), ({ value }) => value === 0),
        alone: never(observations("got"), ({ value }) => value > 0),
      },
    });
    expect(Object.values(verdicts).every((each) => each.startsWith("PASS"))).toBe(true);
  });
});

test("each item of an async generator is a call", async () => {
  const source = {
    async *items() {
      yield* [1, 2];
    },
  };
  const found = await once(
    (world) => world.control("source", source),
    async ({ system }) => {
      for await (const item of system.items()) expect(item).toBeLessThan(3);
    },
  );
  expect(namesOf(found)).toEqual(Array(3).fill("source.items"));
});

test.each([
  ["a promise", () => Promise.resolve(), /add \{ methods: \["go"\] \}/],
  // oxlint-disable-next-line no-thenable -- as a promise library's is
  ["a thenable that has begun", () => ((work) => ({ then: work.then.bind(work) }))(sleep(1)), /returned a promise/],
  ["an async iterator", () => (async function* () {})(), /async iterator/],
  ["a callback", (done) => void setTimeout(done, 1), /took a callback/],
])("%s that escapes is reported", async (_title, go, message) => {
  const found = await once(
    (world) => world.control("outer", { inner: { go }, async ping() {} }, { follow: true }),
    ({ system }) => Promise.all([system.ping(), system.inner.go(() => undefined)]),
  );
  expect(found.verdicts.completes).toBe("INCONCLUSIVE uncontrolled");
  expect(incidentOf(found)).toMatch(message);
});

test("getters, private fields, instanceof and events behave as before", async () => {
  class Client extends EventEmitter {
    #count = 0;
    get count() {
      return this.#count;
    }
    async bump() {
      this.emit("bump", ++this.#count);
    }
  }
  const { verdicts } = await once(
    (world) => world.control("sdk", Object.freeze({ client: new Client() }), { follow: true }),
    async ({ system: { client } }) => {
      const heard = [];
      const listen = (count) => heard.push(count);
      expect(client.on("bump", listen)).toBe(client);
      await client.bump();
      await client.off("bump", listen).bump();
      expect([heard, client.count, client instanceof Client]).toEqual([[1], 2, true]);
    },
  );
  expect(verdicts.completes).toMatch(/^PASS/);
});

test("a controlled class still makes instances", async () => {
  const { verdicts } = await once(
    (world) => world.control("Cell", modelOn({}), { follow: true }),
    async ({ system: Cell }) => {
      await Cell.get();
      expect([new Cell().isNew, new Cell() instanceof Cell]).toEqual([true, true]);
    },
  );
  expect(verdicts.completes).toMatch(/^PASS/);
});

test("actors that are made by a function see the run's clock and chance", async () => {
  const { run } = await explore(
    {
      now: "2030-01-01",
      actors: () => {
        const [year] = [new Date().getUTCFullYear(), Math.random()];
        return { a: ({ observe }) => observe("total", year) };
      },
      claims: ran,
    },
    { runs: 1 },
  );
  expect([run.events[0].value, run.schedule[0].point]).toEqual([2030, "random"]);
});

describe("patch", () => {
  class Store {
    #cell;
    constructor(cell) {
      this.#cell = cell;
      this.nested = storeOn(cell);
    }
    async get() {
      return this.#cell.value;
    }
    async set(value) {
      this.#cell.value = value;
    }
    async both() {
      this.#cell.value++;
      await this.get();
    }
  }

  test.each([
    ["a prototype's method", (world) => world.patch("store", Store.prototype, "set")],
    ["a whole prototype", (world) => world.patch("store", Store.prototype)],
    ["a singleton's method", (world, store) => world.patch("store", store, "get")],
    ["a singleton", (world, store) => world.patch("store", store)],
    ["a module's export", (world, store) => world.patch("store", Object.freeze({ store }), "store")],
  ])("controls %s through a reference taken before, and is undone", async (_title, patch) => {
    const before = Object.getOwnPropertyDescriptors(Store.prototype);
    let store;
    const found = await race((world, cell) => (patch(world, (store = new Store(cell))), store), increment);
    expect([found.verdicts.kept, namesOf(found).length > 0]).toEqual([LOST, true]);
    expect(Object.getOwnPropertyNames(store)).toEqual(["nested"]);
    expect(Object.getOwnPropertyDescriptors(Store.prototype)).toEqual(before);
  });

  test("follows a singleton's namespaces, and leaves its calls on itself alone", async () => {
    const store = new Store({ value: 0 });
    const found = await once(
      (world) => world.patch("store", store, { follow: true }),
      () => store.both().then(() => store.nested.get()),
    );
    expect(namesOf(found)).toEqual(["store.both", "store.nested.get"]);
  });

  test("controls global fetch", async () => {
    const before = () => globalThis.fetch;
    const { verdicts } = await explore({
      setup: (world) => world.patch("fetch", globalThis, "fetch", { faults: ["reject"] }),
      actors: { a: async () => (await fetch("data:,hi")).text() },
      claims: { refused: sometimes(calls("fetch"), ({ outcome }) => outcome === "refused") },
    });
    expect([verdicts.refused, verdicts.completes].join()).toMatch(/^PASS.*PASS/);
    expect(await (await before()("data:,hi")).text()).toBe("hi");
  });
});

test.each([
  [(world) => world.control("c", {}, { folow: true }), /"folow" is not one of/],
  [(world) => world.control("c", {}, { methods: "get" }), /list of names/],
  [(world) => world.control("c", {}, { methods: ["get"] }), /does not have/],
  [(world) => world.patch("c", {}, "get"), /get is undefined/],
  [(world) => world.patch("c", Object.freeze({ get() {} }), "get"), /cannot be replaced/],
])("a misuse is bad input: %#", async (setup, message) => {
  await expect(once(setup, () => undefined)).rejects.toThrow(message);
});
