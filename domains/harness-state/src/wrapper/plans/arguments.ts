/** Reads a provider's command line. */
import { basename } from "node:path";

/** The value of a flag, as `--name value` or `--name=value`. */
export function flag(words: string[], name: string): string | undefined {
  if (words.includes(name)) return words[words.indexOf(name) + 1];
  return words.find((word) => word.startsWith(`${name}=`))?.slice(name.length + 1);
}

export const hasFlag = (words: string[], ...names: string[]): boolean =>
  words.some((word) => names.includes(word.split("=")[0]!));

/** Programs that run the command named after them, and pass its arguments on. */
const LAUNCHERS = /^(npx|bunx|pnpx|node|bun|env|nice)$/;

/**
 * Splits a command into the words that start the provider, such as `npx codex`, and the provider's own arguments. It is
 * `undefined` for any other program: a script around the provider would not expect arguments of ours.
 */
export function invocationOf(words: string[], name: RegExp): { program: string[]; args: string[] } | undefined {
  const at = words.findIndex((word) => name.test(basename(word).replace(/(\.m?js|\.exe|@.*)$/, "")));
  if (at < 0 || (at > 0 && !LAUNCHERS.test(basename(words[0]!)))) return undefined;
  return { program: words.slice(0, at + 1), args: words.slice(at + 1) };
}

/** The arguments that are neither a flag nor the value of one of the `valued` flags. */
export function positionals(args: string[], valued: string[]): string[] {
  const flagged = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  return flagged.filter((word, at) => !word.startsWith("-") && !valued.includes(flagged[at - 1] ?? ""));
}
