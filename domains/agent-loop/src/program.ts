import { setFlagsFromString } from "node:v8";
import { InvalidArgumentError, Option } from "commander";
import { type OutputOptions, present, programNamed, runProgram, withOutputOptions } from "inquest/judge";
import { audit, type AuditOptions } from "./audit/audit.js";
import { type LaunchOptions, prepareLaunch } from "./launch-command.js";

/** Runs any command but the hook itself, which `main.ts` starts without this. */
export async function main(args: string[]): Promise<void> {
  const program = programNamed("inquest-loop").description("Launches, guards and audits a Codex root and its lanes.");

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

  withOutputOptions(program.command("audit"))
    .description("judge transcripts by the protocol's 20 claims")
    .argument("<rollouts...>", "Codex rollouts, earlier audits' receipts, or folders of them")
    .option("--allow-unobserved", "let claims that the transcript leaves open stand without deciding the exit code")
    .option("--routes <types>", "the agent types that are allowed, with commas between them", names)
    .option("--repo <dir>", "where the root's working folder is now, if it has moved")
    .addHelpText("after", "\nExit codes: 0 PASS, 1 FAIL, 2 bad input, 3 INCONCLUSIVE.")
    .action(async (paths: string[], options: AuditOptions & OutputOptions) => {
      // As in `inquest judge`: left to itself, V8 lets garbage grow to three times what is live.
      setFlagsFromString("--heap-growing-percent=25");
      present(await audit(paths, options), options);
    });

  await runProgram(program, args);
}

function names(text: string): string[] {
  const list = text.split(",").map((name) => name.trim());
  if (list.every((name) => name !== "")) return list;
  throw new InvalidArgumentError("Give names with commas between them, such as worker,reviewer.");
}
