// The linearizability check beside Porcupine's on its public histories, then on hard and long ones of our own.
// Flags: --porcupine COMMAND, --rounds 1, --only public|hard|long.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { actions, linearizable, type Model, models } from "inquest";
import { runOf } from "#evidence";
import { HARD, hardPair } from "../packages/oracle/src/linearizable/fixtures/hard.js";
import { type Op, simulate } from "../packages/oracle/src/linearizable/fixtures/histories.js";
import { median } from "./statistics.js";

const { values: flags } = parseArgs({
  options: { porcupine: { type: "string" }, rounds: { type: "string", default: "1" }, only: { type: "string" } },
});

const DATA = join(import.meta.dirname, "../../shared/data/porcupine");
const CLI = join(import.meta.dirname, "../dist/packages/cli/src/main.js");
const HARD_OPERATIONS = 10_000;

interface Case {
  path: string;
  model: string;
  verdict: string;
}

/** One process's verdict and milliseconds for each of some files. */
type Checker = (model: string, paths: string[]) => { verdict: string; searchMs: number }[];

const inquest: Checker = (model, paths) => {
  const out = mkdtempSync(join(tmpdir(), "inquest-bench-"));
  const args = [CLI, "judge", ...paths, "--model", model, "--json", "--out", out];
  const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8", maxBuffer: Infinity });
  rmSync(out, { recursive: true });
  if (stdout === "") throw new Error(stderr);
  return (JSON.parse(stdout) as { results: ReturnType<Checker> }).results;
};

const porcupine: Checker = (model, paths) => {
  const args = ["-c", `${flags.porcupine} "$@"`, "sh", model, ...paths];
  const { stdout, stderr, status } = spawnSync("sh", args, { encoding: "utf8" });
  if (status !== 0) throw new Error(`${flags.porcupine} failed: ${stderr}`);
  return stdout
    .trim()
    .split("\n")
    .map((line) => ({ verdict: line.split(/\s+/)[0]!, searchMs: Number(line.split(/\s+/)[1]) }));
};

/** The milliseconds that one process takes to check these files. A wrong verdict stops the benchmark. */
function timeOf(checker: Checker, cases: Case[]): number {
  const results = checker(
    cases[0]!.model,
    cases.map(({ path }) => path),
  );
  const wrong = cases.find(({ verdict }, at) => results[at]?.verdict !== verdict);
  if (wrong) throw new Error(`${checker.name} did not give ${wrong.verdict} for ${wrong.path}`);
  return results.reduce((sum, { searchMs }) => sum + searchMs, 0);
}

function row(name: string, ...cells: string[]): void {
  console.log(name.padEnd(42) + cells.map((cell) => cell.padStart(14)).join(""));
}

/** Each batch gets a fresh process of each checker, in turns, so that both meet the same load. */
function compare(name: string, batches: Case[][], rounds: number): void {
  let [ours, theirs] = [0, 0];
  for (const batch of batches) {
    const times = Array.from({ length: rounds }, () => [
      timeOf(inquest, batch),
      flags.porcupine ? timeOf(porcupine, batch) : 0,
    ]);
    ours += median(times.map(([time]) => time!));
    theirs += median(times.map(([, time]) => time!));
  }
  row(name, ours.toFixed(1), ...(flags.porcupine ? [theirs.toFixed(1), (ours / theirs).toFixed(2)] : ["-", "-"]));
}

function publicHistories(): void {
  if (!existsSync(DATA)) return console.log(`THE PUBLIC HISTORIES ARE MISSING from ${DATA}: nothing was compared.`);
  const lines = readFileSync(join(DATA, "expected.tsv"), "utf8").trim().split("\n").slice(1);
  const cases = lines.map((line): Case => {
    const [file, model, verdict] = line.split("\t") as [string, string, string];
    return { path: join(DATA, file), model, verdict };
  });
  const etcd = cases.filter(({ model }) => model !== "kv");
  const rounds = Number(flags.rounds);
  if (!flags.porcupine) {
    console.log("THE PEER IS MISSING, so there are no ratios. See docs/figures/linearizable.md for --porcupine.\n");
  }
  row("Porcupine's histories", "inquest, ms", "Porcupine, ms", "ratio");
  compare("etcd, all in one process", [etcd], 3 * rounds);
  compare(
    "etcd, a process for each file",
    etcd.map((each) => [each]),
    rounds,
  );
  for (const each of cases) if (each.model === "kv") compare(basename(each.path), [[each]], 3 * rounds);
}

/** The milliseconds of CPU that one check takes in this process. */
function check(model: Model, history: Op[], expected: string): number {
  const run = runOf(history);
  const started = process.cpuUsage();
  const { verdict, message } = linearizable(actions(), model).judge(run);
  if (verdict !== expected) throw new Error(`expected ${expected}, and got ${verdict}: ${message}`);
  const { user, system } = process.cpuUsage(started);
  return (user + system) / 1000;
}

function hardHistories(): void {
  row(`\n${HARD_OPERATIONS} operations on one key`.padEnd(43), "PASS, ms", "FAIL, ms");
  for (const [name, workload] of Object.entries(HARD)) {
    const { good, bad } = hardPair(workload, HARD_OPERATIONS);
    const model = models[workload.model];
    row(name, check(model, good, "PASS").toFixed(0), check(model, bad, "FAIL").toFixed(0));
  }
}

function longHistories(): void {
  row("\ncas-register, 10 clients".padEnd(43), "100,000, ms", "1,000,000, ms", "ratio");
  for (const keys of [1000, 1]) {
    const [short, long] = [100_000, 1_000_000].map((operations) =>
      check(models.casRegister, simulate({ model: "cas-register", operations, clients: 10, keys, values: 5 }), "PASS"),
    ) as [number, number];
    row(keys === 1 ? "one key" : `${keys} keys`, short.toFixed(0), long.toFixed(0), (long / short).toFixed(1));
  }
}

for (const [name, part] of Object.entries({ public: publicHistories, hard: hardHistories, long: longHistories })) {
  if ((flags.only ?? name) === name) part();
}
