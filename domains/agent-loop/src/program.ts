import { createRequire } from "node:module";
import { Command, CommanderError, Option } from "commander";
import { isBadInput, printable } from "inquest/judge";
import { type LaunchOptions, prepareLaunch } from "./launch-command.js";

const { version } = createRequire(import.meta.url)("inquest/package.json") as { version: string };

/** Runs any command but the hook itself, which `main.ts` starts without this. */
export async function main(args: string[]): Promise<void> {
  const program = new Command("inquest-loop")
    .description("Launches, guards and audits a Codex root and its lanes.")
    .version(version)
    .showHelpAfterError("Add --help to see the usage.")
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .exitOverride();

  program
    .command("launch")
    .description("print the command that starts a root, and its first message")
    .requiredOption("--charter <file>", "the run's charter")
    .requiredOption("--closeout <path>", "where the root will write codex/closeout-<date>-loop<N>.md")
    .option("--standing <file>", "a file of standing grants; the message carries its digest")
    .addOption(new Option("--protocol <dir>", "the folder that holds sources/loop/").env("PROTOCOL_SOURCE"))
    .option("--json", "print one JSON value, and nothing else")
    .action((options: LaunchOptions & { json?: boolean }) => {
      const launch = prepareLaunch(options);
      if (!options.protocol) console.error("warning: PROTOCOL_SOURCE is not set, so the root must expand it itself");
      console.log(options.json ? JSON.stringify(launch, null, 2) : `${launch.command}\n\n${launch.message}`);
    });

  program
    .command("stop-hook")
    .description("Codex's Stop hook: reads the event on stdin; exit 0 lets the turn end, and 2 holds it")
    .option("--state <dir>", "where it keeps its place and incidents.jsonl (default: $XDG_STATE_HOME/inquest-loop)");

  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (isBadInput(error)) console.error(`error: ${printable(error.message)}`);
    else if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  }
}
