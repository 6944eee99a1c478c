/** Runs a project's own vitest, with its own configuration, and reads what it reports. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { optionalPackage } from "./optional-package.js";
import { type FileOutcome, type Report, REPORT_FILE } from "./vitest-report.js";

export type { FileOutcome, TestOutcome } from "./vitest-report.js";

const LAST_WORDS = 2000;
const REPORTER = fileURLToPath(new URL("./vitest-reporter.js", import.meta.url));

/** The outcome of each of these test files, by its absolute path. `pattern` keeps the tests whose full names match. */
export async function runVitest(
  root: string,
  files: readonly string[],
  pattern?: string,
): Promise<Map<string, FileOutcome>> {
  const program = join(optionalPackage("vitest", "Running tests", [root]), "vitest.mjs");
  const folder = mkdtempSync(join(tmpdir(), "inquest-vitest-"));
  const reportFile = join(folder, "report.json");
  try {
    const flags = [
      `--reporter=${REPORTER}`,
      // A few files would miss the project's thresholds, and replace its report.
      "--coverage.enabled=false",
      "--bail=0",
      ...(pattern ? [`--testNamePattern=${pattern}`] : []),
    ];
    const child = spawn(process.execPath, [program, "run", ...flags, ...files], {
      cwd: root,
      env: { ...process.env, [REPORT_FILE]: reportFile },
      stdio: ["ignore", "ignore", "pipe"],
    });
    let said = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => (said = (said + text).slice(-LAST_WORDS)));
    const [code] = (await once(child, "close")) as [number | null];
    const report = existsSync(reportFile) ? (JSON.parse(readFileSync(reportFile, "utf8")) as Report) : undefined;
    const lastWords = stripVTControlCharacters(said).trim();
    if (!report)
      return new Map(files.map((file) => [file, { tests: [], trouble: `vitest gave no report: ${lastWords}` }]));
    const hasFailure = report.files.some(
      ({ tests, trouble }) => trouble || tests.some(({ status }) => status === "failed"),
    );
    const isUnexplained = code !== 0 && (report.unhandled !== undefined || !hasFailure);
    return new Map(
      files.map((file) => [
        file,
        outcomeOf(
          report,
          file,
          isUnexplained ? `vitest failed outside its tests. ${report.unhandled ?? lastWords}` : undefined,
        ),
      ]),
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function outcomeOf({ files }: Report, file: string, overall: string | undefined): FileOutcome {
  const results = files.filter(({ path }) => resolve(path) === file);
  if (results.length === 0) return { tests: [], trouble: "the project's vitest configuration does not include it" };
  return {
    tests: results.flatMap(({ tests }) => tests),
    trouble: results.find(({ trouble }) => trouble)?.trouble ?? overall,
  };
}
