import { expect, test } from "vitest";
import { described, isSettled, mutantsOf } from "./mutants.js";

test("each change that turns a FAIL or an INCONCLUSIVE into a PASS is killed", async () => {
  const mutants = await mutantsOf("to-pass.catalogue.ts");
  expect(mutants.filter((each) => !isSettled(each)).map(described)).toEqual([]);
  expect(mutants.length).toBeGreaterThan(40);
});
