// `verifyReceipt` beside plain SHA-256 of the same file. Flags: --megabytes 200, --rounds 5, --flush 100.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type Event, NO_COUNTS, ReceiptWriter, runOf } from "#evidence";
import { median } from "./statistics.js";

const { values: flags } = parseArgs({
  options: {
    megabytes: { type: "string", default: "200" },
    rounds: { type: "string", default: "5" },
    flush: { type: "string", default: "100" },
  },
});

const body = randomBytes(2 ** 20);
const small = (id: number): unknown => ({ key: `account-${id % 100}`, cents: id });

interface Load {
  name: string;
  /** How many events the writer is given at once. */
  batch: number;
  value(id: number): unknown;
}

const LOADS: Load[] = [
  { name: "small events", batch: 10_000, value: small },
  { name: `small events, flushed every ${flags.flush}`, batch: Number(flags.flush), value: small },
  { name: "1 MiB bodies", batch: 1, value: () => body },
  { name: "50 MiB bodies", batch: 1, value: () => Buffer.alloc(50 * 2 ** 20, body) },
];

const PLAIN = `
  import { createHash } from "node:crypto";
  import { openSync, readSync } from "node:fs";
  function work(path) {
    const [hash, fd, piece] = [createHash("sha256"), openSync(path, "r"), Buffer.allocUnsafe(2 ** 18)];
    for (let size; (size = readSync(fd, piece)) > 0; ) hash.update(piece.subarray(0, size));
    hash.digest();
  }`;
const VERIFY = `import { verifyReceipt as work } from ${JSON.stringify(import.meta.resolve("#evidence"))};`;

interface Cost {
  seconds: number;
  megabytes: number;
}

/** One first call in a new process, so that nothing is warm and the peak memory is its own. */
function measure(program: string, path: string): Cost {
  const script = `${program}
    const before = process.cpuUsage();
    work(process.argv[1]);
    const { user, system } = process.cpuUsage(before);
    // Linux counts the parent's memory at the fork in maxRSS, and not in VmHWM.
    const fs = await import("node:fs");
    const status = process.platform === "linux" ? fs.readFileSync("/proc/self/status", "utf8") : "";
    const kibibytes = /VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS;
    console.log(JSON.stringify({ seconds: (user + system) / 1e6, megabytes: (kibibytes * 1024) / 1e6 }));`;
  const args = ["--input-type=module", "--eval", script, path];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" })) as Cost;
}

function write(folder: string, { name, batch, value }: Load): { path: string; events: number } {
  const createdAt = new Date().toISOString();
  const writer = new ReceiptWriter(folder, {
    name,
    kind: "history",
    modules: [],
    sourceDigest: "",
    seed: 0,
    createdAt,
    parents: [],
  });
  const event = (id: number): Event => ({
    kind: "observation",
    id,
    name: "seen",
    actor: "client",
    time: id,
    start: id,
    value: value(id),
  });
  let events = 0;
  writer.beginRun(runOf([]));
  while (statSync(writer.path).size < Number(flags.megabytes) * 1e6) {
    writer.events(Array.from({ length: batch }, () => event(events++)));
  }
  writer.endRun(runOf([]));
  return { path: writer.seal({ verdict: "INCONCLUSIVE", claims: [], counts: NO_COUNTS, notes: [] }).path, events };
}

const folder = mkdtempSync(join(tmpdir(), "inquest-bench-"));
try {
  console.log(
    "| receipt | MB | events | SHA-256, MB/s | verify, MB/s | ratio | peak memory, MB |\n|---|---|---|---|---|---|---|",
  );
  for (const load of LOADS) {
    const { path, events } = write(folder, load);
    const megabytes = statSync(path).size / 1e6;
    const rounds = Array.from({ length: Number(flags.rounds) }, () => [measure(PLAIN, path), measure(VERIFY, path)]);
    const speedOf = (side: number): number => megabytes / median(rounds.map((round) => round[side]!.seconds));
    const memory = Math.max(...rounds.map((round) => round[1]!.megabytes));
    const figures = [megabytes, events, speedOf(0), speedOf(1)].map(Math.round);
    console.log(`| ${[load.name, ...figures, (speedOf(1) / speedOf(0)).toFixed(2), Math.round(memory)].join(" | ")} |`);
    rmSync(path);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
