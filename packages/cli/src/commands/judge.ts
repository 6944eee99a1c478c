import { readReceipt, type Result } from "#evidence";
import { findFiles, type JudgeOptions, judgeReceipt, keep, RECEIPT_FILES, withProject } from "#project";
import { type OutputOptions, present, withOutputOptions } from "../output.js";
import type { DefineCommand } from "../program.js";

const define: DefineCommand = (command) =>
  withOutputOptions(
    command
      .description("apply today's claims to stored events; no system is set up")
      .argument("<paths...>", "receipts, or folders of them")
      .option("--claims <file>", "a module whose default export is { name: claim }")
      .option("--scenario <file>", "the scenario's file, if it has moved"),
  ).action(async (paths: string[], options: JudgeOptions & OutputOptions) => {
    const receipts = findFiles(paths, RECEIPT_FILES).map((path) => ({ path, receipt: readReceipt(path) }));
    const results: Result[] = [];
    await withProject(async (project) => {
      for (const { path, receipt } of receipts) {
        results.push(keep(project, options.out, await judgeReceipt(project, path, receipt, options)));
      }
    });
    present(results, options);
  });

export default define;
