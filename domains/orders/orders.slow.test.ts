import { chmodSync, copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { readReceipt } from "inquest";
import { expect, test } from "vitest";
import { inquest, scratch } from "../../testing/project.js";
import { CLAIMS } from "./trials.js";

const json = (args, env) => inquest([...args, "--json", "--out", scratch()], { env });
const failedIn = ({ claims }) => claims.filter(({ verdict }) => verdict !== "PASS").map(({ name }) => name);
const blocksIn = ({ receipt }) =>
  readReceipt(receipt).runs.flatMap(({ schedule }) => schedule.filter(({ woke }) => woke !== undefined)).length;
const FLAWS = [[CLAIMS.stock], [CLAIMS.credit], [CLAIMS.price], [CLAIMS.charge]];
const NO_PROGRAMS = { PATH: "" };

/** One command replays a file once, however often it is named, so each replay gets a copy. */
async function expectSameDigests(results, times) {
  const folder = scratch();
  const wanted = results.flatMap((result) => Array(times).fill(result));
  const copies = wanted.map(({ receipt }, at) => {
    copyFileSync(receipt, join(folder, `${at}.receipt`));
    return join(folder, `${at}.receipt`);
  });
  const { json: replayed } = await json(["replay", ...copies]);
  expect(replayed.results.map(({ name, verdict, digest, diverged }) => [name, verdict, digest, diverged])).toEqual(
    wanted.map(({ name, digest }) => [name, "FAIL", digest, false]),
  );
}

test("the naive shop's four flaws are found and shrunk, and each replays with one digest 20 times", async () => {
  const { code, json: ran, stdout } = await json(["run", "domains/orders/naive.scenario.ts"]);
  expect([code, ran.results.map(failedIn)], stdout).toEqual([0, FLAWS]);
  expect([ran.results[0].input, ran.results[3].input]).toEqual([
    [1, 1],
    [1, 1],
  ]);
  await expectSameDigests(ran.results, 20);
});

test("the repaired shop passes, and leaves no files", async () => {
  const TMPDIR = scratch();
  chmodSync(TMPDIR, 0o711);
  const { json: ran, stdout } = await json(["run", "domains/orders/repaired.scenario.ts", "--seed", "1"], { TMPDIR });
  expect(ran.results.map(failedIn), stdout).toEqual([[], [], [], []]);
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith("inquest"))).toEqual([]);
});

test("the repaired shop passes in runs whose transactions block on one another", async () => {
  const only = ["--name", "orders for one product", "--strategy", "random", "--runs", "10", "--seed", "1"];
  const { json: ran } = await json(["run", "domains/orders/repaired.scenario.ts", ...only]);
  expect(ran.verdict).toBe("PASS");
  expect(blocksIn(ran.results[0])).toBeGreaterThan(0);
});

test("the catalogue's mutants are all killed", async () => {
  const { json: report, stdout } = await json(["mutate", "domains/orders/orders.catalogue.ts", "--seed", "1"]);
  expect(
    report.mutants.map(({ status }) => status),
    stdout,
  ).toEqual(Array(8).fill("killed"));
});

test("with a plain control, correct code that blocks passes, and failures replay, asked or by silence", async () => {
  const { json: ran, stdout } = await json([
    "run",
    "domains/orders/fixtures/blocking.ts",
    "--no-shrink",
    "--seed",
    "1",
  ]);
  expect(
    ran.results.map(({ verdict }) => verdict),
    stdout,
  ).toEqual([...Array(10).fill("PASS"), ...Array(4).fill("FAIL")]);
  await expectSameDigests(ran.results.slice(10), 2);
});

test("the kept failures are decided again with no server", async () => {
  const { json: judged } = await json(["judge", "receipts/orders"], NO_PROGRAMS);
  expect(new Set(judged.results.map(failedIn).map(String))).toEqual(new Set(FLAWS.map(String)));
});

test("with a program missing it is INCONCLUSIVE, with the line that installs it", async () => {
  const { code, stdout } = await json(["run", "domains/orders/repaired.scenario.ts"], NO_PROGRAMS);
  expect([code, stdout]).toEqual([3, expect.stringContaining("apt-get install redis-server")]);
});
