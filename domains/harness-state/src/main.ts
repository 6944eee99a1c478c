#!/usr/bin/env node
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { describeRoster, describeState } from "./describe.js";
import { doctor } from "./doctor.js";
import { hook, HOOK_TIMEOUT_MS } from "./hook.js";
import { localHost } from "./local-host.js";
import { printable } from "./printable.js";
import { HARNESSES } from "./record/format.js";
import { type ReadOptions, readSeat } from "./record/read.js";
import { roster } from "./roster.js";
import { codeOf, messageOf, Refusal } from "./seat.js";
import { watchSeat } from "./watch.js";
import type { WrapOptions } from "./wrapper/wrap.js";

const BAD_INPUT = 2;
const host = localHost();
const { version } = createRequire(import.meta.url)("inquest/package.json") as { version: string };

const program = new Command("inquest-seat")
  .description("Records and reads what coding agents are doing: working, waiting for a person, or gone.")
  .version(version)
  .showHelpAfterError("Add --help to see the usage.")
  .enablePositionalOptions()
  .exitOverride();

type Shown = ReadOptions & { json?: boolean };

const reader = (name: string, description: string): Command =>
  program
    .command(name)
    .description(description)
    .option("--json", "print JSON")
    .option("--no-probe", "do not check pid files, as for seats copied from another machine");

reader("read", "show one seat's observed state")
  .argument("<seat>", "the agent's folder", folder)
  .action(async (seat: string, options: Shown) => {
    const observed = await readSeat({ host, folder: seat }, options);
    show(options, observed, [describeState(observed)]);
  });

reader("agents", "show every seat under a folder")
  .argument("<root>", "the folder that holds the seats", folder)
  .action(async (root: string, options: Shown) => {
    const rows = await roster(host, root, options);
    show(options, rows, rows.length > 0 ? describeRoster(rows) : ["no seats"]);
  });

reader("doctor", "advise on seats that should be running and are stale, dead or ended")
  .argument("<root>", "the folder that holds the seats", folder)
  .action(async (root: string, options: Shown) => {
    const rows = await roster(host, root, options);
    const found = await doctor(host, rows);
    const lines = found.map(({ identity, problem, advice }) => printable(`${identity}: ${problem}: ${advice}`));
    show(options, found, [...lines, `seats that need attention: ${found.length} of ${rows.length}`]);
  });

program
  .command("wrap")
  .description("claim a seat and run a provider in it")
  .requiredOption("--seat <seat>", "the agent's folder; it is made if need be", folder)
  .addOption(new Option("--harness <name>", "the kind of provider").choices(HARNESSES).makeOptionMandatory())
  .option("--grace <ms>", "how long a stop waits between SIGTERM and SIGKILL", milliseconds, 5000)
  .option("--server <url>", "the Codex or OpenCode server to observe, if the command does not name it")
  .option("--pin <versions>", "the Codex versions that may run, such as 0.146.0,0.147", versions)
  .argument("<command...>", "the provider and its arguments, after --")
  .passThroughOptions()
  .action(async (command: string[], options: WrapOptions & { seat: string }) => {
    const { wrap } = await import("./wrapper/wrap.js");
    process.exitCode = await wrap({ host, folder: options.seat }, command, options);
  });

program
  .command("hook")
  .description("take one Claude Code hook event on standard input; always exits 0")
  .requiredOption("--seat <seat>", "the agent's folder", folder)
  .action(({ seat }: { seat: string }) => hook({ host: localHost(HOOK_TIMEOUT_MS), folder: seat }));

program
  .command("watch")
  .description("print a line for each change to a seat's inbox or status file")
  .argument("<seat>", "the agent's folder", folder)
  .option("--json", "print JSON lines")
  .action(async (seat: string, { json }: Shown) => {
    const readerGone = new AbortController();
    process.stdout.on("error", () => readerGone.abort());
    const wake = (changed: string): void => console.log(json ? JSON.stringify({ changed }) : printable(changed));
    await watchSeat(seat, { wake, ready: () => host.warn(`watching ${seat}`), signal: readerGone.signal });
  });

function show({ json }: Shown, value: unknown, lines: string[]): void {
  console.log(json ? JSON.stringify(value) : lines.join("\n"));
}

/** An empty argument is most often a variable that was not set, and must not mean the current folder. */
function folder(text: string): string {
  if (text === "") throw new InvalidArgumentError("Give a folder.");
  return resolve(text);
}

function milliseconds(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number of milliseconds, of at most nine digits.");
}

function versions(text: string): string[] {
  const pin = text.split(",").map((each) => each.trim());
  if (pin.every((each) => /^\d+\.\d+\S*$/.test(each))) return pin;
  throw new InvalidArgumentError("Give versions with commas between them, such as 0.146.0,0.147.");
}

// A terminal or a reader that has gone must not end a wrapper before it records the exit.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (codeOf(error) !== "EPIPE" && codeOf(error) !== "EIO") throw error;
  });
}

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) host.warn(messageOf(error));
  // Claude Code takes a hook's exit code 2 as an order to block the agent, and any other but 0 as an error.
  if (process.argv[2] === "hook") process.exitCode = 0;
  else if (error instanceof CommanderError) process.exitCode = error.exitCode && BAD_INPUT;
  else process.exitCode = error instanceof Refusal ? BAD_INPUT : 1;
}
