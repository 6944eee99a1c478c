/** Reads a shell command line as the simple commands that it runs. */
import { basename } from "node:path";
import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";

export interface Simple {
  /** The program, less its folder and any wrapper such as `env` or `timeout`, then its arguments. */
  argv: string[];
  /** The files that its output goes to. */
  writes: { path: string; appends: boolean }[];
  /** A here-document, and whether the shell leaves it as it is. */
  stdin?: { text: string; literal: boolean };
  /** In a `while`, `until` or `for`. */
  repeats: boolean;
}

export interface Script {
  commands: Simple[];
  /** How it leaves a process in the background. */
  backgrounds?: "&" | "nohup" | "disown";
  /** False if it does not parse. */
  whole: boolean;
}

const WRAPPERS = new Set(["env", "sudo", "exec", "command", "time", "timeout", "nice", "stdbuf", "setsid", "xargs"]);
const WRAPPER_ARGUMENT = /^(-|\w+=|[\d.]+[smhd]?$)/;
/** Options whose value is a word, which must not pass for the program. */
const TAKES_A_WORD = /^(sudo -[ug]|env -[uC]|timeout (-s|--signal)|exec -a|xargs -I)$/;
const SHELLS = new Set(["sh", "bash", "zsh", "dash"]);
const LOOPS = new Set(["While", "For", "ArithmeticFor"]);
const DEEPEST = 60;

export function readShell(source: string): Script {
  const script: Script = { commands: [], whole: true };

  function visit(node: SyntaxNode, repeats: boolean, depth: number): void {
    // A substitution is parsed when it is first read, so stopping here also bounds the cost.
    if (depth > DEEPEST) return void (script.whole = false);
    if (node.type === "Script" && node.errors?.length) script.whole = false;
    if (node.type === "Statement" && node.background) script.backgrounds ??= "&";
    if (node.type === "Redirected") script.commands.push({ argv: [], ...redirections(node.redirects), repeats });
    forEachChild(node, (child) => visit(child, repeats || LOOPS.has(node.type), depth + 1));
    if (node.type !== "Command") return;

    const simple = { argv: unwrap(wordsOf(node)), ...redirections(node.redirects), repeats };
    const [program] = simple.argv;
    if (program === "nohup" || program === "disown") script.backgrounds ??= program;
    const nested = scriptIn(simple);
    if (nested === undefined) script.commands.push(simple);
    else visit(parse(nested), repeats, depth + 1);
  }

  // A secret's placeholder has a space in it, which would make a program of its second half.
  visit(parse(source.replaceAll("⟦secret ", "⟦secret_")), false, 0);
  return script;
}

function wordsOf({ name, args }: Command): string[] {
  return name ? [name, ...args].map((word) => (word.type === "Word" ? word.value : word.text)) : [];
}

function unwrap(words: string[]): string[] {
  let at = 0;
  // `command -v nohup` only looks the name up.
  while (WRAPPERS.has(basename(words[at] ?? "")) && !/^-[vV]$/.test(words[at + 1] ?? "")) {
    const wrapper = basename(words[at++]!);
    while (WRAPPER_ARGUMENT.test(words[at] ?? "")) at += TAKES_A_WORD.test(`${wrapper} ${words[at]}`) ? 2 : 1;
  }
  return words.slice(at).map((word, index) => (index === 0 ? basename(word) : word));
}

function scriptIn({ argv: [program = "", ...args], stdin }: Simple): string | undefined {
  if (program === "eval") return args.join(" ");
  if (!SHELLS.has(program)) return undefined;
  const flag = args.findIndex((arg) => /^-[a-z]*c[a-z]*$/.test(arg));
  if (flag >= 0) return args[flag + 1];
  return args.every((arg) => arg.startsWith("-")) ? stdin?.text : undefined;
}

function redirections(all: readonly Redirection[]): Pick<Simple, "writes" | "stdin"> {
  const found: Pick<Simple, "writes" | "stdin"> = { writes: [] };
  for (const each of all) {
    if (each.type === "HereDoc") {
      const { text } = each.body;
      found.stdin = { text, literal: each.operator === "<<" && (!!each.delimiter?.quoted || !/[$`\\]/.test(text)) };
    } else if (each.type === "Redirect" && each.target && /^&?>[>|]?$/.test(each.operator)) {
      found.writes.push({ path: each.target.value, appends: each.operator.endsWith(">>") });
    }
  }
  return found;
}
