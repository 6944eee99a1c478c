import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inquest, ROOT, scratch } from "../../testing/project.js";

const DOMAIN = "domains/harness-state";
const KEPT = "receipts/harness-state";
const json = (args, options) => inquest([...args, "--json", "--out", scratch()], options);
const unproven = ({ results }) => results.filter(({ verdict }) => verdict !== "PASS");
const names = ({ results }) => results.map(({ name }) => name).sort();

test("every scenario passes, and has a kept receipt", async () => {
  const ran = await json(["run", DOMAIN]);
  expect([ran.code, unproven(ran.json)]).toEqual([0, []]);
  const kept = await json(["judge", KEPT]);
  expect([kept.code, unproven(kept.json)]).toEqual([0, []]);
  expect(names(kept.json)).toEqual(names(ran.json));
});

test("the generated suite is that of the kept receipts", () => {
  const receipts = (folder) => readdirSync(join(ROOT, folder)).filter((name) => name.endsWith(".receipt"));
  expect(receipts(`${DOMAIN}/generated`)).toEqual(receipts(KEPT));
});

test("each of the 30 faults is killed by the claim meant for it", async () => {
  const { code, json: report } = await json(["mutate", `${DOMAIN}/seat.catalogue.ts`, "--seed", "1"]);
  expect([code, report.mutants.filter(({ status }) => status !== "killed")]).toEqual([0, []]);
  expect(new Set(report.mutants.map(({ name }) => parseInt(name))).size).toBe(30);
});

test("with the ready marker taken away, the teardown proof is INCONCLUSIVE", async () => {
  const args = ["run", `${DOMAIN}/scenarios/teardown.scenario.ts`, "--name", "ignores SIGTERM"];
  const { code, json: report } = await json(args, { env: { NO_READY_MARKER: "1" } });
  expect(code).toBe(3);
  expect(report.results[0].claims[0]).toMatchObject({ verdict: "INCONCLUSIVE", reason: "not-exercised" });
});
