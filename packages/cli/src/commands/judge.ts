import { InvalidArgumentError } from "commander";
import { TIME_UNITS } from "#formats";
import { CONVENTION_NAMES, judgeFiles, type JudgeFilesOptions, keepHeapTight, MODEL_NAMES } from "#project";
import { oneLine } from "#report";
import { duration, wholeNumber } from "../arguments.js";
import { type OutputOptions, presentWork, withOutputOptions } from "../output.js";
import type { DefineCommand } from "../program.js";

function oneOf(names: readonly string[], text: string): string {
  const name = text.trim().toLowerCase();
  if (names.includes(name)) return name;
  throw new InvalidArgumentError(`Give one of ${names.join(", ")}.`);
}

/** Boxed, because Commander turns a parser's `null` into `""`. */
function json(text: string): { value: unknown } {
  try {
    return { value: JSON.parse(text.trim() === "nil" ? "null" : text) };
  } catch {
    throw new InvalidArgumentError(`Give JSON, such as 0, null or '"text"'.`);
  }
}

const conventions = (text: string, earlier: string[] = []): string[] => [
  ...new Set([...earlier, ...text.split(",").map((name) => oneOf(CONVENTION_NAMES, name))]),
];

const define: DefineCommand = (command) =>
  withOutputOptions(
    command
      .description("apply today's claims, or a model, to stored events; no system is set up")
      .argument("<paths...>", "receipts, histories (Jepsen EDN or log, JSON, HAR, Codex rollouts), or folders of them")
      .option("--claims <file>", "a module whose default export is { name: claim }")
      .option("--scenario <file>", "the scenario's file, if it has moved")
      .option("--merge", "give the verdict of each whole search, from the receipts of its shards")
      .option("--model <name>", `check that a history is linearizable: ${MODEL_NAMES.join(", ")}`, (text) =>
        oneOf(MODEL_NAMES, text),
      )
      .option("--initial <json>", "the model's first value", json)
      .option("--budget <steps>", "the most steps that the model's search may take", wholeNumber(1))
      .option("--timeout <time>", "the most time that a history's check may take, such as 30s", duration)
      .option(
        "--conventions <names>",
        "porcupine: a failed cas saw another value; knossos: a read of nil matches anything; jepsen: neither",
        conventions,
      )
      .option(
        "--time-unit <unit>",
        `what numbers for times count: ${TIME_UNITS.join(", ")}; by default their size shows it`,
        (text) => oneOf(TIME_UNITS, text),
      )
      .option("--independent-keys", "each value is [key value]; by default the operations show it")
      .option("--no-independent-keys", "no value is [key value]"),
  ).action(async (paths: string[], options: JudgeFilesOptions & OutputOptions & { initial?: { value: unknown } }) => {
    keepHeapTight();
    await presentWork(options, (listener) =>
      judgeFiles(paths, {
        ...options,
        ...listener,
        initial: options.initial?.value,
        onPassedOver: (path) => console.error(`note: ${oneLine(path)} is not a history, and was passed over`),
      }),
    );
  });

export default define;
