/** How long the command takes to start, and to reach a shrunk failure, beside Node itself. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { median } from "./statistics.js";

const ROUNDS = 21;
const ROOT = join(import.meta.dirname, "..");
const COMMAND = join(ROOT, "dist/packages/cli/src/main.js");
const out = mkdtempSync(join(tmpdir(), "inquest-bench-"));
const BANK = ["run", "examples/overdraft.scenario.ts", "--name", "bank", "--seed", "1", "--out", out];

const COMMANDS: [name: string, args: string[], status: number][] = [
  ["node -e 0", ["-e", "0"], 0],
  ["inquest --version", [COMMAND, "--version"], 0],
  ["inquest run, to the bank's shrunk failure", [COMMAND, ...BANK], 1],
];

function milliseconds([name, args, status]: (typeof COMMANDS)[number]): number {
  const started = performance.now();
  if (spawnSync(process.execPath, args, { cwd: ROOT }).status !== status) throw new Error(`${name} failed`);
  return performance.now() - started;
}

const rounds = Array.from({ length: ROUNDS }, () => COMMANDS.map(milliseconds));
rmSync(out, { recursive: true });
const times = COMMANDS.map((_, at) => median(rounds.map((each) => each[at]!)));
console.log("| command | ms | ratio |\n|---|---|---|");
COMMANDS.forEach(([name], at) =>
  console.log(`| ${name} | ${times[at]!.toFixed(0)} | ${(times[at]! / times[0]!).toFixed(2)} |`),
);
