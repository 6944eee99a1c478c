/**
 * Each known bug of the domains has a cause, whose passing order is replayed here. `domains/clients` checks its own.
 * It needs PostgreSQL, Redis and `mongod` on the PATH.
 */
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readReceipt } from "inquest";
import { expect, test } from "vitest";
import { provenCause } from "../testing/causes.js";
import { inquest, launch, ROOT, scratch } from "../testing/project.js";

/** The failures that name no two events, and what they name instead. */
const NO_RACE = {
  "a member forgets its vote in a crash": "fault",
  "naive shop: payments over a faulty network": "fault",
  "p-retry with a key for each attempt": "fault",
  "winston: lines that are logged as a file opens": "nothing",
};

/** A shrunk receipt, and not the one that it came from. */
function keptIn(folder) {
  const paths = execFileSync("git", ["ls-files", `${folder}/*.receipt`], { cwd: ROOT, encoding: "utf8" })
    .trim()
    .split("\n");
  const kept = paths.map((path) => ({ ...readReceipt(join(ROOT, path)), receipt: join(ROOT, path) }));
  return kept.filter(({ digest }) => !kept.some(({ parents }) => parents.some((each) => each.digest === digest)));
}

async function expectCauses(results) {
  const failures = results.filter(({ verdict }) => verdict === "FAIL");
  expect(failures.length).toBeGreaterThan(3);
  for (const { name, receipt } of failures)
    expect.soft((await provenCause(receipt)).kind, name).toBe(NO_RACE[name] ?? "race");
}

test.each(["receipts/applications", "receipts/orders"])("the failures in %s have causes", (folder) =>
  expectCauses(keptIn(folder)),
);

test("the misuses of npm libraries have causes", async () => {
  const folder = join(ROOT, "domains/npm-libraries");
  const files = readdirSync(folder).filter((name) => name.endsWith(".scenario.ts"));
  await expectCauses(
    (await inquest(["run", ...files.map((name) => join(folder, name)), "--json", "--out", scratch()])).json.results,
  );
});

test("the bugs that were found in packages have causes", async () => {
  const cwd = join(ROOT, "domains/found");
  const { code, stderr } = await launch("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd });
  expect(code, stderr).toBe(0);
  await expectCauses(keptIn("domains/found"));
});
