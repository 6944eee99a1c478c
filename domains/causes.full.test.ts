/** Each known bug of the domains, with its cause. It needs PostgreSQL and Redis on the PATH. */
import { readReceipt } from "inquest";
import { expect, test } from "vitest";
// oxlint-disable-next-line no-restricted-imports
import { writeReceipt } from "../dist/packages/evidence/src/index.js";
import { inquest, scratch } from "../testing/project.js";

const json = (...args) => inquest([...args, "--json", "--out", scratch()]);

test.each([["npm-libraries/async-mutex", "async-mutex released before the write", "race"]])(
  "in %s, %s is explained by a %s, and passes when the kept order is replayed",
  async (file, name, kind) => {
    const ran = await json("run", `domains/${file}.scenario.ts`, "--name", name, "--seed", "1");
    const receipt = readReceipt(ran.json.results[0].receipt);
    const claim = receipt.claims.find(({ verdict }) => verdict === "FAIL");
    expect(claim.cause?.race ? "race" : claim.cause ? "fault" : "nothing").toBe(kind);
    if (!claim.cause) return;

    const runs = [receipt.runs[claim.cause.passing.run]];
    const { path } = writeReceipt(scratch(), { ...receipt, verdict: "PASS", claims: [], parents: [], runs });
    const [replayed] = (await json("replay", path)).json.results;
    expect([replayed.diverged, replayed.claims.find((each) => each.name === claim.name).verdict]).toEqual([
      false,
      "PASS",
    ]);
  },
);
