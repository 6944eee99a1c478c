import { execFile, spawn } from "node:child_process";
import { pbkdf2, randomBytes } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { promisify } from "node:util";
import { Worker } from "node:worker_threads";
import { gzip } from "node:zlib";
import { expect, test } from "vitest";
import { Store } from "../search/fixtures/searches.js";
import { endings, sleep } from "./fixtures/waits.js";

const WAITS = {
  "an immediate": () => new Promise(setImmediate),
  "a hash": () => promisify(pbkdf2)("a", "b", 1, 8, "sha1"),
  "random bytes": () => promisify(randomBytes)(4),
  WebCrypto: () => crypto.subtle.digest("SHA-256", new Uint8Array(4)),
  zlib: () => promisify(gzip)("text"),
  "a child": () => promisify(execFile)("echo", ["done"]),
  "a thread": () => once(new Worker("", { eval: true }), "exit"),
  async "a port"() {
    const { port1, port2 } = new MessageChannel();
    port1.postMessage(1);
    await once(port2, "message");
    port1.close();
  },
};

test.each(Object.keys(WAITS))("another actor may act, or not, while one waits for %s", async (wait) => {
  async function actor({ system }) {
    const { count } = system;
    await WAITS[wait]();
    system.count = count + 1;
  }
  const definition = { setup: () => ({ count: 0 }), actors: { a: actor, b: actor }, look: ({ count }) => count };
  const together = await endings(definition, { to: 4 });
  const inTurn = await endings(definition, { strategy: "systematic", to: 1 });
  expect([together.values[0], inTurn.values, together.verdict]).toEqual([1, [2], "PASS"]);
});

test.each([...Object.keys(WAITS), "a Blob"])("%s beats a long timeout", async (wait) => {
  const work = WAITS[wait] ?? (() => new Blob(["text"]).text());
  const actor = () => Promise.race([work().then(() => "work"), sleep(60_000).then(() => "timeout")]);
  expect((await endings({ actors: { actor }, look: (_, { actor }) => actor }, { to: 2 })).values).toEqual(["work"]);
});

test("a thread's last messages and its exit reach their listeners", async () => {
  async function actor() {
    const thread = new Worker("for (const n of [1, 2]) require('worker_threads').parentPort.postMessage(n)", {
      eval: true,
    });
    const heard = [];
    await once(
      thread.on("message", (n) => heard.push(n)),
      "exit",
    );
    await new Worker("setInterval(() => {}, 1000)", { eval: true }).terminate();
    return heard;
  }
  expect((await endings({ actors: { actor }, look: (_, { actor }) => actor }, { to: 1 })).values).toEqual([[1, 2]]);
});

const ASLEEP = "Atomics.wait(require('worker_threads').workerData, 0, 0)";

test.each([
  ["a thread is woken through shared memory", true, (_, flag) => (Atomics.store(flag, 0, 1), Atomics.notify(flag, 0))],
  ["a thread is terminated", true, (thread) => thread.terminate()],
  ["a child is killed", false, (child) => child.kill()],
  ["a child's input is ended", false, (child) => child.stdin.end()],
])("when %s, its exit beats a timeout, though setup started it", async (_how, isThread, end) => {
  async function setup() {
    const flag = new Int32Array(new SharedArrayBuffer(4));
    const peer = isThread ? new Worker(ASLEEP, { eval: true, workerData: flag }) : spawn("cat");
    await once(peer, isThread ? "online" : "spawn");
    return { flag, peer };
  }
  function actor({ system: { flag, peer } }) {
    void end(peer, flag);
    return Promise.race([once(peer, "exit").then(() => "exit"), sleep(30_000).then(() => "timeout")]);
  }
  const definition = { setup, settle: 0, actors: { actor }, look: (_, { actor }) => actor };
  expect((await endings(definition, { to: 1 })).values).toEqual(["exit"]);
});

test("a wait that cannot be a step is INCONCLUSIVE if another actor could have run, and is named", async () => {
  const send = () => {
    const channel = new BroadcastChannel("test");
    channel.postMessage(1);
    channel.close();
  };
  const setup = (world) => world.control("store", new Store());
  const other = ({ system }) => system.get("a");
  const { verdict, claims } = await endings({ setup, actors: { send, other }, look: () => 0 }, { to: 8 });
  expect([verdict, claims[1].reason]).toEqual(["INCONCLUSIVE", "uncontrolled"]);
  expect(claims[1].message).toContain("send waited for a BroadcastChannel");
  expect((await endings({ actors: { send }, look: () => 0 }, { to: 2 })).verdict).toBe("PASS");
});

test("a datagram that is awaited alone is only waited for", async () => {
  async function actor() {
    const socket = createSocket("udp4");
    await once(socket.bind(0, "127.0.0.1"), "listening");
    socket.send("hello", socket.address().port, "127.0.0.1");
    const [message] = await once(socket, "message");
    socket.close();
    return String(message);
  }
  const { values, verdict } = await endings({ actors: { actor }, look: (_, { actor }) => actor }, { to: 2 });
  expect([values, verdict]).toEqual([["hello"], "PASS"]);
});

test.each([[[]], [[1, 2]]])("a port closes after the messages %j, and before any timeout", async (messages) => {
  async function one() {
    const [{ port1, port2 }, heard] = [new MessageChannel(), []];
    port1.on("message", (message) => heard.push(message));
    for (const message of messages) port2.postMessage(message);
    port2.close();
    return Promise.race([once(port1, "close").then(() => [...heard]), sleep(1000)]);
  }
  const { values } = await endings({ actors: { one }, look: (_system, results) => results.one }, { to: 4 });
  expect(values).toEqual([messages]);
});
