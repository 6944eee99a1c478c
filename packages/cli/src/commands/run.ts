import { EXIT } from "#evidence";
import { runFiles, type SearchOptions, withProject } from "#project";
import { type OutputOptions, presentWork, withOutputOptions } from "../output.js";
import type { DefineCommand } from "../program.js";
import { type QueueOptions, spread, withQueueOptions } from "../queue.js";
import { onceOrWatching, withSearchOptions } from "../search.js";

type Options = SearchOptions & OutputOptions & QueueOptions & { name?: string; watch?: true };

const define: DefineCommand = (command) =>
  withOutputOptions(
    withSearchOptions(
      withQueueOptions(command)
        .description("search scenarios for a failure, and keep a receipt of each")
        .argument("[paths...]", "scenario files, or folders with *.scenario.ts files", ["."]),
      {
        runs: "runs for each scenario, in place of its own number",
        time: "a budget for each scenario, such as 30s",
        name: "only the scenarios of this name, or else those whose names hold it",
        shard: "only the i-th of n parts of each search",
      },
    ),
  ).action((paths: string[], options: Options) => onceOrWatching(options, () => runOnce(paths, options)));

async function runOnce(paths: string[], options: Options): Promise<"interrupted" | "done"> {
  return withProject(async (project) => {
    await presentWork(options, (listener, line) =>
      spread(project, options, line, ({ ranges, onProgress }) =>
        runFiles(project, paths, { ...options, ...listener, lanes: ranges, onProgress }),
      ),
    );
    if (project.interrupted) process.exitCode ||= EXIT.INCONCLUSIVE;
    return project.interrupted ? "interrupted" : "done";
  });
}

export default define;
