import assert from "node:assert/strict";
import knex from "knex";
import pg from "pg";
import { holdCall } from "../hold.mjs";
import { postgres } from "../temporary.mjs";
import { migrationSource, RESET } from "./migrations.mjs";

const overtake = holdCall(pg.Client.prototype, "query", ({ text }) => text?.startsWith("BEGIN"));
const connection = await postgres();

async function twice(before, command, transaction) {
  const migrations = { migrationSource: migrationSource({ transaction }) };
  const [east, west] = [0, 1].map(() => knex({ client: "pg", connection, migrations }));
  await east.raw(RESET);
  await east.migrate[before]();
  await overtake(
    () => east.migrate[command](),
    () => west.migrate[command](),
  );
  return (await east("counter").first()).n;
}

assert.deepEqual([await twice("latest", "rollback", true), await twice("list", "latest", false)], [-1, 2]);
console.log("Two rollbacks ran down() twice. Two migrations with no transaction ran up() twice.");
process.exit();
