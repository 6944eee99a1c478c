import { EXIT } from "#evidence";
import { exploreSuite, leftOutLines, type SuiteSearchOptions } from "#explore";
import { withProject } from "#project";
import { progress } from "#report";
import { duration } from "../arguments.js";
import { type OutputOptions, present, withOutputOptions } from "../output.js";
import type { DefineCommand } from "../program.js";
import { onceOrWatching, withSearchOptions } from "../search.js";

type Options = SuiteSearchOptions & OutputOptions & { watch?: true };

const define: DefineCommand = (command) =>
  withOutputOptions(
    withSearchOptions(
      command
        .description("search each test of an unedited vitest suite for an order in which it fails")
        .argument("[arguments...]", "vitest's own: filters, --config, --project, -t and the rest")
        .option("--delay <time>", "let one piece of I/O in each run take up to this long, such as 500ms", duration)
        .allowUnknownOption(),
      {
        runs: "runs for each test; with no --time either, 100 or what fits in 3s",
        time: "a budget for each test, such as 30s",
        name: "only the tests whose names hold this",
        shard: "only the i-th of n parts of the test files",
      },
    ),
  ).action((args: string[], options: Options) => onceOrWatching(options, () => exploreOnce(args, options)));

async function exploreOnce(args: string[], options: Options): Promise<"interrupted" | "done"> {
  const line = progress();
  return withProject(async (project) => {
    const { results, leftOut } = await exploreSuite(project, args, { ...options, onProgress: line.update }).finally(
      line.clear,
    );
    const isWorthDelaying = !options.delay && leftOut.some(({ reason }) => reason === "nothing-to-reorder");
    const lines = [
      ...(leftOut.length > 0 ? [`Left out: ${leftOut.length}`, ...leftOutLines(leftOut)] : []),
      ...(isWorthDelaying ? ["To find tests that sleep in place of waiting for I/O, add --delay 200ms."] : []),
      ...(results.length === 0 ? ["INCONCLUSIVE: no test was searched."] : []),
    ];
    present(results, options, { lines, json: { leftOut }, hides: ({ receipt }) => receipt.verdict === "PASS" });
    if (project.interrupted) process.exitCode ||= EXIT.INCONCLUSIVE;
    return project.interrupted ? "interrupted" : "done";
  });
}

export default define;
