/** The flags of the commands that search, and `--watch`. */
import { availableParallelism } from "node:os";
import { type Command, Option } from "commander";
import { changeFromNow, findRoot } from "#project";
import { STRATEGY_NAMES } from "#runner";
import { duration, seedOption, shard, wholeNumber } from "./arguments.js";
import { reportError } from "./program.js";

/** `help` describes the flags whose meaning depends on what is searched. */
export const withSearchOptions = (
  command: Command,
  help: Record<"runs" | "time" | "name" | "shard", string>,
): Command =>
  command
    .addOption(seedOption())
    .option("--runs <n>", help.runs, wholeNumber(1))
    .option("--time <time>", help.time, duration)
    .addOption(new Option("--strategy <name>", "how schedules are chosen").choices(STRATEGY_NAMES).default("mix"))
    .option("--name <name>", help.name)
    .option("--no-shrink", "report a failure as it was found")
    .option(
      "--jobs <n>",
      `workers to search with; this machine has ${availableParallelism()} cores`,
      wholeNumber(1, 256),
    )
    .option("--shard <i/n>", help.shard, shard)
    .option("--watch", "run again whenever the project's code changes");

/** Searches once or, with `--watch`, after every change until it is interrupted. */
export async function onceOrWatching(
  { watch }: { watch?: true },
  search: () => Promise<"interrupted" | "done">,
): Promise<void> {
  if (!watch) return void (await search());
  for (;;) {
    const changed = changeFromNow(findRoot("."));
    if ((await search().catch(reportError)) === "interrupted") return;
    console.error("\nWaiting for a change. Ctrl-C ends this.\n");
    await changed();
  }
}
