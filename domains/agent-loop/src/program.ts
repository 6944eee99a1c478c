import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { InvalidArgumentError, Option } from "commander";
import { BadInput, type OutputOptions, present, programNamed, runProgram, withOutputOptions } from "inquest/judge";
import { audit, type AuditOptions } from "./audit/audit.js";
import { type LaunchOptions, prepareLaunch } from "./launch-command.js";
import type { Model } from "./routes.js";
import { checkSetup } from "./setup/check.js";
import { codexHome } from "./setup/codex-settings.js";
import { hookCommand } from "./setup/hook-command.js";
import { install } from "./setup/install.js";

/** Runs any command but the hook itself, which `main.ts` starts without this. */
export async function main(args: string[]): Promise<void> {
  const program = programNamed("inquest-loop").description("Launches, guards and audits a Codex root and its lanes.");

  program
    .command("install")
    .description("give Codex the five agents, the thread cap and the Stop hook, in $CODEX_HOME or ~/.codex")
    .action(() => console.log(install(codexHome(), hookCommand()).join("\n")));

  program
    .command("launch")
    .description("check Codex's settings, then print the command that starts a root, and its first message")
    .requiredOption("--charter <file>", "the run's charter")
    .requiredOption("--closeout <path>", "where the root will write codex/closeout-<date>-loop<N>.md")
    .option("--standing <file>", "a file of standing grants; the message carries its digest")
    .addOption(new Option("--protocol <dir>", "the folder that holds sources/loop/").env("PROTOCOL_SOURCE"))
    .option("--json", "print one JSON value, and nothing else")
    .action((options: LaunchOptions & { json?: boolean }) => {
      const launch = prepareLaunch(options);
      const protocol = options.protocol ? resolve(options.protocol) : undefined;
      const { problems, warnings } = checkSetup(codexHome(), process.cwd(), protocol);
      for (const warning of warnings) console.error(`warning: ${warning}`);
      if (options.json) console.log(JSON.stringify({ ...launch, problems }, null, 2));
      else if (problems.length === 0) console.log(`${launch.command}\n\n${launch.message}`);
      for (const problem of problems.slice(0, -1)) console.error(`error: ${problem}`);
      if (problems.length > 0) throw new BadInput(problems.at(-1)!);
    });

  program
    .command("stop-hook")
    .description("Codex's Stop hook: reads the event on stdin; exit 0 lets the turn end, and 2 holds it")
    .option("--state <dir>", "where it keeps its place and incidents.jsonl (default: $XDG_STATE_HOME/inquest-loop)");

  withOutputOptions(program.command("audit"))
    .description("judge transcripts by the protocol's 20 claims")
    .argument("<rollouts...>", "Codex rollouts, earlier audits' receipts, or folders of them")
    .option("--allow-unobserved", "let claims that the transcript leaves open stand without deciding the exit code")
    .option(
      "--routes <types>",
      "the agent types that are allowed, each as TYPE or TYPE=MODEL:EFFORT, with commas",
      routes,
    )
    .option("--root <model:effort>", "what the root should run on", model)
    .option("--repo <dir>", "where the root's working folder is now, if it has moved")
    .addHelpText("after", "\nExit codes: 0 PASS, 1 FAIL, 2 bad input, 3 INCONCLUSIVE.")
    .action(async (paths: string[], options: AuditOptions & OutputOptions) => {
      // As in `inquest judge`: left to itself, V8 lets garbage grow to three times what is live.
      setFlagsFromString("--heap-growing-percent=25");
      present(await audit(paths, options), options);
    });

  await runProgram(program, args);
}

function routes(text: string): AuditOptions["routes"] {
  return text.split(",").map((route) => {
    const [type = "", runsOn] = route.split("=").map((part) => part.trim());
    if (type !== "") return { type, model: runsOn === undefined ? undefined : model(runsOn) };
    throw new InvalidArgumentError("Give names with commas between them, such as worker,reviewer.");
  });
}

function model(text: string): Model {
  const [, name, effort] = /^(\S+):(\w+)$/.exec(text) ?? [];
  if (name && effort) return { model: name, effort };
  throw new InvalidArgumentError("Give a model and an effort, such as gpt-6.1-sol:high.");
}
