/** What one shell command line means to the protocol. docs/loop.md lists these forms. */
import { HOLE } from "./cell.js";
import { readShell, type Script, type Simple } from "./shell.js";
import { shellTouches, type Touch } from "./touches.js";

export interface Command {
  /** Its start, for messages. */
  label: string;
  yieldMs: number | undefined;
  /** False if it does not parse, or a part of it is computed. */
  whole: boolean;
  backgrounds: Script["backgrounds"];
  /** It lasts until some other process does something. */
  waits: boolean;
  /** It sleeps for long, and waits for nothing. */
  sleeps: boolean;
  /** How long it sleeps outside any loop. */
  sleepMs: number;
  readsCiWithGh: boolean;
  /** The worktrees that it adds, each as its path and its new branch. */
  worktrees: string[][];
  /** In order: each `git status --porcelain`, each check, and each change to the tree. */
  gate: ("status" | "leg" | "change")[];
  /** It, or its folder, is named for a gate. */
  namesGate: boolean;
  /** It reads files by a pattern or a variable. */
  readsUnnamed: boolean;
  touches: Touch[];
}

const LONG_SLEEP_SECONDS = 30;
const LABEL_LENGTH = 70;
const SECONDS: Record<string, number> = { m: 60, h: 3600, d: 86_400 };

const WAITS = [
  /^gh run watch\b/,
  /^gh pr checks\b.* --watch\b/,
  /^(tail|journalctl)\b.* (-[a-zA-Z]*[fF]\b|--follow)/,
  /^(kubectl|docker)\b.* (wait|rollout status|logs\b.* (-f|--follow))\b/,
  /^(watch|wait-until|wait-on|wait-for[\w.-]*|inotifywait)( |$)/,
  /\bci-status\b.* (--)?(wait|watch)\b/,
  /^(?!git |grep |rg |echo |printf ).* --watch( |$)/,
];
const CHECK = String.raw`(test|tests|check|lint|typecheck|build|gate|ci|verify|e2e)([:_-](?!status)[\w:-]+)?( |$)`;
const LEGS = [
  new RegExp(String.raw`^(?!npm ci\b)(npm|pnpm|yarn|bun)( (-C|--prefix|--dir) \S+| -\S+)* (run )?${CHECK}`),
  new RegExp(String.raw`^(just|make|task|mise run|gradlew?|mvn|bazel|dotnet)( -C \S+| -\S+)* ${CHECK}`),
  /^(cargo (test|nextest|clippy|check|build)|go (test|vet|build))\b/,
  /^((npx|pnpm exec|uv run|python3? -m) )?(pytest|vitest|jest|tsc|eslint|oxlint|ruff|mypy|tox|golangci-lint)( |$)/,
  /^((ba)?sh (\S*\/)?)?(test|lint|check|build|ci|verify|gate)\.sh( |$)/,
  /^(run-check|(run[-_])?gate[\w.-]*)( |$)/,
];
const CHANGES = /^git (apply|am|merge|cherry-pick|rebase|pull|checkout|switch|reset|revert)( |$)(?!.*--check)/;

export function readCommand(source: string, yieldMs: number | undefined, workdir: string): Command {
  const { commands, backgrounds, whole } = readShell(source);
  const lines = commands.map(lineOf);
  const sleeps = commands.filter(({ argv }) => argv[0] === "sleep");
  const waits = sleeps.some(({ repeats }) => repeats) || lines.some((line) => WAITS.some((form) => form.test(line)));
  return {
    label: labelOf(source),
    yieldMs,
    whole: whole && !source.includes(HOLE),
    backgrounds,
    waits,
    sleeps: !waits && sleeps.some(({ argv }) => secondsOf(argv[1] ?? "") >= LONG_SLEEP_SECONDS),
    sleepMs: waits ? 0 : sleeps.reduce((sum, { argv }) => sum + 1000 * (secondsOf(argv[1] ?? "") || 0), 0),
    readsCiWithGh: lines.some((line) => /^gh (run (view|list|watch)|pr checks)\b/.test(line)),
    worktrees: commands.filter((_, at) => lines[at]!.startsWith("git worktree add ")).map(worktreeOf),
    gate: lines.flatMap(gateStepOf),
    namesGate: /(?<![a-z])(gate|compose)/i.test(`${workdir} ${source}`),
    readsUnnamed: lines.some((line) => /^(cat|head|tail|sed|grep|rg) .*([*$]|\bcodex\b[^. ]*( |$))/.test(line)),
    touches: shellTouches(source, commands),
  };
}

/** A copy, since a slice would keep the whole command in memory. */
function labelOf(source: string): string {
  const start = Buffer.from(source.trimStart().slice(0, LABEL_LENGTH).split("\n")[0]!).toString();
  return start.replaceAll(HOLE, "…") + (start.length < source.trim().length ? "…" : "");
}

/** The command as one line, less git's own options. */
function lineOf({ argv }: Simple): string {
  let at = 1;
  while (argv[0] === "git" && argv[at]?.startsWith("-")) at += /^-[Cc]$/.test(argv[at]!) ? 2 : 1;
  return [argv[0], ...argv.slice(at)].join(" ").slice(0, 1000);
}

const secondsOf = (time: string): number => Number.parseFloat(time) * (SECONDS[time.at(-1)!] ?? 1);

function gateStepOf(line: string): Command["gate"] {
  if (/^git status\b.* --porcelain\b/.test(line)) return ["status"];
  if (CHANGES.test(line)) return ["change"];
  return LEGS.some((form) => form.test(line)) && !/ --(version|help|watch)\b/.test(line) ? ["leg"] : [];
}

function worktreeOf({ argv }: Simple): string[] {
  const args = argv.slice(argv.indexOf("add") + 1);
  const isBranch = (at: number): boolean => /^-[bB]$/.test(args[at - 1] ?? "");
  const path = args.find((arg, at) => !arg.startsWith("-") && !isBranch(at));
  return [path ?? "", ...args.filter((_, at) => isBranch(at))];
}
