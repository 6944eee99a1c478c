/**
 * `inquest judge` on long histories, from the file to the stored receipt, in a process of its own.
 * Flags: `--operations N` (1,000,000), `--format edn|jsonl|log` (edn), `--keep FOLDER` for the files.
 */
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { parseEDNString } from "edn-data";

const CLIENTS = 10;
const KEYS = 1000;
const CLI = join(import.meta.dirname, "../dist/packages/cli/src/main.js");
const REPORT_USAGE =
  'data:text/javascript,import{writeSync}from"node:fs";process.on("exit",()=>writeSync(3,JSON.stringify(process.resourceUsage())))';

interface Entry {
  process: number;
  type: "invoke" | "ok";
  f: "get" | "put" | "append";
  key: string;
  value: string | null;
}

const edn = (value: string | null): string => (value === null ? "nil" : `"${value}"`);
const WRITERS: Record<string, (entry: Entry, index: number) => string> = {
  edn: ({ process, type, f, key, value }, index) =>
    `{:index ${index}, :time ${index * 1013}, :process ${process}, :type :${type}, :f :${f}, :key "${key}", :value ${edn(value)}}\n`,
  jsonl: (entry, index) => `${JSON.stringify({ index, time: index * 1013, ...entry })}\n`,
  log: ({ process, type, f, key, value }) =>
    `INFO  jepsen.util - ${process}\t:${type}\t:${f}\t["${key}" ${edn(value)}]\n`,
};

/** A store that is linearizable by construction: each call is invoked, takes effect and completes, in random turns. */
function* entries(operations: number): Generator<Entry> {
  let seed = 1;
  const roll = (bound: number): number => (seed = (seed * 48_271) % 0x7fffffff) % bound;
  const store = new Map<string, string>();
  const calls = new Map<number, Entry>();
  for (let begun = 0; begun < operations || calls.size > 0;) {
    const process = roll(CLIENTS);
    const call = calls.get(process);
    if (call?.type === "ok") {
      calls.delete(process);
      yield call;
    } else if (call) {
      const held = store.get(call.key) ?? "";
      if (call.f !== "get") store.set(call.key, (call.f === "append" ? held : "") + call.value);
      calls.set(process, { ...call, type: "ok", value: call.value ?? held });
    } else if (begun < operations) {
      const f = (["get", "get", "put", "append"] as const)[roll(4)]!;
      const value = f === "get" ? null : `x ${process} ${begun} y`;
      calls.set(process, { process, type: "invoke", f, key: String(roll(KEYS)), value });
      begun++;
      yield calls.get(process)!;
    }
  }
}

function write(path: string, operations: number, format: string): void {
  let [text, index] = ["", 0];
  writeFileSync(path, "");
  for (const entry of entries(operations)) {
    text += WRITERS[format]!(entry, index++);
    if (text.length < 2 ** 20) continue;
    appendFileSync(path, text);
    text = "";
  }
  appendFileSync(path, text);
}

function judge(path: string, out: string): { wall: number; cpu: number; mib: number; receipt: string } {
  const started = performance.now();
  const args = ["--import", REPORT_USAGE, CLI, "judge", path, "--model", "kv", "--out", out, "--json"];
  const { status, output } = spawnSync(process.execPath, args, {
    stdio: ["ignore", "pipe", "inherit", "pipe"],
    encoding: "utf8",
    maxBuffer: 2 ** 29,
  });
  const wall = (performance.now() - started) / 1000;
  if (status !== 0) throw new Error(`a linearizable history gave the exit code ${status}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output[3]!) as NodeJS.ResourceUsage;
  const { results } = JSON.parse(output[1]!) as { results: [{ receipt: string }] };
  return { wall, cpu: (userCPUTime + systemCPUTime) / 1e6, mib: maxRSS / 1024, receipt: results[0].receipt };
}

/** The CPU seconds that edn-data takes just to parse each line. */
function peer(path: string): number {
  const before = process.cpuUsage();
  for (const line of readFileSync(path, "utf8").split("\n"))
    parseEDNString(line, { mapAs: "object", keywordAs: "string" });
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

const { values: flags } = parseArgs({
  strict: false,
  options: {
    operations: { type: "string", default: "1000000" },
    format: { type: "string", default: "edn" },
    keep: { type: "string" },
  },
}) as { values: { operations: string; format: string; keep?: string } };
const folder = flags.keep ?? mkdtempSync(join(tmpdir(), "inquest-history-"));
const megabytes = (path: string): string => (statSync(path).size / 1e6).toFixed(0);
try {
  mkdirSync(folder, { recursive: true });
  console.log("| operations | file, MB | receipt, MB | wall, s | CPU, s | peak, MiB |\n|---|---|---|---|---|---|");
  const [small, large] = [0.1, 1].map((share) => {
    const operations = Math.round(Number(flags.operations) * share);
    const path = join(folder, `${operations}.${flags.format}`);
    write(path, operations, flags.format);
    const { wall, cpu, mib, receipt } = judge(path, folder);
    const cells = [operations, megabytes(path), megabytes(receipt), wall.toFixed(1), cpu.toFixed(1), mib.toFixed(0)];
    console.log(`| ${cells.join(" | ")} |`);
    return { path, wall, cpu };
  });
  const growth = (of: "wall" | "cpu"): string => (large![of] / small![of]).toFixed(1);
  console.log(
    `\nTen times the operations take ${growth("wall")} times the wall time and ${growth("cpu")} times the CPU.`,
  );
  if (flags.format === "edn") {
    const ratio = (small!.cpu / peer(small!.path)).toFixed(2);
    console.log(`The whole command takes ${ratio} times the CPU that edn-data takes just to parse the smaller file.`);
  }
} finally {
  if (flags.keep === undefined) rmSync(folder, { recursive: true, force: true });
}
