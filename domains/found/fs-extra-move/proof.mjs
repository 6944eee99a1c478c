import assert from "node:assert/strict";
import fs from "node:fs";
import { holdCall } from "../hold.mjs";
import { folder } from "../temporary.mjs";

const overtake = holdCall(fs, "rename");
const { default: fse } = await import("fs-extra");
const disk = folder();
for (const name of ["ann", "bob"]) fs.writeFileSync(`${disk}/${name}`, name);

const [ann, bob] = await overtake(
  () => fse.move(`${disk}/ann`, `${disk}/report`, { overwrite: false }),
  () => fse.move(`${disk}/bob`, `${disk}/report`, { overwrite: false }),
);
const contents = fs.readdirSync(disk).map((name) => fs.readFileSync(`${disk}/${name}`, "utf8"));
assert.deepEqual([ann.status, bob.status, contents], ["fulfilled", "fulfilled", ["ann"]]);
console.log("Both moves succeeded, and bob's file is gone.");
