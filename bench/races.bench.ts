// Runs to the first failure, and runs per second, beside `fc.scheduler()`.
// Flags: --seeds 21, --strategy mix, --rounds 1, --only finding|pace, --name TEXT.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { failureOf } from "#oracle";
import { onEventLoopEmpty, search, Session, type StrategyName } from "#runner";
import { races, tunedOn } from "./races/all.js";
import type { PeerResult } from "./races/peer.js";
import type { Race } from "./races/race.js";
import { scenarioOf } from "./races/races.scenario.js";

const { values: flags } = parseArgs({
  options: {
    seeds: { type: "string", default: "21" },
    strategy: { type: "string", default: "mix" },
    rounds: { type: "string", default: "1" },
    only: { type: "string" },
    name: { type: "string", default: "" },
  },
});

const ROOT = join(import.meta.dirname, "..");
const RUNS = { ours: 1000, peer: 5000 };
/** Races that fast-check finds sooner than this do not count towards the mean. */
const RARE = 20;
const chosen = races.filter(({ name }) => name.includes(flags.name));
const seeds = Array.from({ length: Number(flags.seeds) }, (_, at) => at + 1);

const quantile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]!;
const median = (values: number[]): number => quantile(values, 0.5);
const geometricMean = (values: number[]): number =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
const row = (...cells: unknown[]): void => console.log(`| ${cells.join(" | ")} |`);

function heading(...titles: string[]): void {
  row(...titles);
  row(...titles.map(() => "---"));
}

/** In a process of its own, where none of Inquest's hooks slows it. */
function peer({ name }: Race, repaired: boolean, runs: number, from: number[]): PeerResult[] {
  const args = [
    "--import",
    "tsx",
    join(ROOT, "bench/races/peer-main.ts"),
    JSON.stringify([name, repaired, runs, from]),
  ];
  // Linux shares a busy machine out by session, and Inquest's worker has one of its own.
  const options = { encoding: "utf8" as const, detached: process.platform !== "win32" };
  return JSON.parse(execFileSync(process.execPath, args, options)) as PeerResult[];
}

async function finding(): Promise<void> {
  const session = new Session({
    root: ROOT,
    worker: 0,
    onIdle: onEventLoopEmpty,
    importFresh: (specifier) => import(specifier),
  });
  const ratios = new Map<Race, number>();
  heading("race", "fast-check, median", "Inquest, median", "Inquest, worst", "seeds found", "ratio");
  for (const race of chosen) {
    const scenario = scenarioOf(race, false);
    const ours: number[] = [];
    for (const seed of seeds) {
      const range = { seed, strategy: flags.strategy as StrategyName, from: 0, to: RUNS.ours };
      const { tally } = await search(session, scenario, range);
      ours.push(failureOf(tally) ? tally.runs : Infinity);
    }
    const theirs = median(peer(race, false, RUNS.peer, seeds).map(({ runs }) => runs));
    const ratio = theirs / Math.min(median(ours), RUNS.ours);
    if (theirs > RARE) ratios.set(race, ratio);
    const found = `${ours.filter(Number.isFinite).length} of ${seeds.length}`;
    const name = tunedOn.includes(race) ? race.name : `${race.name} (held out)`;
    row(name, theirs === RUNS.peer ? `${theirs}+` : theirs, median(ours), quantile(ours, 1), found, ratio.toFixed(1));
  }
  await session.close();
  const meanOf = (isWanted: (race: Race) => boolean): string => {
    const values = [...ratios].flatMap(([race, ratio]) => (isWanted(race) ? ratio : []));
    return `${geometricMean(values).toFixed(0)} over ${values.length}`;
  };
  console.log(
    `\nGeometric mean of the ratios where fast-check needs more than ${RARE} runs: ${meanOf(() => true)} races; ` +
      `${meanOf((race) => tunedOn.includes(race))} tuned on, ${meanOf((race) => !tunedOn.includes(race))} held out.\n`,
  );
}

/** Milliseconds for a twin's search by the built command, in a new worker. */
function ourTime({ name }: Race, runs: number, seed: number, out: string): number {
  const cli = join(ROOT, "dist/packages/cli/src/main.js");
  const args = ["run", "bench/races/races.scenario.ts", "--name", `${name}, repaired`, "--json", "--out", out];
  const more = ["--runs", String(runs), "--seed", String(seed), "--strategy", flags.strategy, "--jobs", "1"];
  const { status, stdout } = spawnSync(process.execPath, [cli, ...args, ...more], { cwd: ROOT, encoding: "utf8" });
  if (status !== 0) throw new Error(`the repaired twin of "${name}" did not pass: ${stdout}`);
  return (JSON.parse(stdout) as { results: { searchMs: number }[] }).results[0]!.searchMs;
}

function pace(): void {
  const out = mkdtempSync(join(tmpdir(), "inquest-bench-"));
  // Starting the processes takes most of the time, so every fourth twin is timed, and every eighth at length.
  const sizes = [1000, 10_000].map((runs, at) => ({ runs, twins: chosen.filter((_, nth) => nth % (4 << at) === 0) }));
  try {
    heading("runs in a search", "twins", "fast-check, runs/s", "Inquest, runs/s", "ratio", "least", "most");
    for (const { runs, twins } of sizes) {
      const paces = twins.map((race) => {
        const rounds = seeds.slice(0, Number(flags.rounds)).map((seed) => {
          const { failed, searchMs } = peer(race, true, runs, [seed])[0]!;
          if (failed) throw new Error(`the repaired twin of "${race.name}" failed under fast-check`);
          return [searchMs, ourTime(race, runs, seed, out)];
        });
        return [0, 1].map((side) => (1000 * runs) / median(rounds.map((round) => round[side]!)));
      });
      const ratios = paces.map(([theirs, ours]) => ours! / theirs!);
      const means = [0, 1].map((side) => geometricMean(paces.map((pair) => pair[side]!)).toFixed(0));
      const spread = [geometricMean(ratios), Math.min(...ratios), Math.max(...ratios)];
      row(runs, twins.length, ...means, ...spread.map((ratio) => ratio.toFixed(2)));
    }
  } finally {
    rmSync(out, { recursive: true, force: true });
  }
}

if (flags.only !== "pace") await finding();
if (flags.only !== "finding") pace();
