import { checkFolder, readReceipt, type Receipt, type Result } from "#evidence";
import { isTestReceipt, replayTest } from "#explore";
import { findFiles, keep, RECEIPT_FILES, type ReplayOptions, replayReceipt, withProject } from "#project";
import { withoutRepeats } from "#report";
import { wholeNumber } from "../arguments.js";
import { type OutputOptions, presentWork, withOutputOptions } from "../output.js";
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
      const receipts = findFiles(paths, RECEIPT_FILES).map((path) => ({ path, receipt: readReceipt(path) }));
      checkFolder(options.out);
      await presentWork(options, ({ onFailure }, { update }) =>
        withProject(async (project) => {
          if (options.inspect) project.debugPort = options.inspectPort;
          const replays: { receipt: Receipt; result: Result }[] = [];
          for (const { path, receipt } of receipts) {
            update(`${receipt.name}: replaying`);
            const replay = isTestReceipt(receipt) ? replayTest : replayReceipt;
            const result = keep(project, options.out, await replay(project, path, receipt, options));
            replays.push({ receipt, result });
            if (result.receipt.verdict === "FAIL" && receipts.length > 1) onFailure?.(result);
          }
          return withoutRepeats(replays, ({ result }) => result.receipt).map(({ result }) => result);
        }),
      );
    },
  );

export default define;
