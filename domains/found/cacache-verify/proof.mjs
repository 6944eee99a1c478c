import assert from "node:assert/strict";
import fs from "node:fs/promises";
import { holdCall } from "../hold.mjs";
import { folder } from "../temporary.mjs";

const overtake = holdCall(fs, "truncate");
const { default: cacache } = await import("cacache");
const cache = folder();
const read = async () => String((await cacache.get(cache, "page")).data);
await cacache.put(cache, "page", "old");

const [verify, put] = await overtake(
  () => cacache.verify(cache),
  () => cacache.put(cache, "page", "new").then(read),
);
assert.deepEqual([verify.status, put.value, await read()], ["fulfilled", "new", "old"]);
console.log('The key held "new". After verify, it holds "old" again.');
