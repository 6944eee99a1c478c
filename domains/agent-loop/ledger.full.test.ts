import { readReceipt } from "inquest";
import { expect, test } from "vitest";
import { inquest, scratch } from "../../testing/project.js";
import { mutants as hooks } from "./hooks.catalogue.js";
import { mutants as roots } from "./roots.catalogue.js";
import protocol from "./src/audit/claims.js";

test("the ledger is green over 2,000 schedules, and each mutant is killed by the claim meant for it", async () => {
  const args = ["ledger", "domains/agent-loop/INVARIANTS.md", "--strict", "--seed", "1", "--jobs", "2", "--json"];
  const { code, json } = await inquest([...args, "--out", scratch()]);
  const proofs = json.rows.flatMap((row) => row.proofs);
  expect([code, proofs.filter(({ status }) => status !== "green"), json.missingPaths]).toEqual([0, [], []]);
  expect(proofs.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(protocol)));
  expect(readReceipt(proofs[0].receipt).counts).toMatchObject({ runs: 2000, schedules: 2000 });
  for (const { name, killedBy } of [...roots, ...hooks]) {
    expect(proofs.find((proof) => proof.name === killedBy).kills).toContain(name);
  }
});
