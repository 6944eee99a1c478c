import assert from "node:assert/strict";
import persist from "node-persist";
import { folder } from "../temporary.mjs";

const storage = persist.create({ dir: folder() });
await storage.init();

const first = storage.setItem("count", 1);
await new Promise((resolve) => process.nextTick(resolve));
await storage.setItem("count", 2);
await first;

assert.equal(await storage.getItem("count"), 1);
console.log("setItem(1) and then setItem(2) both succeeded, and the value is 1.");
