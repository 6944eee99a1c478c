/**
 * `inquest judge` on long histories, from the file to the stored receipt. Flags: `--operations N` (300,000) for its pace,
 * `--long N` (1,000,000) for its memory, where 0 skips either, and `--format jsonl|edn|log` (jsonl).
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

const CLIENTS = 10;
const KEYS = 1000;
const CLI = join(import.meta.dirname, "../dist/packages/cli/src/main.js");
const SAMPLE_MS = 50;

const CLAIMS = `import { actions, linearizable, models } from "inquest";
  export default { linearizable: linearizable(actions(), models.kv) };`;
const READING = 'require("node:fs").readFileSync(process.argv[1], "utf8").trimEnd().split("\\n")';
/** What parses each line, and keeps the records as a checker must. */
const PEERS: Record<string, [name: string, program: string]> = {
  jsonl: ["JSON.parse", `${READING}.map((line) => JSON.parse(line))`],
  edn: [
    "edn-data",
    `import(${JSON.stringify(import.meta.resolve("edn-data"))}).then(({ parseEDNString }) =>
      ${READING}.map((line) => parseEDNString(line, { mapAs: "object", keywordAs: "string" })))`,
  ],
};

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

/** The resident KiB of a process and of all below it, as Linux tells. */
function residentOf(pid: string): number {
  try {
    const own = Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0);
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    return children.reduce((sum: number, child) => sum + residentOf(child), own);
  } catch {
    return 0;
  }
}

/** Runs Node to its end, and prints its row. Returns its wall and CPU seconds. */
async function measure(title: string, args: string[], peer?: number[]): Promise<number[]> {
  const started = performance.now();
  // The shell's `times` gives the CPU time of the command and of all the processes that it waited for.
  const child = spawn("sh", ["-c", '"$@" >/dev/null && times', "sh", process.execPath, ...args], {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
  });
  let [peak, output] = [0, ""];
  child.stdout.on("data", (text) => (output += text));
  const sampling = setInterval(() => (peak = Math.max(peak, residentOf(String(child.pid)))), SAMPLE_MS);
  const [status] = await once(child, "close");
  clearInterval(sampling);
  if (status !== 0) throw new Error(`${title} gave the exit code ${status}`);
  const cpu = [...output.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2).reduce((sum, [, m, s]) => sum + 60 * +m! + +s!, 0);
  const times = [(performance.now() - started) / 1000, cpu];
  const ratios = times.map((time, at) => (peer ? (time / peer[at]!).toFixed(1) : ""));
  const mib = peak > 0 ? (peak / 1024).toFixed(0) : "not measured";
  console.log(`| ${[title, ...times.map((time) => time.toFixed(2)), mib, ...ratios].join(" | ")} |`);
  return times;
}

/** Writes a history, and starts its table. */
function historyOf(operations: number): string {
  const file = `${operations}.${flags.format}`;
  write(join(folder, file), operations, flags.format);
  const megabytes = (statSync(join(folder, file)).size / 1e6).toFixed(0);
  console.log(`\n| ${operations} operations, ${megabytes} MB | wall, s | CPU, s | peak, MiB | ratio | ratio by CPU |`);
  console.log("|---".repeat(6) + "|");
  return file;
}

const { values: flags } = parseArgs({
  strict: false,
  options: {
    operations: { type: "string", default: "300000" },
    long: { type: "string", default: "1000000" },
    format: { type: "string", default: "jsonl" },
  },
}) as { values: Record<"operations" | "long" | "format", string> };
const folder = mkdtempSync(join(tmpdir(), "inquest-history-"));
const judge = (file: string, how: string, peer?: number[]): Promise<unknown> =>
  measure(`\`judge ${how}\``, [CLI, "judge", file, ...how.split(" ")], peer);
try {
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  writeFileSync(join(folder, "claims.js"), CLAIMS);
  if (Number(flags.operations) > 0) {
    const file = historyOf(Number(flags.operations));
    const [name, program] = PEERS[flags.format] ?? [];
    const peer = program === undefined ? undefined : await measure(`\`${name}\` of each line`, ["-e", program, file]);
    await judge(file, "--model kv", peer);
    await judge(file, "--model kv --json", peer);
  }
  if (Number(flags.long) > 0) await judge(historyOf(Number(flags.long)), "--claims claims.js");
} finally {
  rmSync(folder, { recursive: true, force: true });
}
