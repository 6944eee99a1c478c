import { readReceipt, type Result } from "#evidence";
import { findFiles, keep, RECEIPT_FILES, type ReplayOptions, replayReceipt, withProject } from "#project";
import { progress } from "#report";
import { type OutputOptions, present, withOutputOptions } from "../output.js";
import type { DefineCommand } from "../program.js";

const define: DefineCommand = (command) =>
  withOutputOptions(
    command
      .description("run receipts' inputs and schedules against today's code")
      .argument("<paths...>", "receipts, or folders of them")
      .option("--scenario <file>", "the scenario's file, if it has moved"),
  ).action(async (paths: string[], options: ReplayOptions & OutputOptions) => {
    const { update, clear } = progress();
    const receipts = findFiles(paths, RECEIPT_FILES).map((path) => ({ path, receipt: readReceipt(path) }));
    const results: Result[] = [];
    await withProject(async (project) => {
      for (const { path, receipt } of receipts) {
        update(`${receipt.name}: replaying`);
        results.push(keep(project, options.out, await replayReceipt(project, path, receipt, options)));
      }
    }).finally(clear);
    present(results, options);
  });

export default define;
