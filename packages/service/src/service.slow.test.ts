import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { readReceipt } from "inquest";
import { expect, onTestFinished, test, vi } from "vitest";
import { inquest, scratch } from "../../../testing/project.js";
import { launchOf, REDIS, search } from "./fixtures/counter.js";

test("a lost update in a given folder shrinks, names the service's lines and replays, and the folder stays as it was", async () => {
  const options = { stores: { DATA: scratch({ count: "0" }) } };
  const { verdict, receipt, said } = await search(options, []);
  expect(verdict, said).toBe("FAIL");
  const replayed = await inquest(["replay", receipt, "--out", scratch()], launchOf(options));
  expect([replayed.code, replayed.stdout]).toEqual([1, expect.stringMatching(/fs\.writeFile[^]*server\.js:\d+/)]);
  expect(readFileSync(join(options.stores.DATA, "count"), "utf8")).toBe("0");
});

test.each([
  ["a job that writes all the time, a timeout of 2 ms and a rate limit", { quirks: "queues jobs hurries limits" }],
  ["a count that it remembers", { quirks: "queues remembers", runs: 3 }],
  ["a lock in Redis that gives up after a few tries", { quirks: "locks", replicas: 2, ...REDIS }],
])("correct code passes with %s", async (_what, options) => {
  const { verdict, said } = await search(options);
  expect(verdict, said).toBe("PASS");
});

test("a service that ends at its start has no verdict, and its output is shown", async () => {
  const { verdict, said } = await search({ quirks: "dies" });
  expect([verdict, said]).toEqual([
    "INCONCLUSIVE",
    expect.stringMatching(/ended with code 1 before it was ready.*the settings are missing/),
  ]);
});

test("a service that goes around its store is stopped, and has no verdict", async () => {
  const other = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  const accepted = vi.fn();
  await once(other.on("connection", accepted), "listening");
  onTestFinished(() => void other.close());
  const { port } = other.address();
  const { verdict, said } = await search({ quirks: "strays queues", env: { OTHER_PORT: `${port}` } });
  expect([verdict, said]).toEqual([
    "INCONCLUSIVE",
    expect.stringContaining(`refused a connection to 127.0.0.1:${port}`),
  ]);
  expect(accepted).not.toHaveBeenCalled();
});

test("a run's record holds the service's commands, and none of what a reset listens to", async () => {
  const { receipt } = await search({ quirks: "atomic", runs: 2, ...REDIS });
  const calls = readReceipt(receipt).runs.flatMap(({ events }) => events.filter(({ io }) => io));
  expect([...new Set(calls.map(({ name }) => name))]).toEqual(["redis.incr"]);
});
