/** It installs the pinned releases from the registry. */
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { inquest, launch, scratch } from "../../../testing/project.js";

const json = (...args) => inquest([...args, "--json", "--out", scratch()]);

beforeAll(async () => {
  const cwd = join(import.meta.dirname, "releases");
  const { code, stderr } = await launch("npm", ["ci", "--ignore-scripts", "--no-audit", "--prefer-offline"], { cwd });
  expect(code, stderr).toBe(0);
});

test.for(["core-library", "generic-pool", "json-db", "mkpath", "p-memoize", "persist", "sonic-boom"])(
  "%s is FAIL before its fix, also on replay, and PASS after it",
  async (name) => {
    const ran = await json("run", join(import.meta.dirname, `${name}.scenario.ts`));
    const [before, after] = ran.json.results;
    expect([ran.code, before.verdict, after.verdict], ran.stdout).toEqual([0, "FAIL", "PASS"]);
    expect((await json("replay", before.receipt)).json.results).toMatchObject([{ verdict: "FAIL", diverged: false }]);
  },
);
