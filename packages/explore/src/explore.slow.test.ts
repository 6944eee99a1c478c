import { readdirSync, symlinkSync } from "node:fs";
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
