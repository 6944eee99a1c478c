/** How long the command takes to start, beside Node itself. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { median } from "./statistics.js";

const ROUNDS = 31;
const COMMAND = join(import.meta.dirname, "../dist/packages/cli/src/main.js");

function milliseconds(args: string[]): number {
  const started = performance.now();
  if (spawnSync(process.execPath, args).status !== 0) throw new Error(`node ${args.join(" ")} failed`);
  return performance.now() - started;
}

const rounds = Array.from({ length: ROUNDS }, () => [milliseconds(["-e", "0"]), milliseconds([COMMAND, "--version"])]);
const [node, ours] = [0, 1].map((side) => median(rounds.map((each) => each[side]!))) as [number, number];
console.log(
  `node -e 0 ${node.toFixed(0)} ms, inquest --version ${ours.toFixed(0)} ms: ${(ours / node).toFixed(2)} times (the target is 2 or less)`,
);
