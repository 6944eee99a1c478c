/** Plans a suite's files from receipts, and writes them. */
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { BadInput, onFile, type Receipt, readReceipt, slug } from "#evidence";
import { findFiles, normalText, type Project, RECEIPT_FILES, scenarioOf, trustedPath } from "#project";
import { withoutRepeats } from "#report";
import type { Colouring } from "./claim-test.js";
import { extensionFor, type RunnerName } from "./runners.js";
import { MARKER, type TestPlan, testSource } from "./source.js";
import { claimsFileOf } from "./verdicts.js";

export interface SuiteOptions extends Colouring {
  /** The suite's folder. */
  out: string;
  runner: RunnerName;
  /** The scenario's file, if it has moved. */
  scenario?: string | undefined;
}

/** One receipt's part of a suite: its test, and its own copy of the receipt. */
export interface SuiteEntry {
  /** Where the receipt was read. */
  origin: string;
  receipt: Receipt;
  testFile: string;
  receiptFile: string;
  source: string;
  claims: string[];
}

/** The path with its links resolved, as the project's is, though its last parts may not exist yet. */
const settled = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(settled(dirname(path)), basename(path));

async function subjectOf(
  project: Project,
  path: string,
  receipt: Receipt,
  moved: string | undefined,
): Promise<Pick<TestPlan, "subject" | "claims">> {
  const { root } = project;
  const recorded = receipt.claims.map(({ name }) => name);
  const claimsFile = claimsFileOf(receipt);
  if (receipt.kind === "history" || claimsFile !== undefined) {
    const file = claimsFile && join(root, trustedPath(root, claimsFile, path));
    return { claims: recorded, subject: file ? { file, exportName: "default", hasMoved: false } : undefined };
  }
  const { file, exportName, claims } = await scenarioOf(project, path, receipt, moved);
  const subject = { file: join(root, file), exportName, hasMoved: file !== receipt.file };
  return { subject, claims: [...new Set([...claims.map(([name]) => name), ...recorded])] };
}

export async function planSuite(
  project: Project,
  paths: readonly string[],
  options: SuiteOptions,
): Promise<SuiteEntry[]> {
  if (options.runner === "jest" && options.inconclusive === "skip")
    throw new BadInput("--inconclusive skip needs vitest or node: a jest test cannot skip itself once it runs");
  const folder = settled(resolve(options.out));
  const entries = new Map<string, SuiteEntry>();
  const found = findFiles(paths, RECEIPT_FILES).map((origin) => ({ origin, receipt: readReceipt(origin) }));
  for (const { origin, receipt } of withoutRepeats(found)) {
    const stem = join(folder, `${slug(receipt.name)}-${receipt.digest.slice(0, 12)}`);
    const files = {
      testFile: `${stem}.test.${extensionFor(options.runner, project.root)}`,
      receiptFile: `${stem}.receipt`,
    };
    const { subject, claims } = await subjectOf(project, origin, receipt, options.scenario);
    const source = testSource({
      ...files,
      receipt,
      runner: options.runner,
      root: project.root,
      subject,
      claims,
      inconclusive: options.inconclusive,
    });
    entries.set(stem, { ...files, origin, receipt, source, claims });
  }
  return [...entries.values()];
}

const read = (path: string): Buffer | undefined =>
  existsSync(path) ? onFile(path, () => readFileSync(path)) : undefined;

/** What stands where an entry's files belong. A checkout may have changed a test's line ends. */
export function stateOf({
  testFile,
  receiptFile,
  origin,
  source,
}: SuiteEntry): { file: string; state: "missing" | "stale" | "foreign" | "current" }[] {
  const text = read(testFile)?.toString();
  const copy = read(receiptFile);
  const isCurrent = text !== undefined && normalText(text) === source;
  return [
    {
      file: testFile,
      state:
        text === undefined
          ? "missing"
          : isCurrent
            ? "current"
            : normalText(text).startsWith(MARKER)
              ? "stale"
              : "foreign",
    },
    { file: receiptFile, state: !copy ? "missing" : copy.equals(read(origin)!) ? "current" : "foreign" },
  ];
}

/** Writes the files that differ. If any would take the place of a file that we did not make, it writes none. */
export function writeSuite(entries: readonly SuiteEntry[]): void {
  const states = entries.map((entry) => ({ entry, files: stateOf(entry) }));
  const foreign = states.flatMap(({ files }) => files).find(({ state }) => state === "foreign");
  if (foreign)
    throw new BadInput(
      `${foreign.file}: this file is not one that Inquest generated, so it is left alone: move it, or choose another --out`,
    );
  for (const { entry, files } of states) {
    for (const { file } of files.filter(({ state }) => state !== "current")) {
      onFile(file, () => {
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(`${file}.new`, file === entry.testFile ? entry.source : read(entry.origin)!);
        renameSync(`${file}.new`, file);
      });
    }
  }
}
