import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inquest, ROOT, scratch } from "../../testing/project.js";

const DOMAIN = "domains/harness-state";
const KEPT = "receipts/harness-state";
const json = (args, options) => inquest([...args, "--json", "--out", scratch()], options);
const unproven = ({ results }) => results.filter(({ verdict }) => verdict !== "PASS");
const names = ({ results }) => results.map(({ name }) => name).sort();

test("every scenario passes, and has a kept receipt that replays", async () => {
  const ran = await json(["run", DOMAIN]);
  expect([ran.code, unproven(ran.json)]).toEqual([0, []]);
  const replayed = await json(["replay", KEPT]);
  expect([replayed.code, unproven(replayed.json)]).toEqual([0, []]);
  expect(names(replayed.json)).toEqual(names(ran.json));
});

test("the generated suite is that of the kept receipts", () => {
  const receipts = (folder) => readdirSync(join(ROOT, folder)).filter((name) => name.endsWith(".receipt"));
  expect(receipts(`${DOMAIN}/generated`)).toEqual(receipts(KEPT));
});

test("each of the 21 faults is killed by the claim meant for it", async () => {
  const { code, json: report } = await json(["mutate", `${DOMAIN}/seat.catalogue.ts`, "--seed", "1"]);
  expect([code, report.mutants.filter(({ status }) => status !== "killed")]).toEqual([0, []]);
  expect(new Set(report.mutants.map(({ name }) => parseInt(name))).size).toBe(21);
});

test("with the ready marker taken away, the teardown proof is INCONCLUSIVE", async () => {
  const args = ["run", `${DOMAIN}/scenarios/teardown.scenario.ts`, "--name", "ignores SIGTERM"];
  const { code, json: report } = await json(args, { env: { NO_READY_MARKER: "1" } });
  expect(code).toBe(3);
  expect(report.results[0].claims[0]).toMatchObject({ verdict: "INCONCLUSIVE", reason: "not-exercised" });
});

test("the ledger is green under --strict", { timeout: 900_000 }, async () => {
  const { code, stdout } = await inquest([
    "ledger",
    `${DOMAIN}/INVARIANTS.md`,
    "--strict",
    "--seed",
    "1",
    "--out",
    scratch(),
  ]);
  expect(code, stdout).toBe(0);
});
