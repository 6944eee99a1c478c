/**
 * The reporter that `runVitest` gives to vitest. The built-in JSON one will not do: a project's configuration can send
 * its report elsewhere, and it shows a `test.fails` or a retried test as a plain pass.
 */
import { writeFileSync } from "node:fs";
import type { Reporter, TestCase, TestModule } from "vitest/node";
import { type Report, REPORT_FILE, type TestOutcome } from "./vitest-report.js";

function testOutcome(test: TestCase): TestOutcome {
  const ancestorTitles: string[] = [];
  for (let suite = test.parent; suite.type === "suite"; suite = suite.parent) ancestorTitles.unshift(suite.name);
  const { state, errors = [] } = test.result();
  return {
    title: test.name,
    ancestorTitles,
    status: state,
    meta: { verdict: (test.meta() as TestOutcome["meta"]).verdict },
    failureMessages: errors.map(({ stack, message }) => stack || message),
    expectsFailure: test.options.fails === true,
    isFlaky: test.diagnostic()?.flaky === true,
  };
}

function fileOutcome(file: TestModule): Report["files"][number] {
  const isBroken = [file, ...file.children.allSuites()].some((suite) => suite.errors().length > 0);
  const trouble = isBroken ? file.errors()[0]?.message || "a hook failed" : undefined;
  return { path: file.moduleId, tests: [...file.children.allTests()].map(testOutcome), trouble };
}

export default class OutcomeReporter implements Reporter {
  onTestRunEnd(files: readonly TestModule[], [unhandled]: readonly { message?: string }[]): void {
    const report: Report = { files: files.map(fileOutcome), unhandled: unhandled && String(unhandled.message) };
    writeFileSync(process.env[REPORT_FILE]!, JSON.stringify(report));
  }
}
