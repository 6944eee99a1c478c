// `inquest mutate` beside StrykerJS, on one module with the same checks. Flags: --inputs 1,100, --jobs 2, --alone.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

const { values: flags } = parseArgs({
  options: {
    inputs: { type: "string", default: "1,100" },
    jobs: { type: "string", default: "2" },
    alone: { type: "boolean", default: false },
  },
});
const ROOT = join(import.meta.dirname, "..");

const catalogue = (runs: number): string => `
import { always, observations, scenario } from ${JSON.stringify(import.meta.resolve("inquest"))};
import { catalogue } from ${JSON.stringify(import.meta.resolve("inquest/mutate"))};
import { CHECKS, input } from "./checks.js";
const checks = scenario({
  name: "checks", input, runs: ${runs}, setup: () => undefined,
  actors: {
    async checker({ input, observe }) {
      for (const [name, check] of Object.entries(CHECKS)) observe(name, await check(input));
    },
  },
  claims: Object.fromEntries(Object.keys(CHECKS).map((name) => [name, always(observations(name), (o) => o.value)])),
});
export default catalogue({ scenarios: [checks], generate: ["./warehouse.ts"] });`;

// Inquest does not shrink a kill, so fast-check is spared that too.
const suite = (runs: number): string => `
import fc from "fast-check";
import { test } from "vitest";
import { CHECKS, input } from "./checks.js";
for (const [name, check] of Object.entries(CHECKS)) {
  test(name, () => fc.assert(fc.asyncProperty(input, async (each) => check(each)), { numRuns: ${runs}, seed: 1, endOnFailure: true }));
}`;

const STRYKER = {
  testRunner: "vitest",
  plugins: [join(ROOT, "node_modules/@stryker-mutator/vitest-runner/dist/src/index.js")],
  mutate: ["warehouse.ts"],
  concurrency: Number(flags.jobs),
  reporters: ["json"],
  jsonReporter: { fileName: "report.json" },
};

const TOOLS: Record<string, string[]> = {
  Inquest: [
    join(ROOT, "dist/packages/cli/src/main.js"),
    ...`mutate all.catalogue.ts --seed 1 --jobs ${flags.jobs} --min-score 0 --report report.json`.split(" "),
  ],
  ...(!flags.alone && { StrykerJS: [join(ROOT, "node_modules/@stryker-mutator/core/bin/stryker.js"), "run"] }),
};

/** The whole command in a new folder, so that no cache or earlier kill helps. Both tools write the same report. */
function measure(args: string[], runs: number): { seconds: number; cpu: number; statuses: string[] } {
  const cwd = mkdtempSync(join(tmpdir(), "inquest-bench-"));
  try {
    cpSync(join(import.meta.dirname, "mutate"), cwd, { recursive: true });
    symlinkSync(join(ROOT, "node_modules"), join(cwd, "node_modules"));
    writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
    writeFileSync(join(cwd, "all.catalogue.ts"), catalogue(runs));
    writeFileSync(join(cwd, "checks.test.ts"), suite(runs));
    writeFileSync(join(cwd, "stryker.config.json"), JSON.stringify(STRYKER));
    const started = performance.now();
    // The shell's `times` gives the CPU time of the command and of all the processes that it waited for.
    const timed = ["-c", '"$@" && times', "sh", process.execPath, ...args];
    const { status, stdout, stderr } = spawnSync("sh", timed, { cwd, encoding: "utf8" });
    const seconds = (performance.now() - started) / 1000;
    if (status !== 0) throw new Error(`${args[0]} exited with ${status}:\n${stdout}${stderr}`);
    const { files } = JSON.parse(readFileSync(join(cwd, "report.json"), "utf8"));
    const times = [...stdout.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
    const cpu = times.reduce((sum, [, minutes, rest]) => sum + 60 * Number(minutes) + Number(rest), 0);
    return { seconds, cpu, statuses: files["warehouse.ts"].mutants.map((each: { status: string }) => each.status) };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

console.log("| inputs | tool | mutants | killed | timed out | s | CPU s | mutants/s | ratio | ratio by CPU |");
console.log("|---".repeat(10) + "|");
for (const runs of flags.inputs.split(",").map(Number)) {
  let ours: number[] | undefined;
  for (const [tool, args] of Object.entries(TOOLS)) {
    const { seconds, cpu, statuses } = measure(args, runs);
    const paces = [seconds, cpu].map((time) => statuses.length / time);
    const counts = ["Killed", "Timeout"].map((status) => statuses.filter((each) => each === status).length);
    const figures = [seconds, cpu, paces[0]!].map((figure) => figure.toFixed(1));
    const ratios = paces.map((pace, at) => (ours ? (ours[at]! / pace).toFixed(1) : ""));
    console.log(`| ${[runs, tool, statuses.length, ...counts, ...figures, ...ratios].join(" | ")} |`);
    ours ??= paces;
  }
}
