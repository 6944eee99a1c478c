/** A worker's memory and pace over a long search that imports its modules afresh, beside one that imports them once. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

const { values } = parseArgs({ options: { runs: { type: "string", default: "4000" } } });
const CLI = resolve(import.meta.dirname, "../dist/packages/cli/src/main.js");
const PARTS = 4;

const FILES = {
  "package.json": '{ "type": "module" }',
  "cache.ts": "export const cache = Array.from({ length: 10_000 }, (_, n) => n);",
  "app.ts":
    'import { cache } from "./cache.js"; setInterval(() => cache.pop(), 1000); export const size = () => cache.length;',
};

const scenarioOf = (load: string): string => `
  import { appendFileSync } from "node:fs";
  import { always, observations, scenario } from "inquest";
  import * as app from "./app.js";
  import fc from "fast-check";
  export default scenario({
    name: "import",
    input: fc.nat(),
    setup: (world) => ${load},
    actors: { a: ({ system, observe }) => observe("size", system.size()) },
    inspect() {
      const { user, system } = process.cpuUsage();
      appendFileSync("log", JSON.stringify([process.pid, process.memoryUsage.rss(), user + system]) + "\\n");
    },
    claims: { full: always(observations("size"), ({ value }) => value > 0) },
  });`;

function measure(title: string, load: string): number {
  const cwd = mkdtempSync(join(tmpdir(), "inquest-bench-"));
  try {
    for (const [file, text] of Object.entries({ ...FILES, "a.scenario.ts": scenarioOf(load) })) {
      writeFileSync(join(cwd, file), text);
    }
    execFileSync(process.execPath, [CLI, "run", ".", "--runs", values.runs, "--jobs", "1", "--strategy", "random"], {
      cwd,
    });
    const lines = readFileSync(join(cwd, "log"), "utf8").trim().split("\n");
    const samples = lines.map((line) => JSON.parse(line) as [pid: number, bytes: number, microseconds: number]);
    const peaks = Array.from({ length: PARTS }, () => 0);
    samples.forEach(([, bytes], at) => {
      const part = Math.floor((at * PARTS) / samples.length);
      peaks[part] = Math.max(peaks[part]!, Math.round(bytes / 2 ** 20));
    });
    const cpuByWorker = new Map(samples.map(([pid, , cpu]) => [pid, cpu]));
    const perRun = [...cpuByWorker.values()].reduce((sum, cpu) => sum + cpu) / samples.length / 1000;
    console.log(
      `${title}: ${samples.length} runs, ${cpuByWorker.size} workers, ${perRun.toFixed(2)} ms of CPU a run, ` +
        `peak MiB by quarter ${peaks.join(" ")}`,
    );
    return Math.max(...peaks);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

const fresh = measure("world.import", 'world.import("./app.js")');
const kept = measure("static import", "app");
console.log(`peak memory, fresh over static: ${(fresh / kept).toFixed(2)}`);
