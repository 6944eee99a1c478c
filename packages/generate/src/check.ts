/** `generate --check`: the suite is up to date, and the real runner gives it the verdicts that `replay` gives. */
import { relative } from "node:path";
import type { ReceiptContent, Verdict } from "#evidence";
import { type Project, type TestOutcome } from "#project";
import { runTests } from "./runners.js";
import { stateOf, type SuiteEntry, type SuiteOptions } from "./suite.js";
import { verdictsToday } from "./verdicts.js";

const STATES = {
  missing: "is missing",
  stale: "is out of date",
  foreign: "is not the file that Inquest would generate",
};

/** Returns what is wrong with a suite, if anything. A red test is not wrong, if `replay` says FAIL too. */
export async function checkSuite(
  project: Project,
  entries: readonly SuiteEntry[],
  options: SuiteOptions,
): Promise<string[]> {
  const stale = entries
    .flatMap(stateOf)
    .flatMap(({ file, state }) => (state === "current" ? [] : `${relative(".", file)} ${STATES[state]}`));
  if (stale.length > 0) return stale;

  const { runner } = options;
  const today: ReceiptContent[] = [];
  for (const { origin, receipt } of entries)
    today.push(await verdictsToday(project, origin, receipt, options.scenario));
  const files = await runTests(
    runner,
    project.root,
    entries.map(({ testFile }) => testFile),
  );
  return entries.flatMap(({ testFile, claims }, at) => {
    const { tests, trouble } = files.get(testFile)!;
    const file = relative(".", testFile);
    if (tests.length === 0) return `${file}: ${runner} ran none of its tests: ${trouble}`;
    return claims.flatMap((name) => {
      const verdict = today[at]!.claims.find((claim) => claim.name === name)?.verdict ?? "INCONCLUSIVE";
      const status = statusFor(verdict, name === today[at]!.expectFail, options);
      const test = tests.find(({ title }) => title === name);
      // Only vitest carries a verdict beside a test's colour.
      const carried = runner === "vitest" ? [String(test?.meta["verdict"] ?? "no verdict")] : [];
      if (test?.status === status && carried.every((each) => each === verdict)) return [];
      const got = test ? [...carried, test.status].join(" and ") : "not run";
      return `${file}: "${name}" is ${verdict} on replay, but under ${runner} it is ${got}`;
    });
  });
}

function statusFor(verdict: Verdict, isExpected: boolean, { inconclusive }: SuiteOptions): TestOutcome["status"] {
  if (verdict === "INCONCLUSIVE") return inconclusive === "skip" ? "skipped" : "failed";
  return (verdict === "FAIL") === isExpected ? "passed" : "failed";
}
