import assert from "node:assert/strict";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import persist from "node-persist";
import { holdReply } from "../hold.mjs";
import { folder } from "../temporary.mjs";

const overtake = holdReply(fs, "readFile");
const storage = persist.create({ dir: folder() });
await storage.init();
await storage.setItem("page", "old", { ttl: 10 });
await sleep(20);

const [get, set] = await overtake(
  () => storage.getItem("page"),
  () => storage.setItem("page", "new"),
);
assert.deepEqual([get.status, set.status, await storage.getItem("page")], ["fulfilled", "fulfilled", undefined]);
console.log("A value with no TTL was stored, and a getItem deleted it.");
