import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readReceipt } from "inquest";
import { judgeRuns, rolloutRun } from "inquest/judge";
import { expect, test } from "vitest";
import { inquest, ROOT } from "../../testing/project.js";
import { rolloutOf } from "./simulation/as-transcript.js";
import protocol from "./src/audit/claims.js";

const KEPT = "receipts/agent-loop";
const DOMAIN = "domains/agent-loop";

const rollouts = readdirSync(join(ROOT, KEPT))
  .filter((file) => file.startsWith("agent-loop"))
  .flatMap((file) => readReceipt(join(ROOT, KEPT, file)).runs.map(rolloutOf));
const claimsOn = (lines) => judgeRuns(protocol, [rolloutRun(lines)]).claims;
const failuresOn = (lines) => claimsOn(lines).filter(({ verdict }) => verdict === "FAIL");

test("the generated suite is up to date with the kept receipts", async () => {
  const { code, stdout, stderr } = await inquest(["generate", KEPT, "--out", `${DOMAIN}/generated`, "--check"]);
  expect(code, stdout + stderr).toBe(0);
});

test("a good run fails no claim when it is audited part of the way through", () => {
  const short = rollouts.filter(({ length }) => length < 130);
  expect(short.length).toBeGreaterThan(3);
  for (const lines of short) {
    for (let length = 1; length <= lines.length; length++) expect(failuresOn(lines.slice(0, length))).toEqual([]);
  }
});

test("a good run fails no claim when its briefs are encrypted", () => {
  for (const lines of rollouts) {
    const encrypted = lines.map((line) =>
      line.replace(/(?<="name":"(?:spawn_agent|followup_task)".*\\"message\\":\\").*(?=\\"}")/, "gAAAAABo"),
    );
    expect(failuresOn(encrypted)).toEqual([]);
    expect(claimsOn(encrypted).find(({ name }) => name === "delegation-stated").reason).toBe("encrypted");
  }
});
