import { availableParallelism } from "node:os";
import { Option } from "commander";
import { runFiles, type SearchOptions, withProject } from "#project";
import { progress } from "#report";
import { STRATEGY_NAMES } from "#runner";
import { duration, seedOption, shard, wholeNumber } from "../arguments.js";
import { type OutputOptions, present, withOutputOptions } from "../output.js";
import type { DefineCommand } from "../program.js";

const define: DefineCommand = (command) =>
  withOutputOptions(
    command
      .description("search scenarios for a failure, and keep a receipt of each")
      .argument("[paths...]", "scenario files, or folders with *.scenario.ts files", ["."])
      .addOption(seedOption())
      .option("--runs <n>", "runs for each scenario, in place of its own number", wholeNumber(1))
      .option("--time <time>", "a budget for each scenario, such as 30s", duration)
      .addOption(new Option("--strategy <name>", "how schedules are chosen").choices(STRATEGY_NAMES).default("mix"))
      .option("--name <name>", "only the scenarios of this name, or else those whose names hold it")
      .option("--no-shrink", "report a failure as it was found")
      .option(
        "--jobs <n>",
        `workers to search with; this machine has ${availableParallelism()} cores`,
        wholeNumber(1, 256),
        1,
      )
      .option("--shard <i/n>", "only the i-th of n parts of each search", shard),
  ).action(async (paths: string[], options: SearchOptions & OutputOptions & { name?: string }) => {
    const { update, clear } = progress();
    const results = await withProject((project) =>
      runFiles(project, paths, { ...options, onProgress: update }),
    ).finally(clear);
    present(results, options);
  });

export default define;
