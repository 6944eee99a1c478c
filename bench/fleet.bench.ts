// Two workers on a queue beside `--jobs 2`, and what a job costs Redis and the caller. Flags: --runs 100000, --rounds 2.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { startRedis } from "../packages/fleet/src/fixtures/redis.js";

const { values: flags } = parseArgs({
  options: { runs: { type: "string", default: "100000" }, rounds: { type: "string", default: "2" } },
});

const ROOT = join(import.meta.dirname, "..");
const CLI = join(ROOT, "dist/packages/cli/src/main.js");
const SEARCH = ["run", "examples/overdraft.scenario.ts", "--name", "serial bank", "--seed", "1", "--json"];
/** A job is sized to take this long. */
const JOB_MS = 200;
/** After a call each worker starts a spare process, which must not take CPU from the next command. */
const SETTLE_MS = 2000;
/** Makes a command end its standard error with the CPU time of its own process. */
const TELL_CPU = `data:text/javascript,process.on("exit", () => console.error(JSON.stringify(process.cpuUsage())))`;

const out = mkdtempSync(join(tmpdir(), "inquest-bench-"));
const redis = await startRedis();
const workers = [0, 1].map(() =>
  spawn(process.execPath, [CLI, "worker", "--queue", redis.url], { cwd: ROOT, stdio: ["ignore", "ignore", "pipe"] }),
);

// A crash, as when the reader of our output has gone, must not leave them running.
process.on("exit", () => [...workers, redis.process].forEach((each) => each.kill()));

type Cost = Record<"seconds" | "callerMs" | "redisMs" | "bytes" | "jobs", number>;

async function redisTotals(): Promise<Pick<Cost, "redisMs" | "bytes" | "jobs">> {
  const info = await redis.client.info("everything");
  const field = (name: string): number => Number(new RegExp(`^${name}([\\d.]+)`, "m").exec(info)?.[1] ?? 0);
  return {
    redisMs: 1000 * (field("used_cpu_sys:") + field("used_cpu_user:")),
    bytes: field("total_net_input_bytes:") + field("total_net_output_bytes:"),
    // BullMQ counts each job that is added, and nothing else here uses INCR.
    jobs: field("cmdstat_incr:calls="),
  };
}

/** What one whole command cost. */
async function measure(...args: string[]): Promise<Cost> {
  await sleep(SETTLE_MS);
  const before = await redisTotals();
  const started = performance.now();
  const child = spawn(process.execPath, ["--import", TELL_CPU, CLI, ...SEARCH, "--out", out, ...args], { cwd: ROOT });
  let [stdout, stderr] = ["", ""];
  child.stdout.on("data", (chunk) => (stdout += chunk));
  child.stderr.on("data", (chunk) => (stderr += chunk));
  const [code] = await once(child, "close");
  const seconds = (performance.now() - started) / 1000;
  if (code !== 0) throw new Error(stdout + stderr);
  const { user, system } = JSON.parse(stderr.trimEnd().split("\n").at(-1)!) as NodeJS.CpuUsage;
  const after = await redisTotals();
  return {
    seconds,
    callerMs: (user + system) / 1000,
    redisMs: after.redisMs - before.redisMs,
    bytes: after.bytes - before.bytes,
    jobs: after.jobs - before.jobs,
  };
}

const mean = (costs: Cost[], key: keyof Cost): number => costs.reduce((sum, cost) => sum + cost[key], 0) / costs.length;
const whole = (value: number): string => Math.round(value).toLocaleString("en");

try {
  await Promise.all(workers.map(({ stderr }) => once(stderr, "data")));
  const [here, there] = [
    ["--jobs", "2"],
    ["--queue", redis.url],
  ] as const;
  const runs = Number(flags.runs);
  const [local, queued]: [Cost[], Cost[]] = [[], []];
  for (let round = 0; round < Number(flags.rounds); round++) {
    const sides = [
      [local, here],
      [queued, there],
    ] as const;
    for (const [costs, args] of round % 2 === 0 ? sides : sides.toReversed())
      costs.push(await measure(...args, "--runs", String(runs)));
  }
  console.log(`| ${whole(runs)} runs | seconds | runs a second | ratio |\n|---|---|---|---|`);
  for (const [name, costs] of [
    ["--jobs 2", local],
    ["two workers", queued],
  ] as const) {
    const seconds = mean(costs, "seconds");
    const ratio = mean(local, "seconds") / seconds;
    console.log(`| ${name} | ${seconds.toFixed(1)} | ${whole(runs / seconds)} | ${ratio.toFixed(2)} |`);
  }

  // A search of one run costs all that does not grow with the number of jobs.
  const fixed = await measure(...there, "--runs", "1");
  const perJob = (key: keyof Cost): number => (mean(queued, key) - fixed[key]) / (mean(queued, "jobs") - fixed.jobs);
  console.log(
    `\n| cost of a job, over ${whole(mean(queued, "jobs"))} | | busy workers that it allows |\n|---|---|---|`,
  );
  for (const [name, key] of [
    ["Redis's CPU", "redisMs"],
    ["the caller's CPU", "callerMs"],
  ] as const)
    console.log(`| ${name} | ${perJob(key).toFixed(2)} ms | ${whole(JOB_MS / perJob(key))} |`);
  const bytesPerMs = 1e9 / 8 / 1000;
  const kilobytes = (perJob("bytes") / 1000).toFixed(0);
  console.log(`| Redis's traffic, at 1 Gbit/s | ${kilobytes} kB | ${whole((JOB_MS * bytesPerMs) / perJob("bytes"))} |`);
} finally {
  await Promise.all(workers.map((worker) => worker.kill() && once(worker, "close")));
  await redis.stop();
  rmSync(out, { recursive: true, force: true });
}
