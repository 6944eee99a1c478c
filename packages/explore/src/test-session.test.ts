import { stat } from "node:fs/promises";
import { expect, test } from "vitest";
import { ROOT } from "../../../testing/project.js";
import { withSession } from "./in-process.js";
import { messageIn, TestSession } from "./test-session.js";

const searchOf = (body) =>
  withSession(
    { root: ROOT, worker: 0 },
    (host) => new TestSession(host, { name: "test", body, timeout: 30_000 }),
    async (session) => (await session.search({ seed: 1, strategy: "mix", runs: 30 }, () => Infinity)).account,
  );

test("a failure that skips the test's clean-up is reported as itself, not as what later runs meet", async () => {
  let isLocked = false;
  const account = await searchOf(async () => {
    if (isLocked) throw new Error("still locked");
    isLocked = true;
    if ((await Promise.race([stat(".").then(() => 1), stat(".").then(() => 2)])) === 2) throw new Error("overtaken");
    isLocked = false;
  });
  expect(messageIn(account)).toBe("test threw: overtaken");
});

test("no two runs share an instant or a random number, even under one seed", async () => {
  const seen = [];
  const body = () => void seen.push(Date.now(), Math.random());
  await searchOf(body);
  await searchOf(body);
  expect(new Set(seen).size).toBe(120);
});
