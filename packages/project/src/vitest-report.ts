/** What our reporter hands back from vitest. It names none of vitest's types, since a project need not have them. */

/** The environment variable that names the report's file. */
export const REPORT_FILE = "INQUEST_VITEST_REPORT";

export interface TestOutcome {
  title: string;
  /** The titles of the `describe` blocks around it. */
  ancestorTitles: string[];
  status: "passed" | "failed" | "skipped" | "pending";
  meta: { verdict?: unknown };
  failureMessages: string[];
  /** It is a `test.fails`. */
  expectsFailure: boolean;
  /** It passed only when it was tried again. */
  isFlaky: boolean;
}

export interface FileOutcome {
  tests: TestOutcome[];
  /** What went wrong outside any test, such as a failed import or hook. */
  trouble?: string | undefined;
}

export interface Report {
  /** A file comes once for each of vitest's projects that includes it. */
  files: (FileOutcome & { path: string })[];
  /** The first error that no test caught. */
  unhandled?: string | undefined;
}
