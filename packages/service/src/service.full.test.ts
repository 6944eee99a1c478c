/** Other ways to start a service, and other ways for it to be awkward. One needs `python3`. */
import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { isAlive } from "../../../testing/processes.js";
import { edit, inquest, project, ROOT, scratch } from "../../../testing/project.js";
import { REDIS, runCounter, search } from "./fixtures/counter.js";

const BOTH = { DATA: "files", ...REDIS.stores };
const PYTHON = { command: ["python3", "server.py"], ...REDIS };

test.each([
  ["FAIL", "npm start, with tsx", { command: ["npm", "start"] }],
  ["PASS", "npm start, with tsx and a queue", { command: ["npm", "start"], quirks: "queues" }],
  ["FAIL", "a cluster whose workers each have a queue", { quirks: "cluster queues" }],
  ["PASS", "a cluster with INCR", { quirks: "cluster atomic", ...REDIS }],
  ["FAIL", "Python", PYTHON],
  ["PASS", "Python with INCR", { ...PYTHON, quirks: "atomic" }],
  ["FAIL", "a cache whose entry is made twice only while it is cold", { quirks: "caches" }],
  ["FAIL", "a flag that is set after a sleep", { quirks: "flag", runs: 30 }],
  ["FAIL", "a flag that is set after a hash", { quirks: "flag hashes", runs: 30 }],
  ["PASS", "a job that does the work while the actors sleep", { quirks: "later", pause: 300, runs: 3 }],
  ["FAIL", "a full disk", { quirks: "queues", faults: { fs: ["ENOSPC"] }, runs: 30 }],
  ["FAIL", "a lost reply", { quirks: "atomic", faults: { redis: ["lose-reply"] }, runs: 30, ...REDIS }],
])("%s for %s", async (expected, _what, options) => {
  const { verdict, said } = await search(options);
  expect(verdict, said).toBe(expected);
});

test.each([
  ["FAIL", /ended with SIGABRT.*two at once/, { quirks: "crashes" }],
  ["INCONCLUSIVE", /not-reached.*UNUSED/s, { quirks: "queues", stores: { DATA: "files", UNUSED: "files" } }],
  ["INCONCLUSIVE", /wrote note synchronously/, { quirks: "atomic notes", replicas: 2, stores: BOTH }],
  ["INCONCLUSIVE", /no-such-program is not on the PATH/, { command: ["no-such-program"] }],
  ["INCONCLUSIVE", /prepare command ended with code 1.*no table/, { prepare: ["node", "-e", "throw 'no table'"] }],
  [
    "INCONCLUSIVE",
    /does not listen .* PORT, but on \d+\. If it opens PORT later/,
    { command: ["node", "-e", "net.createServer().listen(0, '127.0.0.1')"] },
  ],
])("%s, saying %s", async (expected, message, options) => {
  const { verdict, said } = await search(options);
  expect([verdict, said]).toEqual([expected, expect.stringMatching(message)]);
});

test("a host that `allow` names is reached", async () => {
  const other = createServer((socket) => socket.end()).listen(0, "127.0.0.1");
  await once(other, "listening");
  onTestFinished(() => void other.close());
  const { port } = other.address();
  const { verdict, said } = await search({
    quirks: "strays queues",
    env: { OTHER_PORT: `${port}` },
    allow: [`localhost:${port}`],
  });
  expect(verdict, said).toBe("PASS");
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
