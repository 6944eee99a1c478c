/** A vitest reporter that puts into each test's meta what the JSON report leaves out. */
import type { Reporter, TestCase } from "vitest/node";

/** A test that passes with one of these marks has also failed. */
export interface Marks {
  /** It is a `test.fails`. */
  expectsFailure?: boolean;
  /** It passed only when it was tried again. */
  isFlaky?: boolean;
}

export default class MarkingReporter implements Reporter {
  onTestCaseResult(test: TestCase): void {
    const marks: Marks = { expectsFailure: test.options.fails === true, isFlaky: test.diagnostic()?.flaky === true };
    Object.assign(test.meta(), { inquest: marks });
  }
}
