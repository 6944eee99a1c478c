/** better-auth and Verdaccio, as npm has them. They need Node 22 or later. */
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
    "--jobs",
    "1",
    ...flags,
  ]);
  expect([code, ...json.results.map(({ verdict }) => verdict)], stdout).toEqual([0, ...verdicts]);
  for (let made = 0; made < REPLAYS; made++) {
    const replayed = await inquest(["replay", json.results[0].receipt, ...flags]);
    expect(replayed.json.results[0].verdict, replayed.stdout).toBe("FAIL");
  }
});
