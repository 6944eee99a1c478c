import { BadInput, readReceipt } from "#evidence";
import { findFiles, RECEIPT_FILES } from "#project";
import { oneLine, type ReportFiles, writeReports } from "#report";
import { withReportOptions } from "../output.js";
import type { DefineCommand } from "../program.js";

const define: DefineCommand = (command) =>
  withReportOptions(command)
    .description("write receipts as an HTML report or JUnit XML; runs none of your code")
    .argument("<paths...>", "receipts, or folders of them")
    .action((paths: string[], files: ReportFiles) => {
      const written = [files.html, files.junit].filter((file) => file !== undefined);
      if (written.length === 0) throw new BadInput("say what to write: --html FILE, --junit FILE, or both");
      const receipts = findFiles(paths, RECEIPT_FILES).map((path) => ({ path, receipt: readReceipt(path) }));
      writeReports(receipts, files);
      for (const file of written) console.log(`Wrote ${oneLine(file)}`);
    });

export default define;
