import { readdirSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { EXIT, isBadInput } from "#evidence";
import { printable } from "#report";
import { version } from "./version.js";

/** What each file in `commands/` exports by default: it describes its command, and sets `process.exitCode`. */
export type DefineCommand = (command: Command) => void;

const FOLDER = new URL("./commands/", import.meta.url);

/** A Redis URL after a misspelt flag, or with none, is quoted as any bad argument is. */
const withoutPassword = (text: string): string => text.replace(/\b(rediss?:\/\/?).*@/gi, "$1***@");

/** Runs the command that the arguments name. Only that command's code is loaded. */
export async function main(args: string[]): Promise<void> {
  const program = programNamed("inquest")
    .description("Schedules actors against your system, keeps receipts, and judges them.")
    .addHelpText("after", "\nExit codes: 0 PASS, 1 FAIL, 2 bad input or a damaged receipt, 3 INCONCLUSIVE.");
  const names = readdirSync(FOLDER).flatMap((file) => /^([a-z]+)\.js$/.exec(file)?.[1] ?? []);
  for (const name of names.includes(args[0]!) ? [args[0]!] : names) {
    const module = (await import(new URL(`${name}.js`, FOLDER).href)) as { default: DefineCommand };
    module.default(program.command(name));
  }
  await runProgram(program, args);
}

/** A Commander program that reports misuse as `inquest` does. Start it with `runProgram`. */
export const programNamed = (name: string): Command =>
  new Command(name)
    .version(version)
    .showHelpAfterError("Add --help to see the usage.")
    .configureOutput({ outputError: (text, write) => write(printable(withoutPassword(text))) })
    .exitOverride();

/** Runs a program. Bad input gives a message and exit code 2, and no fault of its own reads as a verdict. */
export async function runProgram(program: Command, args: string[]): Promise<void> {
  // A reader that has gone, as with `| head`, changes no verdict.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    reportError(error);
  }
}

/** Prints what stopped a command, and sets the exit code. */
export function reportError(error: unknown): void {
  process.exitCode = exitCodeFor(error);
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.BAD_INPUT;
  if (isBadInput(error)) {
    console.error(`error: ${printable(withoutPassword(error.message))}`);
    return EXIT.BAD_INPUT;
  }
  // Node's own exit code for an uncaught error, 1, would read as FAIL.
  console.error(
    `Inquest itself failed, so there is no verdict:\n${printable(String((error as Error).stack ?? error))}`,
  );
  return EXIT.INCONCLUSIVE;
}
