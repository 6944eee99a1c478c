import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import SonicBoom from "sonic-boom";
import { folder } from "../temporary.mjs";

const dest = `${folder()}/log`;
const stream = new SonicBoom({ dest });
const events = [];
for (const name of ["finish", "close", "error"]) stream.on(name, () => events.push(name));
await once(stream, "ready");

stream.write("first\n");
stream.write("last\n");
stream.reopen();
stream.end();

await once(process, "beforeExit");
assert.deepEqual([readFileSync(dest, "utf8"), events], ["first\n", []]);
console.log("The process has nothing left to do. The last line was not written, and no event came.");
