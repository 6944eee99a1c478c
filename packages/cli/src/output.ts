import type { Command } from "commander";
import type { Presentation } from "#report";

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
