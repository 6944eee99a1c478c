import { expect, test } from "vitest";
import { inquest, scratch } from "../../testing/project.js";

test("the ledger is green under --strict", async () => {
  const args = ["ledger", "domains/harness-state/INVARIANTS.md", "--strict", "--seed", "1"];
  const { code, stdout } = await inquest([...args, "--out", scratch()]);
  expect(code, stdout).toBe(0);
});
