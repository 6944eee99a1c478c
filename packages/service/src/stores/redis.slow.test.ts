import fc from "fast-check";
import { Redis } from "ioredis";
import { expect, onTestFinished, test } from "vitest";
import { programs } from "../fixtures/programs.js";
import { checkRestores } from "../fixtures/restores.js";
import { openRedis } from "./redis.js";

async function open(source?) {
  const store = await openRedis(programs(), "REDIS_URL", source);
  const client = new Redis(store.address());
  onTestFinished(() => client.disconnect());
  return { store, client };
}

test("a Redis returns to any checkpoint", async () => {
  const { store, client } = await open();
  const key = fc.constantFrom("a", "b:1", Buffer.from([0xff, 0]));
  const changes = fc.oneof(
    fc.tuple(fc.constantFrom("set", "append", "rpush", "sadd", "rename", "copy"), key, key),
    fc.tuple(fc.constantFrom("hset", "zadd"), key, fc.nat(2), key),
    fc.tuple(fc.constantFrom("del", "lpop", "persist", "incr"), key),
    fc.tuple(fc.constant("expire"), key, fc.constant(1000)),
    fc.tuple(fc.constant("move"), key, fc.nat(1)),
    fc.tuple(fc.constant("eval"), fc.constant("redis.call('incr', 'b:1')"), fc.constant(0)),
    fc.constantFrom(["select", 0], ["select", 1], ["flushdb"], ["swapdb", 0, 1]),
  );
  await checkRestores(
    store,
    changes,
    (command) => client.call(...command).catch(() => undefined),
    () => store.contents(),
    40,
  );
});

test("a key that hands out ids is moved on, and one that counts data or holds an id is not", async () => {
  const { store, client } = await open();
  await client.multi().incr("jobs:id").incr("nextUserId").incr("paid").set("ann:id", 1).exec();
  const [{ rows }] = await store.contents();
  expect(rows.filter(({ sequence }) => sequence).map(({ key }) => key)).toEqual(["jobs:id", "nextUserId"]);
  await store.skipSequences();
  expect(await client.mget("jobs:id", "nextUserId", "paid", "ann:id")).toEqual(["1001", "1001", "1", "1"]);
});

test("a given database is copied, and stays as it was", async () => {
  const original = await open();
  await original.client.multi().select(2).hset("cart", "apples", 2).set("lock", "1", "EX", 100).exec();
  const { store, client } = await open(new URL(`${original.store.address()}/2`));
  expect((await store.contents())[0].rows).toEqual([
    { key: "cart", type: "hash", value: { apples: "2" }, expires: false },
    { key: "lock", type: "string", value: "1", expires: true },
  ]);
  await client.flushall();
  expect(await original.client.dbsize()).toBe(2);
});
