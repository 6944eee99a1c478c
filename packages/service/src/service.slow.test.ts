import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { isAlive } from "../../../testing/processes.js";
import { edit, inquest, project, ROOT, scratch } from "../../../testing/project.js";
import { launchOf, REDIS, runCounter, search } from "./fixtures/counter.js";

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

test("no process or folder outlives a SIGKILL", async () => {
  const TMPDIR = scratch();
  chmodSync(TMPDIR, 0o755);
  const stores = { DATA: "files", DATABASE_URL: "postgres", REDIS_URL: "redis" };
  const running = runCounter({ quirks: "atomic", stores, runs: 100_000 }, [], { TMPDIR });
  const descendants = (pid) =>
    readdirSync(`/proc/${pid}/task`)
      .flatMap((thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [])
      .flatMap((child) => [Number(child), ...descendants(child)]);
  const patience = { timeout: 120_000, interval: 200 };
  const pids = await vi.waitFor(() => {
    const found = descendants(running.child.pid);
    expect(found.map((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8")).join()).toMatch(/node\0server\.js/);
    return found;
  }, patience);
  const folders = () => readdirSync(TMPDIR).filter((name) => name.startsWith("inquest-"));
  expect(folders()).not.toEqual([]);
  running.child.kill("SIGKILL");
  await vi.waitFor(() => expect([pids.filter(isAlive), folders()]).toEqual([[], []]), patience);
});

test("the manual's first race is found, and its repair passes", async () => {
  const page = readFileSync(join(ROOT, "docs/services.md"), "utf8");
  const files = Object.fromEntries(
    [...page.matchAll(/^```js\n\/\/ (\S+)\n([^]*?)^```/gm)].map(([, name, code]) => [name, code]),
  );
  const cwd = project(files);
  symlinkSync(join(ROOT, "node_modules/pg"), join(cwd, "node_modules/pg"));
  const broken = await inquest(["run", "--jobs", "1"], { cwd });
  expect([broken.code, broken.stdout]).toEqual([1, expect.stringMatching(/update coupons[^]*server\.js:14/)]);
  edit(cwd, "server.js", /^-(".*)/m.exec(page)[1], /^\+(".*)/m.exec(page)[1]);
  const repaired = await inquest(["run", "--jobs", "1", "--runs", "15"], { cwd });
  expect(repaired.code, repaired.stdout).toBe(0);
});
