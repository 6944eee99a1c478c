import { AsyncLocalStorage } from "node:async_hooks";
import { expect, test } from "vitest";
import { Store } from "../search/fixtures/searches.js";
import { endings, sleep } from "../sources/fixtures/waits.js";

const twice = (actor) => ({ a: actor, b: actor });
const bump = async (store) => store.set("n", ((await store.get("n")) ?? 0) + 1);

test.each([
  ["a nested object", (store) => ({ tables: { store } }), async (db) => bump(db.tables.store)],
  ["a result", (store) => ({ open: async () => store }), async (db) => bump(await db.open())],
  ["a callback's argument", (store) => ({ use: async (work) => work(store) }), (db) => db.use(bump)],
])("calls of %s are steps by default", async (_what, make, use) => {
  const setup = (world) => {
    const store = new Store();
    return { store, db: world.control("db", make(store)) };
  };
  const definition = { setup, actors: twice(({ system }) => use(system.db)), look: ({ store }) => store.data.get("n") };
  const { values, verdict, runs } = await endings(definition, { to: 12 });
  expect([values, verdict]).toEqual([[1, 2], "PASS"]);
  expect(runs[0].events.filter(({ name }) => name.endsWith(".set"))).toHaveLength(2);
});

test.each([
  [{}, [1, 2]],
  [{ atomic: true }, [2]],
])("with %j, a method that waits inside ends at %j", async (options, expected) => {
  const counter = () => ({
    count: 0,
    async add() {
      const { count } = this;
      await sleep(5);
      this.count = count + 1;
    },
  });
  const setup = (world) => world.control("counter", counter(), options);
  const actors = twice(async ({ system }) => (await sleep(1), system.add()));
  const late = { ...actors, b: async ({ system }) => (await sleep(9), system.add()) };
  const all = [await endings({ setup, actors, look: ({ count }) => count })];
  all.push(await endings({ setup, actors: late, look: ({ count }) => count }));
  expect([...new Set(all.flatMap(({ values }) => values))]).toEqual(expected);
});

test("a method gets the caller's own objects, and a copy only of one that has changed since the call", async () => {
  async function actor({ system }) {
    const [kept, changed] = [{ n: 1 }, { n: 1 }];
    const saved = Promise.all([system.set("kept", kept), system.set("changed", changed)]);
    changed.n = 2;
    await saved;
    return [(await system.get("kept")) === kept, (await system.get("changed")).n];
  }
  const setup = (world) => world.control("store", new Store());
  // In plain order the method runs before the change, and keeps the object itself.
  const { values } = await endings({ setup, actors: { actor }, look: (_, { actor }) => actor }, { to: 3 });
  expect(values).toEqual([[true, 1]]);
});

test("what one actor gives to enterWith reaches its own calls, and no other actor", async () => {
  const storage = new AsyncLocalStorage();
  const setup = (world) => world.control("who", { ask: async () => storage.getStore() ?? "nobody" });
  const actors = { a: ({ system }) => (storage.enterWith("a"), system.ask()), b: ({ system }) => system.ask() };
  const { values } = await endings({ setup, actors, look: (_, results) => results }, { to: 40 });
  storage.disable();
  expect(values).toEqual([{ a: "a", b: "nobody" }]);
});
