import { rmSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "bullmq";
import { expect, onTestFinished, test, vi } from "vitest";
import { NO_COUNTS } from "#evidence";
import { inquest } from "../../../testing/project.js";
import { checkout, expectCleared, hold, redis, resultOf, runsIn, search, until, worker } from "./fixtures/fleet.js";
import { freePort } from "../../../testing/servers.js";
import { PASSWORD } from "./fixtures/redis.js";
import { receiptToText } from "./receipt-text.js";

vi.setConfig({ testTimeout: 180_000 });

/** A search that would pass, held in the middle. */
async function midRun(files = {}) {
  const server = await redis();
  const away = checkout(0, files);
  hold(away, 10);
  const serving = worker(server, away);
  const caller = search(server, checkout(0), "--runs", "200");
  await until(() => runsIn(away).length === 10);
  return { server, away, serving, caller, release: () => rmSync(join(away, "hold")) };
}

test("a Redis that dies or freezes in mid-run makes the search INCONCLUSIVE, and its worker can still stop", async () => {
  const lose = async (signal) => {
    const { server, serving, caller, release } = await midRun();
    server.process.kill(signal);
    release();
    const ended = await caller;
    expect(ended.code).toBe(3);
    expect(resultOf(ended).claims[0]!.message).toContain(`Redis at redis://127.0.0.1:${server.port} has not answered`);
    serving.child.kill("SIGTERM");
    expect((await serving).code).toBe(0);
    expect(ended.stdout + ended.stderr + (await serving).stderr).not.toMatch(/sesame|\n\s+at /);
  };
  await Promise.all([lose("SIGKILL"), lose("SIGSTOP")]);
});

test("a search goes on when Redis comes back empty", async () => {
  const { server, caller, release } = await midRun();
  await server.stop();
  await redis(server.port);
  await caller.says("Redis has lost a job");
  release();
  expect(resultOf(await caller)).toMatchObject({ verdict: "PASS", runs: 200 });
});

test("a job keeps its lock while its code spins, and Ctrl-C clears the jobs and is not PASS", async () => {
  const { server, caller, release } = await midRun({ spin: "" });
  // The job before it may hold its lock a moment longer, so every lock is watched.
  const left = new Map<string, number>();
  await until(async () => {
    for (const lock of await server.client.keys("*:lock")) {
      const now = await server.client.pttl(lock);
      if (now > (left.get(lock) ?? Infinity)) return true;
      left.set(lock, now);
    }
    return false;
  });
  caller.child.kill("SIGINT");
  const ended = await caller;
  expect(ended.code).toBe(3);
  expect(resultOf(ended).claims[0]!.message).toContain("interrupted");
  expect(await server.client.keys("*:job-*[0-9]")).toEqual([]);
  release();
  await expectCleared(server);
});

test("a damaged answer, or the answer to another job, is never counted", async () => {
  const server = await redis();
  const content = {
    name: "draw",
    kind: "scenario",
    modules: [],
    sourceDigest: "",
    seed: 1,
    createdAt: "",
    parents: [],
  };
  const summary = { verdict: "PASS", claims: [], counts: NO_COUNTS, notes: [], runs: [], settings: { job: "other" } };
  const receipt = receiptToText({ ...content, ...summary } as never);
  const answers = [`${receipt.slice(0, 40)}AAAA${receipt.slice(44)}`, receipt.slice(0, -8)];

  // A worker of the test's own, which accepts the offer and answers wrongly.
  const connection = { host: "127.0.0.1", port: server.port, password: PASSWORD };
  const offers = server.client.duplicate().on("error", () => undefined);
  let faulty;
  onTestFinished(() => Promise.all([offers.disconnect(), faulty?.close(true)]).then(() => undefined));
  await offers.subscribe("inquest:0:offers");
  offers.on("message", (_channel, text) => {
    const { call, source } = JSON.parse(text);
    if (!source) return;
    const answer = async () => ({ worker: "faulty", receipt: answers.shift() ?? receipt });
    faulty ??= new Worker(call, answer, { connection, prefix: "inquest" }).on("error", () => undefined);
    void server.client.publish(`inquest:0:${call}`, JSON.stringify({ worker: "faulty", turn: source.turn, slots: 1 }));
  });

  const ended = await search(server, checkout(0), "--runs", "1");
  expect(ended.code).toBe(3);
  expect(ended.stderr).toMatch(/not counted: its receipt: damaged[^]*cut short[^]*it answers another job/);
});

test("a Redis that cannot be used is bad input, and the message has no password", async () => {
  const server = await redis();
  const cwd = checkout(0);
  const cases = [
    [["run", "--queue", `redis://:sesame@127.0.0.1:${await freePort()}`], "ECONNREFUSED"],
    [["worker", "--queue", `redis://:sesame@127.0.0.1:${server.port}`], "WRONGPASS"],
    [["run", `--qeue=${server.url}`], "unknown option"],
  ] as const;
  for (const [args, cause] of cases) {
    const { code, stdout, stderr } = await inquest([...args], { cwd });
    expect([code, stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(stdout + stderr).not.toMatch(/sesame|\n\s+at /);
  }
});
