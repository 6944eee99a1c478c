import { scrypt } from "node:crypto";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { createGunzip, gzip, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { always, observations, sometimes } from "#oracle";
import { explore } from "../../../../testing/explore.js";

const HOUR = 3_600_000;
const seen = (test) => ({ seen: always(observations("seen"), ({ value }) => test(value)) });
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function valueOf(actor) {
  const { run, verdict } = await explore(
    { actors: { one: async ({ observe }) => observe("seen", await actor()) }, claims: seen(() => true) },
    { runs: 2 },
  );
  expect(verdict).toBe("PASS");
  return run.events.find(({ name }) => name === "seen").value;
}

test("every clock follows the timers, which take no wall time", async () => {
  const read = () => [Date.now(), new Date().getTime(), performance.now(), Number(process.hrtime.bigint()) / 1e6];
  const passed = await valueOf(async () => {
    const before = read();
    await pause(HOUR);
    await promisify(setTimeout)(HOUR);
    await new Promise((resolve) => AbortSignal.timeout(HOUR).addEventListener("abort", resolve));
    return read().map((now, at) => now - before[at]);
  });
  expect(passed).toEqual(Array(4).fill(3 * HOUR));
});

test("time is real outside a run, and a Date is still a Date", async () => {
  const before = Date.now();
  expect(
    await valueOf(() => [new Date().getUTCFullYear(), new Date(5).getTime(), new Date().constructor === Date]),
  ).toEqual([new Date().getUTCFullYear(), 5, true]);
  expect(Date.now() - before).toBeLessThan(HOUR);
  expect(new Date()).toBeInstanceOf(Date);
});

test("timers fire by deadline, and can be cleared, refreshed and repeated", async () => {
  const order = await valueOf(async () => {
    const log = [];
    setTimeout((word) => log.push(word), 30, "late");
    clearTimeout(setTimeout(() => log.push("cleared"), 5));
    clearTimeout(Number(setTimeout(() => log.push("cleared by number"), 5)));
    const pushed = setTimeout(() => log.push("refreshed"), 25);
    const interval = setInterval(() => log.push("tick"), 12);
    await pause(20);
    pushed.refresh();
    await pause(6);
    clearInterval(interval);
    await pause(100);
    return log;
  });
  expect(order).toEqual(["tick", "tick", "late", "refreshed"]);
});

test("timers that are due together fire in either order", async () => {
  const first = (word) => sometimes(observations("first"), ({ value }) => value === word);
  const { verdict } = await explore({
    setup: () => [],
    actors: Object.fromEntries(
      ["a", "b"].map((word) => [word, ({ system }) => pause(10).then(() => system.push(word))]),
    ),
    inspect: ({ system, observe }) => observe("first", system[0]),
    claims: { a: first("a"), b: first("b") },
  });
  expect(verdict).toBe("PASS");
});

test("a leftover interval does not prolong a run", async () => {
  const { run, verdict } = await explore({
    setup: () => setInterval(() => undefined, 10),
    actors: { one: ({ observe }) => pause(35).then(() => observe("seen", 1)) },
    claims: seen(() => true),
  });
  expect([verdict, run.endTime]).toEqual(["PASS", 35]);
});

test("a timeout never fires merely because real I/O is under way", async () => {
  const work = async () => {
    await readFile(import.meta.filename);
    await promisify(scrypt)("word", "salt", 16, { N: 1024 });
    await promisify(gzip)(Buffer.alloc(100_000));
    await crypto.subtle.digest("SHA-256", new Uint8Array(8));
    await new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
    return "done";
  };
  expect(await valueOf(() => Promise.race([work(), pause(2).then(() => "timed out")]))).toBe("done");
});

test("a zlib stream that waits for its reader lets the reader's steps go on", async () => {
  const work = async () => {
    let bytes = 0;
    for await (const chunk of createGunzip().end(gzipSync(Buffer.alloc(500_000)))) {
      bytes += chunk.length;
      await pause(1);
    }
    return bytes;
  };
  expect(await valueOf(() => Promise.race([work(), pause(1000).then(() => "timed out")]))).toBe(500_000);
});

test("Math.random is a function of the seed", async () => {
  const definition = {
    actors: { one: ({ observe }) => observe("seen", Math.random()) },
    claims: seen((x) => x >= 0 && x < 1),
  };
  const draw = async (seed) => (await explore(definition, { seed, runs: 1 })).run.events[0].value;
  expect(await draw(1)).toBe(await draw(1));
  expect(await draw(1)).not.toBe(await draw(2));
});

test("a timer that a module kept from an earlier run fires when it is refreshed", async () => {
  let [timer, wake] = [];
  const batched = () =>
    new Promise((resolve) => {
      wake = resolve;
      timer = timer?.refresh() ?? setTimeout(() => wake("flushed"), 10);
    });
  const actors = { one: async ({ observe }) => observe("seen", await Promise.race([batched(), pause(HOUR)])) };
  const { verdict } = await explore({ actors, claims: seen((value) => value === "flushed") }, { runs: 3 });
  expect(verdict).toBe("PASS");
});
