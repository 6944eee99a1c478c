/** The test runners that a suite can be generated for: how its files are named, and how they are run. */
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "node:test";
import { jestProgram } from "#explore";
import { messageOf } from "#evidence";
import { normalText, runVitest, type TestOutcome } from "#project";

export const RUNNER_NAMES = ["vitest", "node", "jest"] as const;
export type RunnerName = (typeof RUNNER_NAMES)[number];

interface Outcome {
  tests: Pick<TestOutcome, "title" | "status" | "meta">[];
  trouble?: string | undefined;
}

/** jest gets CommonJS. Before version 30 it finds no `.cjs` file by default, so that is only for where `.js` is not. */
export function extensionFor(runner: RunnerName, root: string): string {
  if (runner !== "jest") return runner === "vitest" ? "ts" : "mjs";
  try {
    const { type } = JSON.parse(normalText(readFileSync(join(root, "package.json"), "utf8"))) as { type?: string };
    return type === "module" ? "cjs" : "js";
  } catch {
    return "js";
  }
}

async function underNode(file: string): Promise<Outcome> {
  const tests: Outcome["tests"] = [];
  let trouble: string | undefined;
  for await (const { type, data } of run({ files: [file] })) {
    if (type !== "test:pass" && type !== "test:fail") continue;
    const status = type === "test:fail" ? "failed" : data.skip === undefined ? "passed" : "skipped";
    if (data.nesting > 0) tests.push({ title: data.name, status, meta: {} });
    else if (type === "test:fail") trouble = messageOf(data.details.error);
  }
  return { tests, trouble };
}

interface JestReport {
  testResults: { name: string; message: string; assertionResults: Pick<TestOutcome, "title" | "status">[] }[];
}

async function underJest(root: string, files: readonly string[]): Promise<Map<string, Outcome>> {
  const folder = mkdtempSync(join(tmpdir(), "inquest-jest-"));
  const report = join(folder, "report.json");
  const args = [
    jestProgram(root),
    "--coverage=false",
    "--json",
    `--outputFile=${report}`,
    "--runTestsByPath",
    ...files,
  ];
  const said = await new Promise<string>((resolve) =>
    execFile(process.execPath, args, { cwd: root, maxBuffer: Infinity }, (_error, _out, stderr) => resolve(stderr)),
  );
  let results: JestReport["testResults"] = [];
  let otherwise = "the project's jest configuration does not include it";
  try {
    results = (JSON.parse(readFileSync(report, "utf8")) as JestReport).testResults;
  } catch {
    otherwise = `jest gave no report: ${said.trim()}`;
  }
  rmSync(folder, { recursive: true });
  return new Map(
    files.map((file) => {
      const { assertionResults = [], message = otherwise } = results.find(({ name }) => name === file) ?? {};
      return [
        file,
        { tests: assertionResults.map(({ title, status }) => ({ title, status, meta: {} })), trouble: message },
      ];
    }),
  );
}

/** The outcome of each of these test files, by its absolute path, under the project's own runner. */
export async function runTests(
  runner: RunnerName,
  root: string,
  files: readonly string[],
): Promise<Map<string, Outcome>> {
  if (runner !== "node") return runner === "vitest" ? runVitest(root, files) : underJest(root, files);
  const outcomes = new Map<string, Outcome>();
  for (const file of files) outcomes.set(file, await underNode(file));
  return outcomes;
}
