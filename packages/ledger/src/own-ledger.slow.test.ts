import { expect, test } from "vitest";
import { inquest, scratch } from "../../../testing/project.js";

test("the project's own ledger is green", { timeout: 600_000 }, async () => {
  const { code, stdout, stderr } = await inquest(["ledger", "--strict", "--out", scratch()]);
  expect(code, stdout + stderr).toBe(0);
});
