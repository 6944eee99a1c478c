import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import KeyvPostgres from "@keyv/postgres";
import Keyv from "keyv";
import pg from "pg";
import { holdReply } from "../hold.mjs";
import { postgres } from "../temporary.mjs";

const TTL = 2000;

const overtake = holdReply(pg.Client.prototype, "query", (text) => text.startsWith("SELECT"));
const keyv = new Keyv(new KeyvPostgres({ uri: await postgres() }));
await keyv.clear();
await keyv.set("page", "old", TTL);

// The old value expires while the reply to the get is on its way.
const [get, set] = await overtake(
  () => keyv.get("page"),
  () => sleep(TTL + 10).then(() => keyv.set("page", "new")),
);
assert.deepEqual([get.status, set.value, await keyv.get("page")], ["fulfilled", true, undefined]);
console.log("A value with no TTL was stored, and a get deleted it.");
process.exit();
