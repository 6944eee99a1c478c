import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readReceipt } from "inquest";
import { expect, test } from "vitest";
import { inquest, ROOT, scratch } from "../../testing/project.js";

const KEPT = "receipts/npm-libraries";
const json = (...args) => inquest([...args, "--json", "--out", scratch()]);
const claimsOf = ({ claims }) => claims.map(({ name, verdict }) => [name, verdict]);

test("for each library, correct use is PASS and the misuse is FAIL", async () => {
  const files = readdirSync(import.meta.dirname).filter((name) => name.endsWith(".scenario.ts"));
  const ran = await json("run", ...files.map((name) => `domains/npm-libraries/${name}`), "--runs", "100");
  expect(
    ran.json.results.map(({ verdict }) => verdict),
    ran.stdout,
  ).toEqual(Array(5).fill(["PASS", "FAIL"]).flat());
  expect(ran.code).toBe(0);
});

test("the kept receipts replay with the evidence and the verdicts that they hold", async () => {
  const kept = readdirSync(join(ROOT, KEPT))
    .sort()
    .map((file) => readReceipt(join(ROOT, KEPT, file)))
    .filter(({ digest }, _, all) => !all.some(({ parents }) => parents[0]?.digest === digest));
  const [replayed, judged] = await Promise.all([json("replay", KEPT), json("judge", KEPT)]);
  expect([replayed.code, judged.code]).toEqual([0, 0]);
  expect(replayed.json.results.map(claimsOf)).toEqual(kept.map(claimsOf));
  expect(replayed.json.results.filter(({ diverged }) => diverged)).toEqual([]);
  // The HTTP driver's requests have more headers than those that Express's receipts hold.
  const digestsOf = (ended) =>
    ended.json.results.flatMap(({ name, digest }) => (name.startsWith("Express") ? [] : digest));
  expect(digestsOf(replayed)).toEqual(digestsOf(judged));
});

test("the catalogue's mutants are all killed", async () => {
  const { code, json: report } = await json("mutate", "domains/npm-libraries/libraries.catalogue.ts", "--seed", "1");
  expect([code, ...report.mutants.map(({ status }) => status)]).toEqual([0, ...Array(6).fill("killed")]);
});

test("the generated suite is up to date, and vitest gives it the verdicts that replay does", async () => {
  const suite = "domains/npm-libraries/generated";
  const names = readdirSync(join(ROOT, suite)).filter((name) => name.endsWith(".receipt"));
  const { code, stdout, stderr } = await inquest([
    "generate",
    ...names.map((name) => join(KEPT, name)),
    "--out",
    suite,
    "--check",
  ]);
  expect([code, names.length], stdout + stderr).toEqual([0, 10]);
});
