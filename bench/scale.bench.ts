// Memory as a search grows, and the time of a step as a run grows. Flags: --runs 1000000, --strategy mix,
// --only memory|steps.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

const { values: flags } = parseArgs({
  options: {
    only: { type: "string" },
    runs: { type: "string", default: "1000000" },
    strategy: { type: "string", default: "mix" },
  },
});

const ROOT = join(import.meta.dirname, "..");
/** Each size of run is given this many steps in all, so that each is as warm as the others. */
const TOTAL_STEPS = 500_000;
const folder = mkdtempSync(join(tmpdir(), "inquest-bench-"));
const usage = join(folder, "usage.json");

interface Cost {
  megabytes: number;
  microsecondsPerStep: number;
}

/** What one search by the built command cost its worker. */
function measure(runs: number, steps: number, actors: number): Cost {
  const args = ["run", "bench/races/scale.scenario.ts", "--seed", "1", "--runs", String(runs), "--out", folder];
  const env = { ...process.env, SCALE: JSON.stringify({ steps, actors, runs, usage }) };
  const cli = join(ROOT, "dist/packages/cli/src/main.js");
  const ended = spawnSync(process.execPath, [cli, ...args, "--strategy", flags.strategy], {
    cwd: ROOT,
    env,
    encoding: "utf8",
  });
  if (ended.status !== 0) throw new Error(ended.stdout + ended.stderr);
  const { megabytes, microseconds } = JSON.parse(readFileSync(usage, "utf8")) as Record<string, number>;
  return { megabytes: megabytes!, microsecondsPerStep: microseconds! / runs / steps };
}

function table(titles: string[], sizes: number[], figureOf: (size: number) => number): void {
  console.log(`| ${titles.join(" | ")} | ratio to the first |\n|---|---|---|`);
  let first: number | undefined;
  for (const size of sizes) {
    const figure = figureOf(size);
    console.log(
      `| ${size.toLocaleString("en")} | ${figure.toFixed(1)} | ${(figure / (first ??= figure)).toFixed(2)} |`,
    );
  }
  console.log();
}

try {
  const most = Number(flags.runs);
  if (flags.only !== "steps")
    table(
      ["runs", "the worker's peak memory, MB"],
      [most / 100, most / 10, most],
      (runs) => measure(runs, 15, 3).megabytes,
    );
  for (const [title, actorsFor] of [
    ["4 actors", () => 4],
    ["an actor for every 25", (steps: number) => steps / 25],
  ] as const) {
    if (flags.only === "memory") break;
    table(
      [`steps in a run, with ${title}`, "µs of CPU for a step"],
      [100, 1000, 10_000, 100_000],
      (steps) => measure(TOTAL_STEPS / steps, steps, actorsFor(steps)).microsecondsPerStep,
    );
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
