/** Runs a project's own vitest, with its own configuration, and reads what it reports. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { BadInput, shapeCheck } from "#evidence";
import type { Marks } from "./vitest-marks.js";

export interface TestOutcome {
  title: string;
  /** The titles of the `describe` blocks around it. */
  ancestorTitles: string[];
  status: "passed" | "failed" | "skipped" | "pending" | "todo" | "disabled";
  meta: { verdict?: unknown; inquest?: Marks };
  failureMessages: string[];
}

export interface FileOutcome {
  tests: TestOutcome[];
  /** What went wrong outside any test, such as a failed import or hook. */
  trouble?: string | undefined;
}

interface Report {
  testResults: { name: string; status: string; message?: string; assertionResults: TestOutcome[] }[];
}

const list = (required: string[], properties = {}): object => ({
  type: "array",
  items: { type: "object", required, properties },
});
const checkReport = shapeCheck({
  type: "object",
  required: ["testResults"],
  properties: {
    testResults: list(["name", "status", "assertionResults"], {
      assertionResults: list(["title", "ancestorTitles", "status"]),
    }),
  },
});
const LAST_WORDS = 2000;
const MARKS = fileURLToPath(new URL("./vitest-marks.js", import.meta.url));

function programIn(root: string): string {
  try {
    return join(dirname(createRequire(join(root, "package.json")).resolve("vitest/package.json")), "vitest.mjs");
  } catch {
    throw new BadInput(`${root}: vitest is not installed here: npm install --save-dev vitest`);
  }
}

/** The outcome of each of these test files, by its absolute path. `pattern` keeps the tests whose full names match. */
export async function runVitest(
  root: string,
  files: readonly string[],
  pattern?: string,
): Promise<Map<string, FileOutcome>> {
  const program = programIn(root);
  const folder = mkdtempSync(join(tmpdir(), "inquest-vitest-"));
  const reportFile = join(folder, "report.json");
  try {
    const flags = [
      `--reporter=${MARKS}`,
      "--reporter=json",
      `--outputFile.json=${reportFile}`,
      "--bail=0",
      ...(pattern ? [`--testNamePattern=${pattern}`] : []),
    ];
    const child = spawn(process.execPath, [program, "run", ...flags, ...files], {
      cwd: root,
      stdio: ["ignore", "ignore", "pipe"],
    });
    let said = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => (said = (said + text).slice(-LAST_WORDS)));
    const [code] = (await once(child, "close")) as [number | null];
    const report = existsSync(reportFile) ? (JSON.parse(readFileSync(reportFile, "utf8")) as Report) : undefined;
    const lastWords = stripVTControlCharacters(said).trim();
    if (!report || checkReport(report))
      return new Map(files.map((file) => [file, { tests: [], trouble: `vitest gave no report: ${lastWords}` }]));
    // An unhandled error fails the whole run, and the report does not show it.
    const isUnexplained = code !== 0 && report.testResults.every(({ status }) => status !== "failed");
    return new Map(
      files.map((file) => [
        file,
        outcomeOf(report, file, isUnexplained ? `vitest failed outside its tests. ${lastWords}` : undefined),
      ]),
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function outcomeOf({ testResults }: Report, file: string, overall: string | undefined): FileOutcome {
  const results = testResults.filter(({ name }) => resolve(name) === file);
  if (results.length === 0) return { tests: [], trouble: "the project's vitest configuration does not include it" };
  const tests = results.flatMap(({ assertionResults }) =>
    assertionResults.map((test) => ({ ...test, meta: test.meta ?? {}, failureMessages: test.failureMessages ?? [] })),
  );
  const broken = results.find(
    ({ status, message }) => status === "failed" && (message || tests.every((test) => test.status !== "failed")),
  );
  return { tests, trouble: broken ? broken.message || "a hook failed" : overall };
}
