/** Each known bug of the domains has a cause. It needs PostgreSQL, Redis and `mongod` on the PATH. */
import { join } from "node:path";
import { expect, test } from "vitest";
import { provenCause } from "../testing/causes.js";
import { inquest, launch, scratch } from "../testing/project.js";

/** The failures that name no two events, and what they name instead. `domains/clients` checks its own. */
const NO_RACE = {};

test.each([
  ["applications"],
  ["npm-libraries"],
  ["orders/naive.scenario.ts"],
  ["npm-libraries/reported", "install"],
  ["found", "install"],
])("in %s, each failure has a cause, and its claim holds when the kept order is replayed", async (path, install) => {
  const cwd = join(import.meta.dirname, path);
  if (install)
    expect((await launch("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd })).code).toBe(0);
  const { json } = await inquest(["run", cwd, "--seed", "1", "--json", "--out", scratch()]);
  const failures = json.results.filter(({ verdict }) => verdict === "FAIL");
  expect(failures.length).toBeGreaterThan(0);
  for (const { name, receipt } of failures)
    expect.soft((await provenCause(receipt)).kind, name).toBe(NO_RACE[name] ?? "race");
});
