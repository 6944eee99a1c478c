import { expect, test } from "vitest";
import { inquest, scratch } from "../../testing/project.js";

test("a mutex in memory guards one replica but not two, and a row lock guards both", async () => {
  const flags = ["--json", "--jobs", "1", "--runs", "20", "--no-shrink", "--out", scratch()];
  const { code, json, stdout } = await inquest(["run", "domains/services/seats.scenario.ts", ...flags]);
  expect([code, ...json.results.map(({ verdict }) => verdict)], stdout).toEqual([0, "PASS", "FAIL", "PASS", "PASS"]);
});
