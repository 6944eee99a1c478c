import { availableParallelism } from "node:os";
import { Option } from "commander";
import { EXIT } from "#evidence";
import { changeFromNow, findRoot, runFiles, type SearchOptions, withProject } from "#project";
import { progress } from "#report";
import { STRATEGY_NAMES } from "#runner";
import { duration, seedOption, shard, wholeNumber } from "../arguments.js";
import { type OutputOptions, present, withOutputOptions } from "../output.js";
import { type DefineCommand, reportError } from "../program.js";
import { type QueueOptions, spread, withQueueOptions } from "../queue.js";

type Options = SearchOptions & OutputOptions & QueueOptions & { name?: string; watch?: true };

const define: DefineCommand = (command) =>
  withOutputOptions(
    withQueueOptions(command)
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
      .option("--shard <i/n>", "only the i-th of n parts of each search", shard)
      .option("--watch", "run again whenever the project's code changes"),
  ).action(async (paths: string[], options: Options) => {
    if (!options.watch) return void (await runOnce(paths, options));
    for (;;) {
      const changed = changeFromNow(findRoot("."));
      if ((await runOnce(paths, options).catch(reportError)) === "interrupted") return;
      console.error("\nWaiting for a change. Ctrl-C ends this.\n");
      await changed();
    }
  });

async function runOnce(paths: string[], options: Options): Promise<"interrupted" | "done"> {
  const line = progress();
  return withProject(async (project) => {
    const results = await spread(project, options, line, ({ ranges, onProgress }) =>
      runFiles(project, paths, { ...options, lanes: ranges, onProgress }),
    ).finally(line.clear);
    present(results, options);
    if (project.interrupted) process.exitCode ||= EXIT.INCONCLUSIVE;
    return project.interrupted ? "interrupted" : "done";
  });
}

export default define;
