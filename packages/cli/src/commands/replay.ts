import { readReceipt, type Receipt, type Result } from "#evidence";
import { isTestReceipt, replayTest } from "#explore";
import { findFiles, keep, RECEIPT_FILES, type ReplayOptions, replayReceipt, withProject } from "#project";
import { progress, withoutRepeats } from "#report";
import { wholeNumber } from "../arguments.js";
import { type OutputOptions, present, withOutputOptions } from "../output.js";
import type { DefineCommand } from "../program.js";

const define: DefineCommand = (command) =>
  withOutputOptions(
    command
      .description("run receipts' inputs and schedules against today's code")
      .argument("<paths...>", "receipts, or folders of them")
      .option("--scenario <file>", "the scenario's file, if it has moved")
      .option("--inspect", "wait for a debugger on port 9229, and let no run time out")
      .option("--inspect-port <port>", "another port for --inspect; 0 takes a free one", wholeNumber(0, 65_535), 9229),
  ).action(
    async (paths: string[], options: ReplayOptions & OutputOptions & { inspect?: true; inspectPort: number }) => {
      const { update, clear } = progress();
      const receipts = findFiles(paths, RECEIPT_FILES).map((path) => ({ path, receipt: readReceipt(path) }));
      const replays: { receipt: Receipt; result: Result }[] = [];
      await withProject(async (project) => {
        if (options.inspect) project.debugPort = options.inspectPort;
        for (const { path, receipt } of receipts) {
          update(`${receipt.name}: replaying`);
          replays.push({
            receipt,
            result: keep(
              project,
              options.out,
              await (isTestReceipt(receipt) ? replayTest : replayReceipt)(project, path, receipt, options),
            ),
          });
        }
      }).finally(clear);
      present(
        withoutRepeats(replays, ({ result }) => result.receipt).map(({ result }) => result),
        options,
      );
    },
  );

export default define;
