import { expect, test } from "vitest";
import { examples, inquest, project } from "../../../testing/project.js";

test("the examples give the verdicts in their first comments, in the order of the arguments", async () => {
  const files = ["signup.scenario.ts", "overdraft.scenario.ts", "retry.scenario.ts"];
  const { code, json } = await inquest(["run", ...files, "--json", "--seed", "7"], { cwd: project(examples()) });
  expect(code).toBe(1);
  expect(json.results.map(({ name, verdict, seed }) => [name, verdict, seed])).toEqual([
    ["a name is registered once", "FAIL", 7],
    ["bank", "FAIL", 7],
    ["serial bank", "PASS", 7],
    ["checkout retries", "FAIL", 7],
  ]);
  expect(json.results[1].input).toBe(51);
});

test("expectFail exits 0 only while its claim fails", async () => {
  const files = examples();
  const marked = files["overdraft.scenario.ts"].replace(
    "name,",
    'name, expectFail: "never pays out more than it holds",',
  );
  const cwd = project({ ...files, "overdraft.scenario.ts": marked });
  const outcome = async (name) => {
    const { code, json } = await inquest(["run", "overdraft.scenario.ts", "--json", "--name", name], { cwd });
    return [code, json.verdict];
  };
  expect(await Promise.all([outcome("bank"), outcome("serial bank")])).toEqual([
    [0, "FAIL"],
    [1, "PASS"],
  ]);
});

test('a project with no "type" may mix ES modules, CommonJS, and TypeScript written for CommonJS', async () => {
  const cwd = project({
    "package.json": "{}",
    "old.js": "exports.one = 1;",
    "app.ts":
      '#!/usr/bin/env node\nexport const seen: unknown[] = [require("./old.js").one, __dirname === process.cwd()];',
    "own.ts": "export const __dirname = 2;",
    "a.scenario.js": `import { always, observations, scenario } from "inquest";
      import { seen } from "./app";
      import { one } from "./old.js";
      import { __dirname as two } from "./own.js";
      export default scenario({ name: "mixed", runs: 1, setup() {}, actors: { a: ({ observe }) => observe("all", [...seen, one, two]) },
        claims: { loaded: always(observations("all"), (o) => o.value.join() === "1,true,1,2") } });`,
  });
  const { code, stderr } = await inquest(["run"], { cwd });
  expect([code, stderr]).toEqual([0, ""]);
});

const MISUSE = `import { scenario, sometimes, calls } from "inquest";
export default scenario({ name: "x", setup: (world) => world.control("c", {}, { faults: ["rejects"] }), actors: { a() {} }, claims: { c: sometimes(calls()) } });`;

test.each([
  ["a missing file", ["gone.scenario.ts"], /gone\.scenario\.ts: no such file/],
  ["a syntax error", ["syntax.ts"], /syntax\.ts:2:\d+/],
  ["a module that throws", ["throws.ts"], /throws\.ts: could not be loaded: boom \(at throws\.ts:2\)/],
  ["a module that exits", ["exits.ts"], /exits\.ts: loading it called process\.exit\(0\)/],
  ["a folder for receipts that is a file", ["misuse.ts", "--out", "none.ts"], /none\.ts: a file is in the way/],
  ["a file with no scenario", ["none.ts"], /none\.ts exports no scenario/],
  ["a folder with none", ["."], /holds no \*\.scenario\.ts/],
  ["an unknown fault", ["misuse.ts"], /misuse\.ts: .*"rejects"/],
  ["an unknown flag", ["--sead", "1"], /unknown option '--sead'/],
  ["a bad seed", ["--seed", "x"], /--seed.*whole number/],
])("%s is bad input", async (_title, args, message) => {
  const files = {
    "syntax.ts": "\nconst = 1;",
    "throws.ts": '\nthrow new Error("boom");',
    "exits.ts": "process.exit(0);",
    "none.ts": "",
    "misuse.ts": MISUSE,
  };
  const { code, stdout, stderr } = await inquest(["run", ...args], { cwd: project(files) });
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});
