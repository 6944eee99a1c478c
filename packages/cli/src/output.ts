import type { Command } from "commander";
import { exitCodeOf, EXIT, type Result } from "#evidence";
import type { FailureListener } from "#project";
import { type Addendum, oneLine, type Presentation, present, progress } from "#report";

export { present } from "#report";

export interface OutputOptions extends Presentation {
  /** The folder for new receipts. */
  out: string;
}

/** Adds the flags that ask for report files. */
export const withReportOptions = (command: Command): Command =>
  command.option("--html <file>", "write a report that opens offline").option("--junit <file>", "write JUnit XML");

/** Adds the flags of a command that comes to verdicts. Hand their values to `present`. */
export const withOutputOptions = (command: Command): Command =>
  withReportOptions(
    command
      .option("--json", "print one JSON value, and nothing else")
      .option("--out <dir>", "the folder for new receipts", "receipts/runs"),
  );

/**
 * Presents the results of a command's work. A failure is named as soon as it is stored, in case the command is killed,
 * and is presented even if the work that follows it throws.
 */
export async function presentWork(
  options: OutputOptions,
  work: (listener: FailureListener, line: ReturnType<typeof progress>) => Promise<Result[]>,
  addendum?: () => Addendum,
): Promise<void> {
  const line = progress();
  const failures = new Set<Result>();
  function onFailure(result: Result, earlier?: Result): void {
    if (earlier) failures.delete(earlier);
    failures.add(result);
    if (earlier || exitCodeOf([result]) !== EXIT.FAIL) return;
    const { name, claims, expectFail } = result.receipt;
    const failed = claims.find((claim) => claim.verdict === "FAIL" && claim.name !== expectFail);
    line.clear();
    console.error(oneLine(`found: FAIL in "${name}"${failed ? `: ${failed.name}` : ""}`));
  }
  let results: Result[];
  try {
    results = await work({ onFailure }, line).finally(line.clear);
  } catch (error) {
    if (failures.size > 0) present([...failures], options);
    throw error;
  }
  present(results, options, addendum?.());
}
