// Needs PostgreSQL, Redis, `mysqld` and `mongod` on the PATH.
import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { readReceipt } from "inquest";
import { beforeAll, expect, test } from "vitest";
import { provenCause } from "../../testing/causes.js";
import { inquest, launch, scratch } from "../../testing/project.js";

const HERE = import.meta.dirname;
const FILES = readdirSync(HERE).filter((name) => name.endsWith(".scenario.ts"));
const REPLAYS = 20;

beforeAll(async () => {
  // Generating a client needs no schema engine, and naming any program as one keeps Prisma from downloading it.
  const env = { CHECKPOINT_DISABLE: "1", PRISMA_SCHEMA_ENGINE_BINARY: process.execPath };
  const { code, stderr } = await launch("sh", ["-c", "npm ci --no-audit --no-fund && npx prisma generate"], {
    cwd: HERE,
    env,
  });
  expect(code, stderr).toBe(0);
}, 900_000);

test.each(FILES)(
  "%s: the race is found within 50 runs, replays and has a cause, and its repair passes",
  async (file) => {
    const { code, json, stdout } = await inquest([
      "run",
      join(HERE, file),
      "--jobs",
      "1",
      "--json",
      "--out",
      scratch(),
    ]);
    expect([code, json.results.map(({ verdict }) => verdict)], stdout).toEqual([0, ["FAIL", "PASS"]]);

    const [{ receipt }] = json.results;
    const calls = readReceipt(receipt).runs[0].events.filter(
      ({ io, actor, name }) => io && actor === "ann" && name !== "websocket.message",
    );
    expect(calls.length).toBeGreaterThan(10);
    expect(calls.slice(0, 11).filter(({ source }) => !source?.includes(file))).toEqual([]);

    // One command replays a file once, however often it is named.
    const folder = scratch();
    const copies = Array.from({ length: REPLAYS }, (_, at) => join(folder, `${at}.receipt`));
    for (const copy of copies) copyFileSync(receipt, copy);
    const { json: replayed } = await inquest(["replay", ...copies, "--json", "--out", scratch()]);
    expect(replayed.results.map(({ verdict, diverged }) => [verdict, diverged])).toEqual(
      copies.map(() => ["FAIL", false]),
    );

    const [read, write] = (await provenCause(receipt)).race;
    expect([read?.io, write?.io, read?.actor === write?.actor]).toEqual([true, true, false]);
  },
);

test("MySQL is asked whether a statement waits for a lock, also inside TLS", async () => {
  const file = join(HERE, "fixtures/mysql-locks.ts");
  const { json, stdout } = await inquest(["run", file, "--jobs", "1", "--json", "--out", scratch()]);
  expect(
    json.results.map(({ verdict }) => verdict),
    stdout,
  ).toEqual(["PASS", "PASS"]);
});
