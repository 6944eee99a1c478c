import assert from "node:assert/strict";
import fs from "node:fs";
import { holdCall } from "../hold.mjs";
import { folder } from "../temporary.mjs";

const overtake = holdCall(fs, "writeFile");
const { default: fse } = await import("fs-extra");
const file = `${folder()}/log`;

async function log(line) {
  await fse.ensureFile(file);
  await fse.appendFile(file, `${line}\n`);
}

const [ann, bob] = await overtake(
  () => log("ann"),
  () => log("bob"),
);
assert.deepEqual([ann.status, bob.status, fs.readFileSync(file, "utf8")], ["fulfilled", "fulfilled", "ann\n"]);
console.log("Both appends succeeded, and bob's line is gone.");
