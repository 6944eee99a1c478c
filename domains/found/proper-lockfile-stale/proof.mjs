import assert from "node:assert/strict";
import fs from "node:fs";
import { holdReply } from "../hold.mjs";
import { folder } from "../temporary.mjs";

const overtake = holdReply(fs, "stat", (path) => path.endsWith(".lock"));
const { default: lockfile } = await import("proper-lockfile");
const file = `${folder()}/data`;
fs.writeFileSync(file, "");

// What a holder that was killed a minute ago leaves behind.
const then = new Date(Date.now() - 60_000);
fs.mkdirSync(`${file}.lock`);
fs.utimesSync(`${file}.lock`, then, then);

const [ann, bob] = await overtake(
  () => lockfile.lock(file),
  () => lockfile.lock(file),
);
assert.deepEqual([ann.status, bob.status], ["fulfilled", "fulfilled"]);
console.log("Both callers hold the lock.");
