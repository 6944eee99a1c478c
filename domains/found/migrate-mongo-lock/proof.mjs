import assert from "node:assert/strict";
import { config, up } from "migrate-mongo";
import { Collection, MongoClient } from "mongodb";
import { holdCall } from "../hold.mjs";
import { mongodb } from "../temporary.mjs";
import { SETTINGS } from "./settings.mjs";

// The first insert of a migration is that of its lock.
const overtake = holdCall(Collection.prototype, "insertOne");
const url = await mongodb();
const [east, west] = await Promise.all([MongoClient.connect(url), MongoClient.connect(url)]);
const counter = east.db().collection("counter");
await counter.insertOne({ n: 0 });
config.set(SETTINGS);

await overtake(
  () => up(east.db(), east),
  () => up(west.db(), west),
);
assert.equal((await counter.findOne()).n, 2);
console.log("The lock is on, and the migration ran twice.");
process.exit();
