/** Other ways to start a service, and other ways for it to be awkward. One needs `python3`. */
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { REDIS, search } from "./fixtures/counter.js";

const PYTHON = { command: ["python3", "server.py"], ...REDIS };

test.each([
  ["FAIL", "npm start, with tsx", { command: ["npm", "start"] }],
  ["PASS", "npm start, with tsx and a queue", { command: ["npm", "start"], quirks: "queues" }],
  ["FAIL", "a cluster whose workers each have a queue", { quirks: "cluster queues" }],
  ["PASS", "a cluster with INCR", { quirks: "cluster atomic", ...REDIS }],
  ["FAIL", "Python", PYTHON],
  ["PASS", "Python with INCR", { ...PYTHON, quirks: "atomic" }],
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
  ["INCONCLUSIVE", /no-such-program is not on the PATH/, { command: ["no-such-program"] }],
  ["INCONCLUSIVE", /prepare command ended with code 1.*no table/, { prepare: ["node", "-e", "throw 'no table'"] }],
  [
    "INCONCLUSIVE",
    /does not listen .* PORT, but on \d+/,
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
