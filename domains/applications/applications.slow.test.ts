import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readReceipt } from "inquest";
import { expect, test } from "vitest";
import { inquest, ROOT, scratch } from "../../testing/project.js";

const KEPT = "receipts/applications";
const json = (...args) => inquest([...args, "--json", "--out", scratch()]);
const failedIn = ({ claims }) => claims.filter(({ verdict }) => verdict === "FAIL").map(({ name }) => name);

test.each([
  ["shop", 40, ["PASS", "FAIL"]],
  ["tokens", 60, ["PASS", "FAIL"]],
  ["jobs", 200, ["PASS", "PASS", "FAIL"]],
  ["election", 300, ["PASS", "FAIL"]],
])("in %s the repair is PASS, the bug is FAIL, and every mutant is killed", async (name, runs, verdicts) => {
  const folder = `domains/applications/${name}`;
  const effort = ["--seed", "1", "--runs", String(runs)];
  const [ran, mutated] = await Promise.all([
    json("run", folder, "--jobs", "1", "--no-shrink", ...effort),
    json("mutate", `${folder}/${name}.catalogue.ts`, ...effort),
  ]);
  expect([ran.code, ...ran.json.results.map(({ verdict }) => verdict)], ran.stdout).toEqual([0, ...verdicts]);
  expect([mutated.code, ...mutated.json.mutants.map(({ status }) => status)]).toEqual([0, ...Array(3).fill("killed")]);
});

test("the kept failures replay with the same evidence", async () => {
  const kept = readdirSync(join(ROOT, KEPT))
    .sort()
    .map((file) => readReceipt(join(ROOT, KEPT, file)))
    .filter(({ digest }, _, all) => !all.some(({ parents }) => parents[0]?.digest === digest));
  const [replayed, judged] = await Promise.all([json("replay", KEPT), json("judge", KEPT)]);
  expect(kept.filter((receipt) => failedIn(receipt).length > 0).length).toBeGreaterThanOrEqual(4);
  expect([replayed.code, ...replayed.json.results.map(failedIn)]).toEqual([0, ...kept.map(failedIn)]);
  expect(replayed.json.results.map(({ digest }) => digest)).toEqual(judged.json.results.map(({ digest }) => digest));
});

test("the receipts of 0.1.0 judge as they did, and a replay of each still finds its bug", async () => {
  const folder = "receipts/release-0.1.0";
  const failed = readdirSync(join(ROOT, folder)).map((file) => failedIn(readReceipt(join(ROOT, folder, file))));
  expect(failed.flat()).toHaveLength(4);
  for (const command of ["judge", "replay"])
    expect((await json(command, folder)).json.results.map(failedIn)).toEqual(failed);
});
