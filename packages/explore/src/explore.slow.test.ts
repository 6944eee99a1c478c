import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inquest, launch, project, ROOT } from "../../../testing/project.js";

/** `spy` and `equal` are the runner's own. In plain order the second sale comes long after the first. */
const testsWith = (timeout) => `
  const sales = (areInTurn) => async (world) => {
    const folder = await fs.mkdtemp("sales-");
    world.defer(() => fs.rm(folder, { recursive: true }));
    const file = folder + "/count";
    const sell = spy(async () => fs.writeFile(file, String(Number(await fs.readFile(file, "utf8")) + 1)));
    await fs.writeFile(file, "0");
    const started = Date.now();
    const first = sell();
    for (let n = 0; n < 12; n++) await fs.stat(file);
    await Promise.all([first, areInTurn ? first.then(sell) : sell()]);
    await new Promise((done) => setTimeout(done, 3_600_000));
    equal(Math.round((Date.now() - started) / 60_000), 60);
    equal(sell.mock.calls.length, 2);
    equal(await fs.readFile(file, "utf8"), "2");
  };
  test(${timeout('"sound"', "() => explore(sales(true), { runs: 10 })")});
  test(${timeout('"racy"', "() => explore(sales(false), { shrink: false })")});`;

const asOption = (title, body) => `${title}, { timeout: 120_000 }, ${body}`;

test.for([
  [
    "vitest",
    "a.test.js",
    ["node_modules/vitest/vitest.mjs", "run"],
    `import fs from "node:fs/promises"; import { explore } from "inquest"; import { expect, test, vi } from "vitest";
    const spy = vi.fn, equal = (a, b) => expect(a).toBe(b); ${testsWith(asOption)}`,
  ],
  [
    "node:test",
    "a.test.cjs",
    ["--test", "--test-reporter=spec"],
    `const fs = require("node:fs/promises"), { explore } = require("inquest"), { mock, test } = require("node:test");
    const spy = (fn) => mock.fn(fn), { equal } = require("node:assert/strict"); ${testsWith(asOption)}`,
  ],
  [
    "jest",
    "a.test.cjs",
    ["node_modules/jest/bin/jest.js"],
    `const fs = require("node:fs/promises"), { explore } = require("inquest");
    const spy = jest.fn, equal = (a, b) => expect(a).toBe(b); ${testsWith((title, body) => `${title}, ${body}, 120_000`)}`,
  ],
])(
  "in %s, explore throws the racy test's own error with its story, and its receipt replays",
  async ([, file, args, code]) => {
    const cwd = project({ [file]: code });
    symlinkSync(join(ROOT, "node_modules/jest"), join(cwd, "node_modules/jest"));
    const ran = await launch(process.execPath, [...args, file], { cwd });
    expect(ran.code).toBe(1);
    expect(ran.stdout + ran.stderr).toMatch(/1 passed|pass 1/);
    expect(ran.stdout + ran.stderr).toMatch(/['"]2['"][^]*fs\.readFile[^]*Seed 1:[^]*Receipt: /);
    expect(readdirSync(join(cwd, "receipts/runs"))).toEqual([expect.stringContaining("racy")]);
    expect(
      (await inquest(["replay", "receipts/runs", "--json", "--out", "replayed"], { cwd })).json.results,
    ).toMatchObject([{ name: `${file} > racy`, verdict: "FAIL", diverged: false }]);
  },
);

test.for([
  [
    "vitest",
    "a.test.js",
    ["node_modules/vitest/vitest.mjs", "run", "--reporter=json", "--testTimeout=120000"],
    'import fs from "node:fs/promises"; import { explore } from "inquest"; import { expect, test } from "vitest";',
  ],
  [
    "jest",
    "a.test.cjs",
    ["node_modules/jest/bin/jest.js", "--json", "--ci=false", "--testTimeout=120000"],
    'const fs = require("node:fs/promises"), { explore } = require("inquest");',
  ],
])("in %s, each run has its own count of assertions and its own snapshots", async ([, file, args, head]) => {
  const cwd = project({
    [file]: `${head}
      const winner = () => { const both = ["a", "b"].map((name) => fs.stat(".").then(() => name)); return Promise.race(both).finally(() => Promise.all(both)); };
      const searched = (body) => () => explore(body, { runs: 20, shrink: false });
      test("counted", searched(async () => { expect.assertions(1); expect(await winner()).toBeTruthy(); }));
      test("steady", searched(async () => expect(typeof (await winner())).toMatchSnapshot()));
      test("unasserted", searched(async () => { expect.hasAssertions(); if ((await winner()) === "a") expect(1).toBe(1); }));
      test("unsteady", searched(async () => expect(await winner()).toMatchSnapshot()));
      for (const name of ["a", "a|b"])
        test.concurrent(name, searched(async () => expect(await winner()).toMatch(new RegExp(name))));`,
  });
  symlinkSync(join(ROOT, "node_modules/jest"), join(cwd, "node_modules/jest"));
  const { stdout } = await launch(process.execPath, [...args, file], { cwd, env: { UPDATE_SNAPSHOT: "true" } });
  const statuses = JSON.parse(stdout).testResults[0].assertionResults.map(({ title, status }) => [title, status]);
  expect(Object.fromEntries(statuses)).toEqual({
    counted: "passed",
    steady: "passed",
    unasserted: "failed",
    unsteady: "failed",
    a: "failed",
    "a|b": "passed",
  });
  expect(readFileSync(join(cwd, `__snapshots__/${file}.snap`), "utf8").match(/^exports.*/gm)).toEqual([
    'exports[`steady 1`] = `"string"`;',
    'exports[`unsteady 1`] = `"a"`;',
  ]);
  const concurrent = readdirSync(join(cwd, "receipts/runs")).find((name) => !name.includes("-un"));
  expect((await inquest(["replay", `receipts/runs/${concurrent}`], { cwd })).code).toBe(1);
});
