import { InvalidArgumentError } from "commander";
import { type MutateOptions, type MutationPresentation, presentMutation, runCatalogue } from "#mutate";
import { withProject } from "#project";
import { progress } from "#report";
import { seedOption, shard, wholeNumber } from "../arguments.js";
import type { DefineCommand } from "../program.js";
import { type QueueOptions, spread, withQueueOptions } from "../queue.js";

/** A bare number up to 1 is a fraction: read as 0.8%, `0.8` would be a gate that lets anything through. */
function percentage(text: string): number {
  const [, digits, sign] = /^(\d+\.?\d*|\.\d+)\s*(%?)$/.exec(text.trim()) ?? [];
  const value = Number(sign || Number(digits) > 1 ? digits : `${digits}e2`);
  if (value <= 100) return value;
  throw new InvalidArgumentError("Give a percentage from 0 to 100, such as 80.");
}

const define: DefineCommand = (command) =>
  withQueueOptions(command)
    .description("change the code in memory, and check that the claims notice")
    .argument("<catalogue>", "a file that exports catalogue({ … })")
    .addOption(seedOption())
    .option("--runs <n>", "runs for each scenario, in place of its own number", wholeNumber(1))
    .option("--name <text>", "only the mutants whose names hold this text")
    .option("--jobs <n>", "mutants to judge at once", wholeNumber(1, 256), 1)
    .option("--shard <i/n>", "only the i-th of n parts of the mutants", shard)
    .option("--every-claim", "find every claim that kills each mutant")
    .option("--min-score <percent>", "pass if at least this share of the mutants is killed", percentage)
    .option("--report <file>", "write the JSON of mutation-testing-report-schema")
    .option("--json", "print one JSON value, and nothing else")
    .option("--out <dir>", "the folder for new receipts", "receipts/runs")
    .action(async (path: string, options: MutateOptions & MutationPresentation & QueueOptions) => {
      const line = progress();
      const results = await withProject((project) =>
        spread(project, options, line, ({ mutants, onProgress }) =>
          runCatalogue(project, path, { ...options, lanes: mutants, onProgress }),
        ),
      ).finally(line.clear);
      presentMutation(results, options);
    });

export default define;
