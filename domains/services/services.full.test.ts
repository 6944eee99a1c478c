/** better-auth and Verdaccio, as npm has them. They need Node 22 or later. */
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { inquest, launch, scratch } from "../../testing/project.js";

const REPLAYS = 20;

beforeAll(async () => {
  for (const name of ["better-auth", "better-auth-fixed", "verdaccio"]) {
    const flags = ["--no-package-lock", "--ignore-scripts", "--no-audit", "--prefer-offline"];
    expect(await launch("npm", ["install", ...flags], { cwd: join(import.meta.dirname, name) })).toMatchObject({
      code: 0,
    });
  }
}, 600_000);

test.each([
  ["better-auth", ["FAIL", "PASS"]],
  ["verdaccio", ["FAIL"]],
])("%s's race is found within 30 runs, and replays every time", async (name, verdicts) => {
  const flags = ["--json", "--out", scratch()];
  const { code, json, stdout } = await inquest([
    "run",
    `domains/services/${name}.scenario.ts`,
    "--no-shrink",
    "--jobs",
    "1",
    ...flags,
  ]);
  expect([code, ...json.results.map(({ verdict }) => verdict)], stdout).toEqual([0, ...verdicts]);
  const copies = scratch();
  for (let made = 0; made < REPLAYS; made++) copyFileSync(json.results[0].receipt, join(copies, `${made}.receipt`));
  const replayed = await inquest(["replay", copies, ...flags]);
  const outcomes = replayed.json.results.map(({ verdict, diverged }) => [verdict, diverged]);
  expect(outcomes, replayed.stdout).toEqual(Array.from({ length: REPLAYS }, () => ["FAIL", false]));
});
