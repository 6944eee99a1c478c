import { expect, test } from "vitest";
import { audit, overdraft, resultOf } from "./fixtures/receipts.js";
import { annotations, stepSummary } from "./github.js";
import { renderJunit } from "./junit.js";

const named = (receipt, changes) => resultOf({ ...receipt, ...changes });

test("scenarios of one name in different files are different cases in JUnit", () => {
  const xml = renderJunit(["a.scenario.ts", "b.scenario.ts"].map((file) => named(overdraft(), { file })));
  const cases = xml.match(/<testcase name="[^"]*" classname="[^"]*"/g);
  expect(new Set(cases).size).toBe(4);
  expect(cases[0]).toContain('classname="a.scenario.ts &gt; bank"');
});

test("the ten errors that GitHub shows come from different scenarios, and the rest are counted", () => {
  const race = overdraft();
  const claims = Array.from({ length: 12 }, (_, at) => ({ ...race.claims[0], name: `claim ${at}` }));
  const results = [resultOf(audit()), named(race, { name: "many", claims }), named(race, { name: "last" })];
  const lines = annotations(results, ".").trimEnd().split("\n");
  expect(lines.map((line) => /^::(\w+)/.exec(line)[1]).join(" ")).toMatch(/^(error ){14}(warning ){3}notice$/);
  expect(lines[2]).toContain("title=FAIL last");
  expect(lines.at(-1)).toContain("4 more claims");
});

test("a summary that is too long leaves out passes, and keeps the failure and its story", () => {
  const pass = resultOf(overdraft({ serial: true }));
  const summary = stepSummary([...Array(5000).fill(pass), resultOf(overdraft())]);
  expect(summary).toMatch(/\|---\|\n\| \*\*FAIL\*\*[^]*▶ #6[^]*more entries do not fit/);
  expect(Buffer.byteLength(summary)).toBeLessThan(2 ** 20);
});
